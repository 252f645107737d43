import { narrationOf } from "./narration.ts";
import { type TextSpan, textInSpan, trimSpan } from "./span.ts";
import { isLineBreak } from "./token.ts";
import { tokenizeProse } from "./tokenize.ts";
import { endsSentence, wordBoundariesOf } from "./word-boundaries.ts";
import { type ProseWord, splitWords } from "./words.ts";

/** A sentence with its marks. A dialogue tag in lower case belongs to the speech before it. */
export type Sentence = TextSpan & {
  text: string;
  /** The words' positions count from the start of `text`. */
  words: ProseWord[];
  /** `spoken` when any of it is speech; `listed` in a list, heading or block quote. */
  voice: "narrated" | "spoken" | "listed";
};

export function sentencesOf(text: string): Sentence[] {
  const tokens = tokenizeProse(text);
  const narration = narrationOf(text, tokens);
  const sentences: Sentence[] = [];
  let start = 0;
  let listed = false;
  let passage = 0;
  for (const boundary of wordBoundariesOf(tokens).filter(endsSentence)) {
    const { before, ending, gap, opening, after } = boundary;
    const [span] = before ? trimSpan(text, { start, end: (ending.at(-1) ?? before).end }) : [];
    if (span) {
      while ((narration[passage]?.end ?? Infinity) < span.end) passage++;
      const spoken = (narration[passage]?.start ?? Infinity) > span.start;
      const voice = spoken ? "spoken" : listed ? "listed" : "narrated";
      const sentence = textInSpan(text, span);
      sentences.push({ ...span, text: sentence, words: splitWords(sentence), voice });
    }
    start = (opening[0] ?? after)?.start ?? text.length;
    listed = opening[0]?.kind === "lead" || (listed && !isLineBreak(gap));
  }
  return sentences;
}

/** The sentence's own spelling of its words from index `from` up to `to`. */
export function wordsBetween({ text, words }: Sentence, from: number, to: number): string {
  return text.slice(words[from]?.start, words[to - 1]?.end);
}

/** What stands between a word and the one before it. */
export function textBefore({ text, words }: Sentence, at: number): string {
  return text.slice(words[at - 1]?.end ?? 0, words[at]?.start);
}
