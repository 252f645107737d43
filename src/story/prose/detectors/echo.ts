import { type Sentence, wordsBetween } from "../sentences.ts";
import { type ProseWord, splitWords } from "../words.ts";
import { countContentWords, findCopiedWords } from "./copied-words.ts";
import { type Detector, type ParsedDraft, quoteWords } from "./detector.ts";

const MIN_WORDS = 5;

export const findEchoes: Detector = (parsed) => {
  const found = findCopiedWords(parsed, [parsed.playersText], MIN_WORDS);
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
