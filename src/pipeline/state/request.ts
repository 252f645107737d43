import { counted, oneLine } from "../../lib/text.ts";
import { inert } from "../../models/inert.ts";
import type { StateFragment } from "../../story/fragments/fragment.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import { type StateSlot, slotsOf } from "../../story/state/slots.ts";
import {
  STATE_ENTRY_LIMIT,
  STATE_TEXT_LIMIT,
  type State,
  type StateEntry,
  stateEntriesOf,
  stateValueOf,
} from "../../story/state/state.ts";
import { descriptionOf } from "../prompt/expand.ts";
import type { Schema } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { stateShapeOf, UPDATE_STATE } from "./tool.ts";

export type StateInScene = InScene<StateFragment>;

export const ROLE_BEFORE = "You are the Director. Record what you intend for the coming replies.";

export const roleAfter = (replies: number): string =>
  `You keep the story's records. Go only by what the last ${replies === 1 ? "reply" : counted(replies, "reply", "replies")} actually showed, not by what was tried, planned or implied.`;

export const HOW_TO_UPDATE = `Write no story. Call ${UPDATE_STATE}, and leave out every argument that has not changed:`;
export const HOW_TO_RETIRE =
  'retire: the entries that no longer hold, such as ["e1"]. To correct one, retire it and add the new text.';

export const NOT_SET = "(not set yet)";
export const LIST_FULL = "It is full: retire an entry to make room for one.";

/** An entry with the short name, such as "e1", by which the Agent can retire it in one request. */
export interface EntryHandle {
  name: string;
  slot: StateSlot;
  entry: StateEntry;
}

/** The slots that prompts show. An inactive player's state is kept, but left out until they return. */
export const slotsIn = ({ players, state }: Snapshot, fragment: StateInScene): StateSlot[] =>
  slotsOf(
    fragment,
    players.map(({ name }) => name),
    state.map((saved) => saved.fragment),
  );

/** The shape of a fragment's argument, for those who are playing now. */
export const currentShapeOf = (snapshot: Snapshot, fragment: StateInScene): Schema =>
  stateShapeOf(
    fragment,
    slotsIn(snapshot, fragment).flatMap(({ player }) => player ?? []),
  );

export function handlesFor(
  snapshot: Snapshot,
  state: State,
  fragments: readonly StateInScene[],
): EntryHandle[] {
  return fragments
    .filter(({ mode }) => mode === "entries")
    .flatMap((fragment) => slotsIn(snapshot, fragment))
    .flatMap((slot) => stateEntriesOf(state, slot.id).map((entry) => ({ slot, entry })))
    .map((handle, index) => ({ ...handle, name: `e${index + 1}` }));
}

export const entryCountText = (slot: StateSlot, handles: readonly EntryHandle[]): string =>
  `${handlesOf(slot, handles).length} of ${STATE_ENTRY_LIMIT} entries`;

const handlesOf = (slot: StateSlot, handles: readonly EntryHandle[]) =>
  handles.filter((handle) => handle.slot.id === slot.id);

function currentLines(slot: StateSlot, state: State, handles: readonly EntryHandle[]): string[] {
  const whose = slot.player && inert(slot.player);
  if (slot.mode === "value") {
    return [
      `${whose ? `${whose} now` : "Now"}: ${inert(oneLine(stateValueOf(state, slot.id))) || NOT_SET}`,
    ];
  }
  const own = handlesOf(slot, handles);
  const full = own.length >= STATE_ENTRY_LIMIT ? ` ${LIST_FULL}` : "";
  return [
    `${whose ? `${whose}'s list` : "It"} holds ${entryCountText(slot, handles)}.${full}`,
    ...own.map(({ name, entry }) => `[${name}] ${inert(oneLine(entry.text))}`),
  ];
}

export function howToAnswer({ mode, scope }: StateInScene): string {
  const none = 'Write "none" if it no longer applies.';
  if (scope === "player") {
    const item = mode === "value" ? "each player whose value changed" : "each new entry";
    return `A list with one {"player", "value"} for ${item}, under ${STATE_TEXT_LIMIT} characters.${mode === "value" ? ` ${none}` : ""}`;
  }
  return mode === "value"
    ? `One text that replaces it, under ${STATE_TEXT_LIMIT} characters. ${none}`
    : `A list of new entries only, each under ${STATE_TEXT_LIMIT} characters.`;
}

/** What a fragment is for, what it holds now, and how to answer for it. */
export function stateRequestFor(
  snapshot: Snapshot,
  state: State,
  fragment: StateInScene,
  handles: readonly EntryHandle[] = [],
): string {
  const now = slotsIn(snapshot, fragment).flatMap((slot) => currentLines(slot, state, handles));
  return [descriptionOf(fragment, snapshot), ...now, howToAnswer(fragment)].join("\n");
}
