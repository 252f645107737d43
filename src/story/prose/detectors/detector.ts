import { runsOf } from "../../../lib/groups.ts";
import { clip, oneLine } from "../../../lib/text.ts";
import type { Sentence } from "../sentences.ts";
import type { KnownLanguage } from "../vocabulary.ts";

export type AuditContext = {
  phrases: readonly string[];
  recentReplies: readonly string[];
  playersText: string;
  /** The names of the cast and the players. Repeating a name is no fault. */
  names: readonly string[];
};

/** A draft, parsed once for all the detectors. */
export type ParsedDraft = AuditContext & {
  sentences: readonly Sentence[];
  language: KnownLanguage | undefined;
  isName(key: string): boolean;
};

/** Finds one kind of fault. A finding costs a model call, so a detector in doubt reports nothing. */
export type Detector = (parsed: ParsedDraft) => { sentence: Sentence; detail: string }[];

export const quoteWords = (words: string): string => `"${clip(oneLine(words), 80)}"`;

/** In each run of `length` or more narrated sentences with one key, all but the first sentence. */
export function findRepeats(
  sentences: readonly Sentence[],
  length: number,
  keyOf: (sentence: Sentence) => string | undefined,
) {
  const keyed = sentences.map((it) => ({
    sentence: it,
    key: it.voice === "narrated" && keyOf(it),
  }));
  return runsOf(keyed, (one, next) => !!one.key && one.key === next.key)
    .filter((run) => run.length >= length)
    .flatMap((run) => run.slice(1));
}
