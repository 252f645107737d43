import type { StateFragment } from "../../story/fragments/fragment.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import {
  ENTRY_LIMIT,
  type Entry,
  entriesOf,
  type State,
  TEXT_LIMIT,
  valueIn,
} from "../../story/state/state.ts";
import { oneLine } from "../../story/text.ts";
import { describe } from "../prompt/sheets.ts";
import { inert } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";

export type Kept = InScene<StateFragment>;

/** An entry under the short name by which one request lets the Agent retire it. */
export interface Handle {
  name: string;
  fragment: Kept;
  entry: Entry;
}

export function handlesFor(state: State, fragments: readonly Kept[]): Handle[] {
  return fragments
    .filter(({ mode }) => mode === "entries")
    .flatMap((fragment) => entriesOf(state, fragment.id).map((entry) => ({ fragment, entry })))
    .map((handle, index) => ({ ...handle, name: `e${index + 1}` }));
}

export function valueRequest(snapshot: Snapshot, state: State, fragment: Kept): string {
  const now = inert(oneLine(valueIn(state, fragment.id))) || "(not set yet)";
  return `${describe(fragment, snapshot)}\nNow: ${now}\nOne text that replaces it, under ${TEXT_LIMIT} characters. Write "none" if it no longer applies.`;
}

export function entriesRequest(
  snapshot: Snapshot,
  handles: readonly Handle[],
  fragment: Kept,
): string {
  const own = handles.filter((handle) => handle.fragment === fragment);
  const full =
    own.length >= ENTRY_LIMIT ? " It is full: retire an entry to make room for one." : "";
  return [
    describe(fragment, snapshot),
    `It holds ${own.length} of ${ENTRY_LIMIT} entries.${full}`,
    ...own.map(({ name, entry }) => `[${name}] ${inert(oneLine(entry.text))}`),
    `A list of new entries only, each under ${TEXT_LIMIT} characters.`,
  ].join("\n");
}
