import { type Sentence, wordsBetween } from "../sentences.ts";
import { isTelling } from "../vocabulary.ts";
import { isUnspaced, type Word, wordsOf } from "../words.ts";
import type { Reading } from "./detector.ts";

/** "At the edge of the cliff" is just where they are; a borrowed phrase has more to it. */
const MIN_TELLING_WORDS = 3;
/** Unspaced scripts count particles and endings as words. */
const UNSPACED_EXTRA = 2;

export const countTelling = (words: readonly Word[], { language, isName }: Reading): number =>
  words.filter(({ key }) => isTelling(key, language) && !isName(key)).length;

/** For each sentence that has one, its first run of at least `length` words taken from `sources`. */
export function borrowings(
  reading: Reading,
  sources: readonly string[],
  length: number,
): { sentence: Sentence; words: string }[] {
  const taken = new Set(sources.flatMap((source) => windowsOf(wordsOf(source), length)));
  return reading.sentences.flatMap((sentence) => {
    const shared = windowsOf(sentence.words, length).map((window) => taken.has(window));
    const needed = length + (isUnspaced(sentence.text) ? UNSPACED_EXTRA : 0);
    for (let from = shared.indexOf(true); from !== -1; ) {
      const next = shared.indexOf(false, from);
      const to = (next === -1 ? shared.length : next) + length - 1;
      const run = sentence.words.slice(from, to);
      if (run.length >= needed && countTelling(run, reading) >= MIN_TELLING_WORDS) {
        return { sentence, words: wordsBetween(sentence, from, to) };
      }
      from = next === -1 ? -1 : shared.indexOf(true, next);
    }
    return [];
  });
}

/** Every run of `length` neighbouring words. */
function windowsOf(words: readonly Word[], length: number): string[] {
  const keys = words.map(({ key }) => key);
  return keys.slice(length - 1).map((_, at) => keys.slice(at, at + length).join(" "));
}
