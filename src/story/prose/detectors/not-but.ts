import { type Sentence, textBefore } from "../sentences.ts";
import {
  ARTICLES,
  AUXILIARIES,
  PREPOSITIONS,
  SUBJECTS,
  withoutContractions,
} from "../vocabulary.ts";
import { wordSet } from "../words.ts";
import { type Detector, quoteWords } from "./detector.ts";

const MIN_WORDS = 5;
/** The most words that X may have in "not X, but Y". */
const REACH = 6;

const NEGATION = /^(?:not|isn't|wasn't|aren't|weren't)$/;
const RESTATEMENT = /^(?:(?:it|this|that|they) (?:is|was|are|were)|it's|that's|they're)(?= )/;
/** "Not yet, but soon" and "not only this but that" are plain English. */
const IDIOMS = wordSet(`only yet now today tonight here much many always often really quite exactly
  entirely bad sure all even that so too very`);

type DraftWord = { key: string; text: string; before: string; sentence: Sentence };

/** English "not X, but Y" and "It wasn't X. It was Y", where Y has the same form as X. */
export const findNotBut: Detector = ({ sentences, isName }) => {
  const terms = sentences.flatMap((sentence) =>
    sentence.words.map(({ key, start, end }, at): DraftWord => {
      const before = at === 0 ? ". " : textBefore(sentence, at);
      return { key, text: sentence.text.slice(start, end), before, sentence };
    }),
  );
  const details = new Map<Sentence, string>();
  for (const [at, { key }] of terms.entries()) {
    const contrast = NEGATION.test(key) ? contrastAt(terms, at) : undefined;
    if (!contrast || contrast.some((term) => isName(term.key) && /^\p{Lu}/u.test(term.text))) {
      continue;
    }
    const involved = [...new Set(contrast.map(({ sentence }) => sentence))];
    if (involved.reduce((sum, { words }) => sum + words.length, 0) < MIN_WORDS) continue;
    const words = contrast.map(({ before, text }, at) => (at > 0 ? before : "") + text).join("");
    const detail = `says what it is not before what it is (${quoteWords(words)})`;
    for (const sentence of involved) details.set(sentence, detail);
  }
  return [...details].map(([sentence, detail]) => ({ sentence, detail }));
};

function contrastAt(terms: readonly DraftWord[], at: number): DraftWord[] | undefined {
  const denied = clauseAt(terms, at + 1);
  if (denied.length > REACH || isBoundary(denied[0]) || IDIOMS.has(denied[0]?.key ?? "")) {
    return undefined;
  }
  const pivotStart = at + 1 + denied.length;
  const pivot = pivotAt(terms, at, pivotStart);
  if (pivot === 0) return undefined;
  const claimed = clauseAt(terms, pivotStart + pivot);
  const keys = (clause: DraftWord[]) =>
    clause.map(({ key }) => key).filter((key) => key !== "just");
  // "She did not run, but walked" denies a verb, which is ordinary.
  const deniesVerb = /^(?:do|does|did|ha[sd]|have|[cw]ould|will)$/.test(terms[at - 1]?.key ?? "");
  if (deniesVerb || !areParallel(keys(denied), keys(claimed))) return undefined;
  return terms.slice(at, pivotStart + pivot + claimed.length);
}

/** How many words lead from X to Y: "but", or "it was" after "it wasn't". */
function pivotAt(terms: readonly DraftWord[], negation: number, pivotStart: number): number {
  const sentence = terms[pivotStart]?.sentence;
  const sameSentence = sentence === terms[negation]?.sentence;
  if (terms[pivotStart]?.key === "but") return sameSentence ? 1 : 0;
  // A sentence that opens with a quote may be another speaker's answer.
  if (!sameSentence && /^["“]/.test(sentence?.text ?? "")) return 0;
  const keys = (from: number, to: number) =>
    terms.slice(Math.max(0, from), to).map(({ key }) => key);
  const denies = keys(negation - 2, negation).some((key) =>
    /^(?:it|this|that|they)$/.test(withoutContractions(key)),
  );
  if (!denies) return 0;
  return RESTATEMENT.exec(keys(pivotStart, pivotStart + 3).join(" "))?.[0].split(" ").length ?? 0;
}

const isBoundary = (term?: DraftWord) =>
  !term || term.key === "but" || /[.,;:—–]|--/.test(term.before);

function clauseAt(terms: readonly DraftWord[], start: number): DraftWord[] {
  const ahead = terms.slice(start, start + REACH + 1);
  const end = ahead.findIndex((term, at) => at > 0 && isBoundary(term));
  return end === -1 ? ahead : ahead.slice(0, end);
}

function areParallel(denied: string[], claimed: string[]): boolean {
  const [x = "", y = ""] = [denied[0], claimed[0]];
  if (y === "rather" || (x === y && x === "because")) return true;
  // With a subject or a verb, Y is a clause of its own: "not far, but the road was bad".
  const isVerbal = (key: string) =>
    SUBJECTS.has(withoutContractions(key)) ||
    AUXILIARIES.has(withoutContractions(key)) ||
    /..ed$/.test(key);
  if (claimed.slice(0, 4).some(isVerbal)) return false;
  if (PREPOSITIONS.has(x)) return x === y;
  if (/^an?$/.test(x)) return /^an?$/.test(y);
  if (x === "the") return y === x && claimed.length <= denied.length + 1;
  if (y === "something") return denied.length <= 2;
  return denied.length === 1 && claimed.length === 1 && !ARTICLES.has(y) && !/ing$/.test(y);
}
