import type { Sliced } from "../../lib/slices.ts";
import type { PatchResult } from "../exchange.ts";
import { deleteAndRepair } from "./delete-and-repair.ts";
import { fitReplacement } from "./fit-replacement.ts";
import { narrationOf, speechOf } from "./narration.ts";
import { lettersOf } from "./repeats.ts";
import { intersectSpans, type TextSpan, textInSpan } from "./span.ts";
import { splitWords } from "./words.ts";

type SkipReason = NonNullable<PatchResult["skipped"]>;

/** `locks` has one character for each of the text's, which says whether a patch may change it. */
type LockedText = { text: string; locks: string };
const LOCKED = "#";
const FREE = ".";

const BLANK = /^[\s\u200b]*$/;

/** Half a character. A patch that held one could split an emoji of the draft in two. */
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Applies the Editor's patches in order, skipping those that are not safe. A blank replacement
 * deletes, and repairs the punctuation around it. Any other is exact, unless `editable` is given.
 * Then only those spans of `draft` may change, and the whitespace and emptied markup beside a
 * deletion, and each replacement is a rewording that is fitted to its place. `isStory` vets
 * replacements. Each patch reads the whole draft anew, so each is a slice of its own.
 */
export function* applyPatches(
  draft: string,
  patches: readonly unknown[],
  editable?: readonly TextSpan[],
  isStory: (replacement: string) => boolean = () => true,
): Sliced<{ text: string; results: PatchResult[] }> {
  let current: LockedText = {
    text: draft,
    locks: locksOf(draft, editable ?? [{ start: 0, end: draft.length }]),
  };
  const put = editable ? reworded : replaced;
  const applyNext = (patch: unknown): PatchResult => {
    const [find, replace] = [stringAt(patch, "find"), stringAt(patch, "replace")];
    const outcome =
      find === undefined || replace === undefined
        ? "malformed"
        : apply(current, find, replace, put);
    const result = { find: find ?? "", replace: replace ?? "" };
    if (typeof outcome === "string") return { ...result, skipped: outcome };
    if (!isStory(result.replace)) return { ...result, skipped: "not_story" };
    current = outcome;
    return result;
  };
  const results: PatchResult[] = [];
  for (const patch of patches) {
    if (results.length > 0) yield;
    results.push(applyNext(patch));
  }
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

function apply(
  draft: LockedText,
  find: string,
  replace: string,
  put: typeof replaced,
): LockedText | SkipReason {
  if (find === "") return "empty";
  if (find === replace) return "no_op";
  const start = draft.text.indexOf(find);
  if (start === -1) return "missing";
  if (draft.text.includes(find, start + 1)) return "ambiguous";
  const match = { start, end: start + find.length };
  if (!BLANK.test(replace)) return put(draft, match, replace);
  return replace === "" || deletes(draft.text, match, replace)
    ? deleted(draft, match, replace.replace(/\u200b/g, ""))
    : replaced(draft, match, replace);
}

/** Whether whitespace in place of `match` is a deletion. It is not where it respaces the text, as for a dash between words. */
function deletes(text: string, match: TextSpan, spaces: string): boolean {
  const find = textInSpan(text, match);
  if (lettersOf(find) !== "") return true;
  const beside = text.charAt(match.start - 1) + text.charAt(match.end);
  return !BLANK.test(find) && !spaces.includes("\n") && !/\S\S/.test(beside);
}

function deleted(
  { text, locks }: LockedText,
  match: TextSpan,
  spaces: string,
): LockedText | SkipReason {
  const { pieces, altered } = deleteAndRepair(text, match, spaces);
  const isLocked = (span: TextSpan) => textInSpan(locks, span).includes(LOCKED);
  if (!textInSpan(locks, match).includes(FREE) || altered.some(isLocked)) return "out_of_bounds";
  const repaired = pieces.map((piece) => piece.text).join("");
  // Deleting one mark of a pair changes nothing, since the repair puts it back.
  if (repaired === text) return "no_op";
  const locksFor = (piece: (typeof pieces)[number]) =>
    textInSpan(locks, piece).slice(0, piece.text.length).padEnd(piece.text.length, FREE);
  return { text: repaired, locks: pieces.map(locksFor).join("") };
}

function reworded(draft: LockedText, match: TextSpan, replace: string): LockedText | SkipReason {
  if (!textInSpan(draft.locks, match).includes(FREE)) return "out_of_bounds";
  const fitted = fitReplacement(draft.text, match, replace);
  if ("skipped" in fitted) return fitted.skipped;
  const result = replaced(draft, match, fitted.text);
  if (typeof result === "string") return result;
  if (result.text === draft.text) return "no_op";
  return changesOtherVoice(draft, match, result.text) ? "out_of_bounds" : result;
}

/** A text's narration and its speech, each as spans and as the letters in them. */
function voicesOf(text: string) {
  const narration = narrationOf(text);
  return [narration, speechOf(text, narration)].map((spans) => ({
    spans,
    letters: lettersOf(spans.map((span) => textInSpan(text, span)).join("")),
  }));
}

/**
 * Whether speech has changed where `match` had only narration to reword, or the reverse. Locks do
 * not see to this, since they let words be added, such as new speech in a dialogue tag.
 */
function changesOtherVoice({ text, locks }: LockedText, match: TextSpan, edited: string): boolean {
  const hasFreeWord = (span: TextSpan) =>
    splitWords(textInSpan(text, span)).some(({ start }) => locks[span.start + start] === FREE);
  const now = voicesOf(edited);
  return voicesOf(text).some(
    ({ spans, letters }, at) =>
      letters !== now[at]?.letters && !intersectSpans([match], spans).some(hasFreeWord),
  );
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
