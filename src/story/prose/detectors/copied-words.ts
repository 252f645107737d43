import { runsOf } from "../../../lib/groups.ts";
import { wordsBetween } from "../sentences.ts";
import { isContentWord } from "../vocabulary.ts";
import { isUnspaced, type ProseWord, splitWords } from "../words.ts";
import { type Detector, type ParsedDraft, quoteWords } from "./detector.ts";

/** The fewest words in a row that count as taken from an earlier reply. */
const RECYCLED_WORDS = 6;
/** Phrases with fewer content words, such as "at the edge of the cliff", recur without copying. */
const MIN_CONTENT_WORDS = 3;
/** Unspaced scripts need a longer run, since their particles and endings count as words. */
const UNSPACED_EXTRA = 2;

export const findRecycledPhrases: Detector = (parsed) =>
  findCopiedWords(parsed, parsed.recentReplies, RECYCLED_WORDS).map(({ sentence, words }) => ({
    sentence,
    detail: `reuses ${quoteWords(words)} from an earlier reply`,
  }));

/** How many of the words are content words and no part of a name. */
export const countContentWords = (keys: readonly string[], parsed: ParsedDraft): number =>
  keys.filter((key) => isContentWord(key, parsed.language) && !parsed.isProperNoun(key)).length;

/** A place that has no capitals, such as "along the old salt road". It ends where a clause starts. */
const PLACE =
  /\b(?:to|towards?|at|in|into|along|across|from|near|past|through) the(?: (?!(?:and|but|then|as|while|with|i|we)\b)[\p{L}'’-]+){1,7}/giu;

/** For each sentence that has one, its first run of at least `length` words taken from `sources`. */
export function findCopiedWords(parsed: ParsedDraft, sources: readonly string[], length: number) {
  const windowsIn = (texts: readonly string[]) =>
    texts.flatMap((text) => windowsOf(splitWords(text), length));
  const taken = new Set(windowsIn(sources));
  for (const place of windowsIn(sources.flatMap((it) => it.match(PLACE) ?? [])))
    taken.delete(place);
  return parsed.sentences.flatMap((sentence) => {
    const needed = length + (isUnspaced(sentence.text) ? UNSPACED_EXTRA : 0);
    const starts = windowsOf(sentence.words, length).flatMap((it, at) => (taken.has(it) ? at : []));
    for (const [from = 0, ...more] of runsOf(starts, (one, next) => next === one + 1)) {
      const to = from + length + more.length;
      const run = sentence.words.slice(from, to).map(({ key }) => key);
      if (run.length >= needed && countContentWords(run, parsed) >= MIN_CONTENT_WORDS) {
        return { sentence, words: wordsBetween(sentence, from, to) };
      }
    }
    return [];
  });
}

/** Every run of `length` neighbouring words. */
function windowsOf(words: readonly ProseWord[], length: number): string[] {
  const keys = words.map(({ key }) => key);
  return keys.slice(length - 1).map((_, at) => keys.slice(at, at + length).join(" "));
}
