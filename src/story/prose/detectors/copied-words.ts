import { runsOf } from "../../../lib/groups.ts";
import { type Sentence, wordsBetween } from "../sentences.ts";
import { isContentWord } from "../vocabulary.ts";
import { isUnspaced, type ProseWord, splitWords } from "../words.ts";
import { type Detector, type ParsedDraft, quoteWords } from "./detector.ts";

/** The fewest words in a row that count as taken from an earlier reply, and from the players. */
const RECYCLED_WORDS = 6;
const ECHOED_WORDS = 5;
/** Phrases with fewer content words, such as "at the edge of the cliff", recur without copying. */
const MIN_CONTENT_WORDS = 3;
/** Unspaced scripts need a longer run, since their particles and endings count as words. */
const UNSPACED_EXTRA = 2;

export const findRecycledPhrases: Detector = (parsed) =>
  findCopiedWords(parsed, parsed.recentReplies, RECYCLED_WORDS).map(({ sentence, words }) => ({
    sentence,
    detail: `reuses ${quoteWords(words)} from an earlier reply`,
  }));

export const findEchoes: Detector = (parsed) => {
  const found = findCopiedWords(parsed, [parsed.playersText], ECHOED_WORDS);
  const first = parsed.sentences.find(({ voice }) => voice === "spoken");
  const words = first && echoedQuestion(first, parsed);
  if (words && !found.some(({ sentence }) => sentence === first)) {
    found.push({ sentence: first, words });
  }
  return found.map(({ sentence, words }) => ({
    sentence,
    detail: `repeats the player's words ${quoteWords(words)}`,
  }));
};

/** The words of a question that only repeats the player's words: "A stolen crown?" */
function echoedQuestion(sentence: Sentence, parsed: ParsedDraft): string | undefined {
  const mark = sentence.text.search(/[?？]/);
  const asked = sentence.words.filter(({ end }) => end <= mark);
  if (asked.length < 3 || countContentWords(asked, parsed) < 2) return undefined;
  const spelt = (words: readonly ProseWord[]) => ` ${words.map(({ key }) => key).join(" ")} `;
  const isRepeated = spelt(splitWords(parsed.playersText)).includes(spelt(asked));
  return isRepeated ? wordsBetween(sentence, 0, asked.length) : undefined;
}

const countContentWords = (words: readonly ProseWord[], { language, isName }: ParsedDraft) =>
  words.filter(({ key }) => isContentWord(key, language) && !isName(key)).length;

/** For each sentence that has one, its first run of at least `length` words taken from `sources`. */
function findCopiedWords(parsed: ParsedDraft, sources: readonly string[], length: number) {
  const taken = new Set(sources.flatMap((source) => windowsOf(splitWords(source), length)));
  return parsed.sentences.flatMap((sentence) => {
    const needed = length + (isUnspaced(sentence.text) ? UNSPACED_EXTRA : 0);
    const starts = windowsOf(sentence.words, length).flatMap((it, at) => (taken.has(it) ? at : []));
    for (const [from = 0, ...more] of runsOf(starts, (one, next) => next === one + 1)) {
      const to = from + length + more.length;
      const run = sentence.words.slice(from, to);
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
