import { groupBy } from "../../../lib/groups.ts";
import { type Sentence, wordsBetween } from "../sentences.ts";
import { wordSet } from "../words.ts";
import { type Detector, quoteWords } from "./detector.ts";

/**
 * An opener of so many `words` is a fault when it is used so many `times` `within` so many narrated
 * sentences. People start a few sentences in a row alike as often as models do. What marks a model
 * is that it keeps coming back to the same words.
 */
const LIMITS = [
  { words: 1, times: 6, within: 6 },
  { words: 2, times: 4, within: 8 },
  { words: 3, times: 3, within: 8 },
];
/** Shorter sentences are left alone, since writers repeat their openings for rhythm. */
const MIN_WORDS = 4;

const ARTICLES = wordSet(
  "a an the el la los las un una le les une der die das ein eine il o os as",
);
/** Japanese marks the subject with a word of its own, so "彼女は" is no more than "she". */
const PARTICLES = wordSet("は が の 的");

export const findRepeatedOpeners: Detector = ({ sentences, isName }) => {
  const openerOf = (sentence: Sentence, words: number) => {
    if (sentence.words.length < MIN_WORDS) return undefined;
    const keys = sentence.words.slice(0, words).map(({ key }) => key);
    if (keys.every((key) => ARTICLES.has(key) || isName(key))) return undefined;
    return keys.some((key) => PARTICLES.has(key)) ? undefined : keys.join(" ");
  };
  const narrated = sentences
    .filter(({ voice }) => voice === "narrated")
    .map((sentence, place) => ({ sentence, place }));

  const details = new Map<Sentence, string>();
  for (const { words, times, within } of LIMITS) {
    for (const [opener, uses] of groupBy(narrated, ({ sentence }) => openerOf(sentence, words))) {
      if (!opener) continue;
      for (const [at, first] of uses.entries()) {
        const later = uses
          .slice(at + 1, at + times)
          .filter((it) => it.place < first.place + within);
        if (later.length < times - 1) continue;
        for (const { sentence } of later) {
          const spelt = quoteWords(wordsBetween(sentence, 0, words));
          details.set(sentence, `starts with ${spelt}, like other sentences near it`);
        }
      }
    }
  }
  return [...details].map(([sentence, detail]) => ({ sentence, detail }));
};
