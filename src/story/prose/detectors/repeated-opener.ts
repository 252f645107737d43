import { type Sentence, wordsBetween } from "../sentences.ts";
import { wordSet } from "../words.ts";
import { type Detector, findRepeats, quoteWords } from "./detector.ts";

/** Three sentences in a row that start with "She" are ordinary; with "She felt" they are not. */
const LIMITS = [
  { words: 1, inARow: 4 },
  { words: 2, inARow: 3 },
];
/** Shorter sentences are left alone, since writers repeat their openings for rhythm. */
const MIN_WORDS = 4;

const ARTICLES = wordSet(
  "a an the el la los las un una le les une der die das ein eine il o os as",
);
/** Japanese marks the subject with a word of its own, so "彼女は" is no more than "she". */
const PARTICLES = wordSet("は が の 的");

export const findRepeatedOpeners: Detector = ({ sentences, isName }) => {
  const details = new Map<Sentence, string>();
  for (const { words, inARow } of LIMITS) {
    const openerOf = (sentence: Sentence) => {
      if (sentence.words.length < MIN_WORDS) return undefined;
      const keys = sentence.words.slice(0, words).map(({ key }) => key);
      if (keys.every((key) => ARTICLES.has(key) || isName(key))) return undefined;
      return keys.some((key) => PARTICLES.has(key)) ? undefined : keys.join(" ");
    };
    for (const { sentence } of findRepeats(sentences, inARow, openerOf)) {
      const opener = quoteWords(wordsBetween(sentence, 0, words));
      details.set(sentence, `starts with ${opener}, like the sentence before it`);
    }
  }
  return [...details].map(([sentence, detail]) => ({ sentence, detail }));
};
