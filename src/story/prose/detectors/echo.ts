import { narrationOf } from "../narration.ts";
import { textInSpan } from "../span.ts";
import { splitWords, wordSet } from "../words.ts";
import { type Clause, clausesOf } from "./clauses.ts";
import { countContentWords, findCopiedWords } from "./copied-words.ts";
import { type Detector, type ParsedDraft, quoteWords } from "./detector.ts";

/** The fewest words in a row that count as taken from the players, outside an opening question. */
const ECHOED_WORDS = 5;

/** Words that change when a phrase is said back: "your brother" comes back as "My brother?" */
const SWAPPED = wordSet("a an the this that i me my you your we us our");
/** Anyone may ask these, whatever was said before. */
const STOCK_QUESTIONS = wordSet("really okay right sure ready hello please pardon");
/** What follows words that are thrown back: "?", or ", Inspector?", or `," she repeats`. */
const THROWN_BACK =
  /^[*_.…]*(?:(?:, [\p{L}' ]{1,12})?!?[?？]|,["”][*_ ]+(?:\p{L}+ ){1,3}(?:repeat|echo))/u;
/** How much text after the words `THROWN_BACK` needs to see. */
const LOOK_AHEAD = 60;

export const findEchoes: Detector = (parsed) => {
  const found = findCopiedWords(parsed, [parsed.playersText], ECHOED_WORDS);
  const question = openingWords(parsed).find((clause) => isThrownBack(clause, parsed));
  if (question && !found.some(({ sentence }) => sentence === question.sentence)) {
    found.push({ sentence: question.sentence, words: textInSpan(parsed.draft, question) });
  }
  return found.map(({ sentence, words }) => ({
    sentence,
    detail: `repeats the player's words ${quoteWords(words)}`,
  }));
};

/** The first two clauses of speech. Without quotes, speech may start at once or after an action. */
function openingWords({ draft, sentences }: ParsedDraft): Clause[] {
  const spoken = sentences.find(({ voice }) => voice === "spoken");
  if (!spoken) return sentences.slice(0, 2).flatMap((it) => clausesOf(it).slice(0, 1));
  const lead = narrationOf(draft).find(
    ({ start, end }) => start <= spoken.start && spoken.start < end,
  );
  return clausesOf(spoken)
    .filter(({ start }) => start >= (lead?.end ?? 0))
    .slice(0, 2);
}

function isThrownBack({ end, start }: Clause, parsed: ParsedDraft): boolean {
  const { draft, playersText } = parsed;
  if (!THROWN_BACK.test(draft.slice(end, end + LOOK_AHEAD))) return false;
  const asked = lastingWords(draft.slice(start, end));
  const telling = asked.filter((key) => !STOCK_QUESTIONS.has(key));
  if (countContentWords(telling, parsed) === 0) return false;
  return ` ${lastingWords(playersText).join(" ")} `.includes(` ${asked.join(" ")} `);
}

const lastingWords = (text: string) =>
  splitWords(text).flatMap(({ key }) => (SWAPPED.has(key) ? [] : key));
