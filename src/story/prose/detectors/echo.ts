import { type Sentence, wordsBetween } from "../sentences.ts";
import { type Word, wordsOf } from "../words.ts";
import { borrowings, countTelling } from "./borrowing.ts";
import { type Detector, quote, type Reading } from "./detector.ts";

const MIN_WORDS = 5;

export const echoes: Detector = (reading) => {
  const found = borrowings(reading, [reading.playersText], MIN_WORDS);
  const first = reading.sentences.find(({ voice }) => voice === "spoken");
  const words = first && parroted(first, reading);
  if (words && !found.some(({ sentence }) => sentence === first)) {
    found.push({ sentence: first, words });
  }
  return found.map(({ sentence, words }) => ({
    sentence,
    detail: `repeats the player's words ${quote(words)}`,
  }));
};

/** The words of a question that only hands the player's back: "A stolen crown?" */
function parroted(sentence: Sentence, reading: Reading): string | undefined {
  const mark = sentence.text.search(/[?？]/);
  const asked = sentence.words.filter(({ end }) => end <= mark);
  if (asked.length < 3 || countTelling(asked, reading) < 2) return undefined;
  const spelt = (words: readonly Word[]) => ` ${words.map(({ key }) => key).join(" ")} `;
  const handedBack = spelt(wordsOf(reading.playersText)).includes(spelt(asked));
  return handedBack ? wordsBetween(sentence, 0, asked.length) : undefined;
}
