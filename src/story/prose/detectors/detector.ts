import { clip, oneLine } from "../../../lib/text.ts";
import type { Sentence } from "../sentences.ts";
import type { Language } from "../vocabulary.ts";

export type Surroundings = {
  phrases: readonly string[];
  recentReplies: readonly string[];
  playersText: string;
  /** Of the cast and the players. Repeating a name is no fault. */
  names: readonly string[];
};

/** A draft, read once for all the detectors. */
export type Reading = Surroundings & {
  sentences: readonly Sentence[];
  language: Language | undefined;
  isName(key: string): boolean;
};

export type Flag = { sentence: Sentence; detail: string };

/** Each flag costs a model call, so a detector in doubt stays quiet. */
export type Detector = (reading: Reading) => Flag[];

export const quote = (words: string): string => `"${clip(oneLine(words), 80)}"`;

/** Runs of at least `length` neighbouring narrated sentences that have the same key. */
export function runsOf(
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
