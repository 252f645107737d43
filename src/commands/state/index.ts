import { digest } from "../../lib/digest.ts";
import { latestExchange } from "../../scenes/inspector/inspection.ts";
import { STATE_TEXT_LIMIT } from "../../story/fragments/types/state.ts";
import type { Correction } from "../../story/state/corrections.ts";
import type { SceneCall } from "../kit/call.ts";
import { command, type Feature } from "../kit/declare.ts";
import { type Option, text } from "../kit/options.ts";
import { askToPurge, makeCorrection, stateChangeActions } from "./changes.ts";
import {
  asksAsOwner,
  correctedPlayer,
  findStateEntry,
  playerHash,
  slotFor,
  stateEntry,
  stateFragment,
  statePlayer,
} from "./lookups.ts";
import { historyScreen, readOnlyScreen, stateScreen, stateScreens } from "./screens.ts";

const entryText = text(`Up to ${STATE_TEXT_LIMIT} characters`, 2 * STATE_TEXT_LIMIT);

const latest = ({ store, scene }: SceneCall) => latestExchange(store, scene);

const correctionCommand = (
  op: Correction["op"],
  description: string,
  own: { entry?: Option<string>; text?: Option<string> } = {},
) =>
  command({
    name: `state ${op}`,
    description,
    access: "ownState",
    options: { fragment: stateFragment, ...own, player: correctedPlayer },
    async run(call, { fragment, player, entry: typed, text = "" }) {
      const slot = slotFor(fragment, player);
      const entry = typed === undefined ? "" : findStateEntry(slot, typed).id;
      await makeCorrection(call, await latest(call), { fragment: slot.id, op, entry, text });
    },
  });

const commands = [
  command({
    name: "state show",
    description: "See what the story is keeping track of",
    access: "table",
    options: { player: statePlayer },
    async run(call, { player }) {
      const { scene } = call;
      if (asksAsOwner(call) && !player) {
        return stateScreen.open(call, [scene.id, await latest(call)]);
      }
      await readOnlyScreen.open(call, [scene.id, player ? playerHash(player) : ""]);
    },
  }),
  command({
    name: "state history",
    description: "See a fragment's changes on this branch, newest first",
    access: "owner",
    options: { fragment: stateFragment, player: statePlayer },
    async run(call, { fragment, player }) {
      const { id } = slotFor(fragment, player);
      await historyScreen.open(call, [call.scene.id, await latest(call), digest(id)]);
    },
  }),
  correctionCommand("set", "Set a value or a number", { text: entryText }),
  correctionCommand("clear", "Clear a value or a number. Its history is kept"),
  correctionCommand("add", "Add an entry to a list", { text: entryText }),
  correctionCommand("edit", "Change an entry's text", { entry: stateEntry, text: entryText }),
  correctionCommand("retire", "Retire an entry that no longer holds. Its history is kept", {
    entry: stateEntry,
  }),
  command({
    name: "state purge",
    description: "Delete a deleted fragment's saved state from every branch",
    access: "owner",
    options: { fragment: stateFragment },
    async run(call, { fragment: { slots } }) {
      await askToPurge(call, await latest(call), slots.find((it) => !it.fragment) ?? slots[0]);
    },
  }),
];

export const stateFeature: Feature = {
  groups: { state: "See and correct what the story keeps track of" },
  commands,
  actions: [...stateScreens, ...stateChangeActions],
};
