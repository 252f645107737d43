import { counted, oneLine } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import type { StateFragment } from "../../story/fragments/fragment.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import { type StateSlot, slotsOf } from "../../story/state/slots.ts";
import {
  STATE_ENTRY_LIMIT,
  STATE_TEXT_LIMIT,
  type State,
  stateEntriesOf,
  stateValueOf,
} from "../../story/state/state.ts";
import { echoesPrompt } from "../echo.ts";
import { descriptionOf } from "../prompt/expand.ts";
import { type Parameter, subsetSchema } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { stateShapeOf, UPDATE_STATE } from "../tools.ts";

export type StateInScene = InScene<StateFragment>;

export const TASK_BEFORE = "You are the Director. Record what you intend for the coming replies.";

export const taskAfter = (replies: number): string =>
  `You keep the story's records. Go only by what the last ${replies === 1 ? "reply" : counted(replies, "reply", "replies")} actually showed, not by what was tried, planned or implied.`;

export const HOW_TO_UPDATE = `Write no story. Call ${UPDATE_STATE}, and leave out every argument that has not changed:`;
const HOW_TO_RETIRE =
  'the entries that no longer hold, such as ["e1"]. To correct one, retire it and add the new text.';
const NOT_SET = "(not set yet)";
const LIST_FULL = "It is full: retire an entry to make room for one.";

/** The slots that prompts show. An inactive player's state is kept, but left out until they return. */
export const slotsIn = ({ players, state }: Snapshot, fragment: StateInScene): StateSlot[] =>
  slotsOf(
    fragment,
    players.map(({ name }) => name),
    state.map((saved) => saved.fragment),
  );

/** What one call asks about state. The answer is checked against it. */
export type StateRequest = ReturnType<typeof stateRequest>;

/** Gives each entry of a list a handle: a short name, such as "e1", by which it can be retired. */
export function stateRequest(snapshot: Snapshot, state: State, fragments: readonly StateInScene[]) {
  const lists = fragments.flatMap((it) => (it.mode === "entries" ? slotsIn(snapshot, it) : []));
  const handles = lists
    .flatMap((slot) => stateEntriesOf(state, slot.id).map((entry) => ({ slot, entry })))
    .map((handle, index) => ({ ...handle, name: `e${index + 1}` }));
  return { snapshot, state, fragments, lists, handles };
}

const entryCountText = ({ state }: StateRequest, { id }: StateSlot) =>
  `${stateEntriesOf(state, id).length} of ${STATE_ENTRY_LIMIT} entries`;

function currentLines(request: StateRequest, slot: StateSlot): string[] {
  const whose = slot.player && defuse(slot.player);
  if (slot.mode === "value") {
    const value = defuse(oneLine(stateValueOf(request.state, slot.id)));
    return [`${whose ? `${whose} now` : "Now"}: ${value || NOT_SET}`];
  }
  const own = request.handles.filter((handle) => handle.slot.id === slot.id);
  const full = own.length >= STATE_ENTRY_LIMIT ? ` ${LIST_FULL}` : "";
  return [
    `${whose ? `${whose}'s list` : "It"} holds ${entryCountText(request, slot)}.${full}`,
    ...own.map(({ name, entry }) => `[${name}] ${defuse(oneLine(entry.text))}`),
  ];
}

function howToAnswer({ mode, scope }: StateInScene): string {
  const none = 'Write "none" if it no longer applies.';
  if (scope === "player") {
    const item = mode === "value" ? "each player whose value changed" : "each new entry";
    return `A list with one {"player", "value"} for ${item}, under ${STATE_TEXT_LIMIT} characters.${mode === "value" ? ` ${none}` : ""}`;
  }
  return mode === "value"
    ? `One text that replaces it, under ${STATE_TEXT_LIMIT} characters. ${none}`
    : `A list of new entries only, each under ${STATE_TEXT_LIMIT} characters.`;
}

/** The argument for one fragment: what it is for, what it holds now, and how to answer. */
function stateParameter(request: StateRequest, fragment: StateInScene) {
  const slots = slotsIn(request.snapshot, fragment);
  const now = slots.flatMap((slot) => currentLines(request, slot));
  const players = slots.flatMap(({ player }) => player ?? []);
  const lines = [descriptionOf(fragment, request.snapshot), ...now, howToAnswer(fragment)];
  return { key: fragment.id, schema: stateShapeOf(fragment, players), text: lines.join("\n") };
}

/** The argument for a one-value fragment that the Director sets before the Writer. */
export function valueParameter(snapshot: Snapshot, value: StateInScene): Parameter {
  const { label, required } = value;
  const parameter = stateParameter(stateRequest(snapshot, snapshot.state, [value]), value);
  const need = required ? "Required." : "Leave it out if it stays the same.";
  return { ...parameter, label, required, text: `${parameter.text} ${need}` };
}

/** The arguments of one `update_state` call. */
export function updateParameters(request: StateRequest): Parameter[] {
  const own = request.fragments.map((fragment) => stateParameter(request, fragment));
  const names = request.handles.map(({ name }) => name);
  const schema = subsetSchema(names);
  return names.length > 0 ? [...own, { key: "retire", schema, text: HOW_TO_RETIRE }] : own;
}

/** Matches the request's words for how full a list is, with any number. */
const COUNT = new RegExp(`(?:^\\W*|\\bh[oe]lds? )\\d+ of ${STATE_ENTRY_LIMIT} entries(?:\\.|$)`);

/** Whether an answer only copies a piece of the request. */
export function echoesRequest(text: string, request: StateRequest): boolean {
  const { snapshot, fragments, lists, handles } = request;
  const task = [TASK_BEFORE, taskAfter(1), HOW_TO_UPDATE, LIST_FULL, `retire: ${HOW_TO_RETIRE}`];
  const counts = lists.map((slot) => new RegExp(`\\b${entryCountText(request, slot)}`));
  const descriptions = fragments.map((fragment) => descriptionOf(fragment, snapshot));
  return (
    text === NOT_SET ||
    [COUNT, ...counts].some((count) => count.test(text)) ||
    handles.some(({ name }) => name === text || text.includes(`[${name}]`)) ||
    echoesPrompt(text, [...task, ...fragments.map(howToAnswer)], descriptions)
  );
}
