import { runsOf } from "../../../lib/groups.ts";
import { type Sentence, textBefore } from "../sentences.ts";
import type { TextSpan } from "../span.ts";

/** A stretch of a sentence that ends at punctuation or before "but". Its span is in the draft. */
export type Clause = TextSpan & {
  sentence: Sentence;
  /** The words in lower case, with English contractions spelt out: "it's" is "it", "is". */
  keys: string[];
};

const BREAK = /[.,;:!?…—–"“”()]|--| - /;

export function clausesOf(sentence: Sentence): Clause[] {
  const words = sentence.words.map((word, at) => ({
    ...word,
    opens: word.key === "but" || BREAK.test(textBefore(sentence, at)),
  }));
  return runsOf(words, (_, { opens }) => !opens).map((run) => ({
    sentence,
    start: sentence.start + (run[0]?.start ?? 0),
    end: sentence.start + (run.at(-1)?.end ?? 0),
    keys: spellOut(run.map(({ key }) => key).join(" ")).split(" "),
  }));
}

const spellOut = (words: string) =>
  words
    .replaceAll("n't", " not")
    .replaceAll("'re", " are")
    .replaceAll("i'm", "i am")
    .replace(/(?<=\b(?:it|he|she|that))'s|'s(?= not\b)/g, " is");
