import { latestExchange } from "../../scenes/inspection.ts";
import type { Correction } from "../../story/state/corrections.ts";
import { TEXT_LIMIT } from "../../story/state/state.ts";
import type { CallWith } from "../kit/call.ts";
import { command, type Feature } from "../kit/declare.ts";
import { text } from "../kit/options.ts";
import { handleOf, playerHandle } from "./address.ts";
import { askToPurge, changeActions, correct } from "./changes.ts";
import { entryOf, type Slots, slotFor, stateEntry, stateFragment, statePlayer } from "./options.ts";
import { boardScreen, historyScreen, stateScreen, stateScreens } from "./screens.ts";

const words = text(`Up to ${TEXT_LIMIT} characters`, 2 * TEXT_LIMIT);

const latest = ({ store, scene }: CallWith<"table">) => latestExchange(store, scene);

async function change(
  call: CallWith<"owner">,
  op: Correction["op"],
  given: { fragment: Slots; player: string | undefined; entry?: string; text?: string },
): Promise<void> {
  const slot = slotFor(given.fragment, given.player);
  const entry = given.entry === undefined ? "" : entryOf(slot, given.entry).id;
  await correct(call, await latest(call), {
    fragment: slot.id,
    op,
    entry,
    text: given.text ?? "",
  });
}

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
  command({
    name: "state set",
    description: "Set a one-value fragment",
    access: "owner",
    options: { fragment: stateFragment, text: words, player: statePlayer },
    run: (call, options) => change(call, "set", options),
  }),
  command({
    name: "state clear",
    description: "Clear a one-value fragment. Its history is kept",
    access: "owner",
    options: { fragment: stateFragment, player: statePlayer },
    run: (call, options) => change(call, "clear", options),
  }),
  command({
    name: "state add",
    description: "Add an entry to a list",
    access: "owner",
    options: { fragment: stateFragment, text: words, player: statePlayer },
    run: (call, options) => change(call, "add", options),
  }),
  command({
    name: "state edit",
    description: "Change an entry's text",
    access: "owner",
    options: { fragment: stateFragment, entry: stateEntry, text: words, player: statePlayer },
    run: (call, options) => change(call, "edit", options),
  }),
  command({
    name: "state retire",
    description: "Retire an entry that no longer holds. Its history is kept",
    access: "owner",
    options: { fragment: stateFragment, entry: stateEntry, player: statePlayer },
    run: (call, options) => change(call, "retire", options),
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
