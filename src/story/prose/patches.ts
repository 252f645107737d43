import type { PatchResult } from "../exchange.ts";
import { deleteAndRepair } from "./delete-and-repair.ts";
import { type TextSpan, textInSpan } from "./span.ts";

type SkipReason = NonNullable<PatchResult["skipped"]>;

/** `locks` has one character for each of the text's, which says whether a patch may change it. */
type LockedText = { text: string; locks: string };
const LOCKED = "#";
const FREE = ".";

/** Half a character. A patch that held one could split an emoji of the draft in two. */
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Applies the Editor's patches in order, skipping those that are not safe. An empty replacement
 * deletes, and repairs the punctuation around it. If `editable` is given, only those spans of
 * `draft` may change, and the whitespace and emptied markup beside a deletion. `isStory` vets
 * replacements.
 */
export function applyPatches(
  draft: string,
  patches: readonly unknown[],
  editable: readonly TextSpan[] = [{ start: 0, end: draft.length }],
  isStory: (replacement: string) => boolean = () => true,
): { text: string; results: PatchResult[] } {
  let current: LockedText = { text: draft, locks: locksOf(draft, editable) };
  const results = patches.map((patch): PatchResult => {
    const [find, replace] = [stringAt(patch, "find"), stringAt(patch, "replace")];
    const outcome =
      find === undefined || replace === undefined ? "malformed" : apply(current, find, replace);
    const result = { find: find ?? "", replace: replace ?? "" };
    if (typeof outcome === "string") return { ...result, skipped: outcome };
    if (!isStory(result.replace)) return { ...result, skipped: "not_story" };
    current = outcome;
    return result;
  });
  return { text: current.text, results };
}

function stringAt(patch: unknown, key: string): string | undefined {
  const value: unknown = patch instanceof Object ? Reflect.get(patch, key) : undefined;
  return typeof value === "string" && !LONE_SURROGATE.test(value) ? value : undefined;
}

function locksOf(text: string, editable: readonly TextSpan[]): string {
  const locks = new Array<string>(text.length).fill(LOCKED);
  for (const { start, end } of editable) locks.fill(FREE, Math.max(0, start), Math.max(0, end));
  return locks.join("");
}

function apply(draft: LockedText, find: string, replace: string): LockedText | SkipReason {
  if (find === "") return "empty";
  if (find === replace) return "no_op";
  const start = draft.text.indexOf(find);
  if (start === -1) return "missing";
  if (draft.text.includes(find, start + 1)) return "ambiguous";
  const match = { start, end: start + find.length };
  return replace === "" ? deleted(draft, match) : replaced(draft, match, replace);
}

function deleted({ text, locks }: LockedText, match: TextSpan): LockedText | SkipReason {
  const { pieces, altered } = deleteAndRepair(text, match);
  const isLocked = (span: TextSpan) => textInSpan(locks, span).includes(LOCKED);
  if (!textInSpan(locks, match).includes(FREE) || altered.some(isLocked)) return "out_of_bounds";
  const repaired = pieces.map((piece) => piece.text).join("");
  // Deleting one mark of a pair changes nothing, since the repair puts it back.
  if (repaired === text) return "no_op";
  const locksFor = (piece: (typeof pieces)[number]) =>
    textInSpan(locks, piece).slice(0, piece.text.length).padEnd(piece.text.length, FREE);
  return { text: repaired, locks: pieces.map(locksFor).join("") };
}

function replaced(draft: LockedText, match: TextSpan, replace: string): LockedText | SkipReason {
  const { text, locks } = draft;
  const newLocks = carryLocks(textInSpan(text, match), textInSpan(locks, match), replace);
  if (newLocks === undefined) return "out_of_bounds";
  const splice = (whole: string, part: string) =>
    whole.slice(0, match.start) + part + whole.slice(match.end);
  return { text: splice(text, replace), locks: splice(locks, newLocks) };
}

/** The locks of a replacement, if it repeats each locked stretch of `find` in its place. */
function carryLocks(find: string, locks: string, replace: string): string | undefined {
  if (!locks.includes(FREE)) return undefined;
  let carried = "";
  for (const { 0: run, index } of locks.matchAll(new RegExp(`${LOCKED}+`, "g"))) {
    const context = find.slice(index, index + run.length);
    let at = replace.indexOf(context, carried.length);
    if (index === 0) at = 0;
    else if (index + run.length === find.length) at = replace.length - run.length;
    if (at < carried.length || !replace.startsWith(context, at)) return undefined;
    carried = carried.padEnd(at, FREE) + run;
  }
  return carried.padEnd(replace.length, FREE);
}
