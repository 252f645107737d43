import { type Sentence, wordsBetween } from "../sentences.ts";
import { isContentWord } from "../vocabulary.ts";
import { isUnspaced, type ProseWord, splitWords } from "../words.ts";
import type { ParsedDraft } from "./detector.ts";

/** Phrases with fewer content words, such as "at the edge of the cliff", recur without copying. */
const MIN_CONTENT_WORDS = 3;
/** Unspaced scripts need a longer run, since their particles and endings count as words. */
const UNSPACED_EXTRA = 2;

export const countContentWords = (
  words: readonly ProseWord[],
  { language, isName }: ParsedDraft,
): number => words.filter(({ key }) => isContentWord(key, language) && !isName(key)).length;

/** For each sentence that has one, its first run of at least `length` words taken from `sources`. */
export function findCopiedWords(
  parsed: ParsedDraft,
  sources: readonly string[],
  length: number,
): { sentence: Sentence; words: string }[] {
  const taken = new Set(sources.flatMap((source) => windowsOf(splitWords(source), length)));
  return parsed.sentences.flatMap((sentence) => {
    const shared = windowsOf(sentence.words, length).map((window) => taken.has(window));
    const needed = length + (isUnspaced(sentence.text) ? UNSPACED_EXTRA : 0);
    for (let from = shared.indexOf(true); from !== -1; ) {
      const next = shared.indexOf(false, from);
      const to = (next === -1 ? shared.length : next) + length - 1;
      const run = sentence.words.slice(from, to);
      if (run.length >= needed && countContentWords(run, parsed) >= MIN_CONTENT_WORDS) {
        return { sentence, words: wordsBetween(sentence, from, to) };
      }
      from = next === -1 ? -1 : shared.indexOf(true, next);
    }
    return [];
  });
}

/** Every run of `length` neighbouring words. */
function windowsOf(words: readonly ProseWord[], length: number): string[] {
  const keys = words.map(({ key }) => key);
  return keys.slice(length - 1).map((_, at) => keys.slice(at, at + length).join(" "));
}
