import { listOf } from "../../../lib/text.ts";
import { phraseFinder } from "../phrases.ts";
import { textInSpan } from "../span.ts";
import { type Detector, quoteWords } from "./detector.ts";

/** Phrases are sought one sentence at a time, which also keeps a pattern's cost linear. */
export const findBannedPhrases: Detector = ({ sentences, phrases }) => {
  const finders = phrases.flatMap((phrase) => phraseFinder(phrase) ?? []);
  return sentences.flatMap((sentence) => {
    const spans = finders.map((find) => find(sentence)).filter((span) => span !== undefined);
    if (spans.length === 0) return [];
    const used = new Set(spans.map((span) => quoteWords(textInSpan(sentence.text, span))));
    return { sentence, detail: `uses the banned wording ${listOf([...used])}` };
  });
};
