import { STATE_ENTRY_LIMIT } from "../../story/state/state.ts";
import { echoesDescription, echoesPrompt } from "../echo.ts";
import { descriptionOf } from "../prompt/expand.ts";
import type { Snapshot } from "../snapshot.ts";
import {
  type EntryHandle,
  entryCountText,
  HOW_TO_RETIRE,
  HOW_TO_UPDATE,
  howToAnswer,
  LIST_FULL,
  NOT_SET,
  ROLE_BEFORE,
  roleAfter,
  type StateInScene,
  slotsIn,
} from "./request.ts";

/** Matches the request's words for how full a list is, with any number. */
const COUNT = new RegExp(`(?:^\\W*|\\bh[oe]lds? )\\d+ of ${STATE_ENTRY_LIMIT} entries(?:\\.|$)`);

/**
 * An answer without the `Now:` or `[e1]` that a model copies from how the request shows state.
 * In `Now: the cellar. Next: the roof`, the label is the answer's own.
 */
export const withoutLabel = (text: string): string =>
  text.replace(/^(?:Now:(?!.*: )|\[e\d+\]) +/, "");

/** Whether an answer only copies a piece of the request for these fragments. */
export function echoesRequest(
  text: string,
  snapshot: Snapshot,
  fragments: readonly StateInScene[],
  handles: readonly EntryHandle[],
): boolean {
  const task = [ROLE_BEFORE, roleAfter(1), HOW_TO_UPDATE, LIST_FULL, HOW_TO_RETIRE];
  const counts = fragments
    .filter(({ mode }) => mode === "entries")
    .flatMap((fragment) => slotsIn(snapshot, fragment))
    .map((slot) => new RegExp(`\\b${entryCountText(slot, handles)}`));
  return (
    text === NOT_SET ||
    [COUNT, ...counts].some((count) => count.test(text)) ||
    handles.some(({ name }) => name === text || text.includes(`[${name}]`)) ||
    fragments.some((fragment) => echoesDescription(text, descriptionOf(fragment, snapshot))) ||
    echoesPrompt(text, [...task, ...fragments.map(howToAnswer)])
  );
}
