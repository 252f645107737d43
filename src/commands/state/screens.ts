import { button, buttons, select } from "../../bot/components.ts";
import { customId } from "../../bot/custom-id.ts";
import { oneLine } from "../../lib/text.ts";
import {
  type FragmentState,
  fragmentStatesOf,
  isShownToTable,
  stateHistoryOf,
} from "../../scenes/state.ts";
import { mentionOwner } from "../../story/scene.ts";
import { playerOf } from "../../story/state/slots.ts";
import { STATE_ENTRY_LIMIT } from "../../story/state/state.ts";
import { changeLine, whole } from "../inspector/blocks.ts";
import { TABS, tabs } from "../inspector/tabs.ts";
import { action } from "../kit/declare.ts";
import { type Screen, screen } from "../kit/screen.ts";
import { handleOf, playerHandle, standingAt } from "./address.ts";
import { isEditable, plainBlock, standingBlocks, whenSet } from "./blocks.ts";

// Every screen's arguments are the scene, the exchange that the Main tab shows, and a fragment.

/** The action that starts a change from a fragment's screen. */
export const BEGIN_CHANGE = "state-change";

const NO_STATE =
  "No state fragment is on. Switch on Inventory or Notes with `/scene fragments`, or have an author add one with `/fragment create`.";

const SELECT_LIMIT = 25;

export const stateScreen: Screen = screen({
  name: TABS.State,
  access: "owner",
  async layout({ store, scene }, [, exchange = "0", from = "0"]) {
    const standings = await fragmentStatesOf(store, scene);
    const [start, end] = [Number(from), Number(from) + SELECT_LIMIT];
    const choices = standings
      .slice(start, end)
      .map((it) => ({ value: handleOf(it), label: it.label }));
    const more = end < standings.length ? end : 0;
    return {
      title: "Inspector: state",
      blocks: standings.length > 0 ? standings.flatMap((it) => standingBlocks(it)) : [NO_STATE],
      rows: [
        ...select("Open a fragment", openFragment.id(scene.id, exchange), choices),
        ...buttons(
          standings.length > SELECT_LIMIT &&
            stateScreen.link("Other fragments", [scene.id, exchange, more]),
        ),
        ...tabs(scene, Number(exchange), "State"),
      ],
    };
  },
});

/** State to read, not change: what the table may see, or all for the owner. It may be one player's. */
export const boardScreen = screen({
  name: "state-board",
  access: "table",
  async layout({ store, scene, actor }, [, whose = ""]) {
    const owner = actor.id === scene.ownerId;
    const shown = (await fragmentStatesOf(store, scene))
      .filter((it) => owner || isShownToTable(it))
      .filter(({ id }) => !whose || playerHandle(playerOf(id) ?? "") === whose);
    const none = whose
      ? "Nothing is shown for that player. Leave `player` out to see the rest."
      : `No state is shared with the table. Only the scene's owner, ${mentionOwner(scene)}, sees it.`;
    return {
      title: "State",
      blocks:
        shown.length > 0
          ? shown.flatMap((it) => (owner ? standingBlocks(it) : plainBlock(it)))
          : [none],
    };
  },
});

function changeRows(standing: FragmentState, args: readonly string[]) {
  const { fragment, entries } = standing;
  const id = (op: string) => customId(BEGIN_CHANGE, ...args, op);
  if (!fragment) {
    return {
      selects: [],
      actions: [button("Delete saved state", id("purge"), { style: "danger" })],
    };
  }
  if (!isEditable(standing)) return { selects: [], actions: [] };

  const choices = entries.map(({ id, text }, i) => ({
    value: id,
    label: `${i + 1}. ${oneLine(text)}`,
  }));
  const selects = [
    ...select("Edit an entry", id("edit"), choices),
    ...select("Retire an entry", id("retire"), choices),
  ];
  if (fragment.mode === "entries") {
    return {
      selects,
      actions: [button("Add", id("add"), { disabled: entries.length >= STATE_ENTRY_LIMIT })],
    };
  }
  return {
    selects: entries.length > 1 ? selects : [],
    actions: [
      button(entries.length === 1 ? "Edit" : "Set", id("set")),
      entries.length > 0 && button("Clear", id("clear")),
    ],
  };
}

export const fragmentScreen: Screen = screen({
  name: "state-of",
  access: "owner",
  async layout(call, args) {
    const standing = await standingAt(call, args[2]);
    const { selects, actions } = changeRows(standing, args);
    const back = stateScreen.link("Back", args.slice(0, 2));
    return {
      title: "Inspector: state",
      blocks: standingBlocks(standing),
      rows: [...selects, ...buttons(back, ...actions, historyScreen.link("History", args))],
    };
  },
});

export const historyScreen: Screen = screen({
  name: "state-history",
  access: "owner",
  async layout(call, args) {
    const { id, label } = await standingAt(call, args[2]);
    const lines = (await stateHistoryOf(call.store, call.scene, id)).map(
      (change) => `- ${changeLine(change, whole)}, ${whenSet(change.exchange)}`,
    );
    return {
      title: `History of ${label}, newest first`,
      blocks: [lines.join("\n") || "It has not changed on this branch."],
      rows: buttons(fragmentScreen.link("Back", args)),
    };
  },
});

const openFragment = action({
  name: "state-open",
  access: "owner",
  run: (call, { args, picked }) => fragmentScreen.open(call, [...args, picked]),
});

export const stateScreens = [stateScreen, boardScreen, fragmentScreen, historyScreen, openFragment];
