import { latestExchange } from "../../scenes/inspector/inspection.ts";
import type { Correction } from "../../story/state/corrections.ts";
import { STATE_TEXT_LIMIT } from "../../story/state/state.ts";
import type { CallWith } from "../kit/call.ts";
import { command, type Feature } from "../kit/declare.ts";
import type { Option } from "../kit/options.ts";
import { text } from "../kit/options.ts";
import { handleOf, playerHandle } from "./address.ts";
import { askToPurge, changeActions, correct } from "./changes.ts";
import { entryOf, slotFor, stateEntry, stateFragment, statePlayer } from "./options.ts";
import { boardScreen, historyScreen, stateScreen, stateScreens } from "./screens.ts";

const words = text(`Up to ${STATE_TEXT_LIMIT} characters`, 2 * STATE_TEXT_LIMIT);

const latest = ({ store, scene }: CallWith<"table">) => latestExchange(store, scene);

/** A command that makes one kind of correction. */
const correcting = (
  op: Correction["op"],
  description: string,
  own: { entry?: Option<string>; text?: Option<string> } = {},
) =>
  command({
    name: `state ${op}`,
    description,
    access: "owner",
    options: { fragment: stateFragment, ...own, player: statePlayer },
    async run(call, { fragment, player, entry: typed, text = "" }) {
      const slot = slotFor(fragment, player);
      const entry = typed === undefined ? "" : entryOf(slot, typed).id;
      await correct(call, await latest(call), { fragment: slot.id, op, entry, text });
    },
  });

const commands = [
  command({
    name: "state show",
    description: "See what the story is keeping track of",
    access: "table",
    options: { player: statePlayer },
    async run(call, { player }) {
      const { scene, actor } = call;
      if (actor.id === scene.ownerId && !player) {
        return stateScreen.open(call, [scene.id, await latest(call)]);
      }
      await boardScreen.open(call, [scene.id, player ? playerHandle(player) : ""]);
    },
  }),
  command({
    name: "state history",
    description: "See a fragment's changes on this branch, newest first",
    access: "owner",
    options: { fragment: stateFragment, player: statePlayer },
    run: async (call, { fragment, player }) =>
      historyScreen.open(call, [
        call.scene.id,
        await latest(call),
        handleOf(slotFor(fragment, player)),
      ]),
  }),
  correcting("set", "Set a one-value fragment", { text: words }),
  correcting("clear", "Clear a one-value fragment. Its history is kept"),
  correcting("add", "Add an entry to a list", { text: words }),
  correcting("edit", "Change an entry's text", { entry: stateEntry, text: words }),
  correcting("retire", "Retire an entry that no longer holds. Its history is kept", {
    entry: stateEntry,
  }),
  command({
    name: "state purge",
    description: "Delete a deleted fragment's saved state from every branch",
    access: "owner",
    options: { fragment: stateFragment },
    run: async (call, { fragment }) =>
      askToPurge(
        call,
        await latest(call),
        fragment.slots.find((it) => !it.fragment) ??
          slotFor({ ...fragment, slots: fragment.slots.slice(0, 1) }, undefined),
      ),
  }),
];

export const stateFeature: Feature = {
  groups: { state: "See and correct what the story keeps track of" },
  commands,
  actions: [...stateScreens, ...changeActions],
};
