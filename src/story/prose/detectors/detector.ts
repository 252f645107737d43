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

type FlaggedSentence = { sentence: Sentence; detail: string };

/** Finds one kind of fault. A finding costs a model call, so a detector in doubt reports nothing. */
export type Detector = (parsed: ParsedDraft) => FlaggedSentence[];

export const quoteWords = (words: string): string => `"${clip(oneLine(words), 80)}"`;

/** Runs of at least `length` neighbouring narrated sentences that have the same key. */
export function findSentenceRuns(
  sentences: readonly Sentence[],
  length: number,
  keyOf: (sentence: Sentence) => string | undefined,
): { key: string; run: Sentence[] }[] {
  const runs: { key: string; run: Sentence[] }[] = [];
  let previous: string | undefined;
  for (const sentence of sentences) {
    const key = sentence.voice === "narrated" ? keyOf(sentence) : undefined;
    if (key !== undefined && key !== previous) runs.push({ key, run: [] });
    if (key !== undefined) runs.at(-1)?.run.push(sentence);
    previous = key;
  }
  return runs.filter(({ run }) => run.length >= length);
}
