// Words as the index knows them. A term is a hash of a word's stem, so the index keeps no text.

import { stemmer } from "stemmer";
import { foldForMatching, nameWords } from "../names.ts";
import { isPlainWord, withoutContractions } from "../prose/vocabulary.ts";
import { splitWords, wordSet } from "../prose/words.ts";
import { EVERYDAY_ELSEWHERE, EVERYDAY_ENGLISH, FUNCTION_WORDS } from "./everyday.ts";
import { regularForm } from "./irregular.ts";

/** FNV-1a. Two stems of one story rarely share its 32 bits, and that costs only a stray match. */
function termOf(stem: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < stem.length; at++) hash = Math.imul(hash ^ stem.charCodeAt(at), 0x1000193);
  return hash;
}

/** English words that other languages in Latin letters hardly have. */
const ONLY_ENGLISH = wordSet(`the and you your of that this it is with what where when who how did
  does have has had are were she they his our at for from would could not be about`);

const looksEnglish = (words: readonly string[]) => words.some((word) => ONLY_ENGLISH.has(word));

/** For scripts whose words inflect at known places: what to take off, and how many letters to keep. */
const INFLECTIONS: { script: RegExp; affixes: RegExp; keep: number }[] = [
  {
    script: /\p{sc=Cyrillic}/u,
    affixes: /(?<=...)(?:[ая]ми|[ое]го|[ое]му|[аяоеыи][мх]|[ое]в|[аеиоуыэюяьіє]+)$/u,
    keep: 5,
  },
  {
    script: /\p{sc=Hangul}/u,
    affixes: /(?<=.)(?:에서|에게|으로|[은는이가을를의에도와과로])$/u,
    keep: 2,
  },
  {
    script: /\p{sc=Arabic}/u,
    affixes: /^(?:[وفبك]?ال|لل|و)(?=...)|(?<=...)(?:ها|ان|ات|ون|ين|كم|هم|نا|[ةهيكا])$/gu,
    keep: 6,
  },
  { script: /\p{sc=Hebrew}/u, affixes: /^ו?[הבל]?(?=...)|(?<=...)(?:ים|ות)$/gu, keep: 6 },
  { script: /\p{sc=Han}/u, affixes: /\p{sc=Hiragana}+$/u, keep: Infinity },
  { script: /[\p{sc=Katakana}\p{sc=Thai}\p{N}]/u, affixes: /^$/, keep: Infinity },
];

/** Five letters, or four if the fifth is one that endings often start with. */
const ANY_OTHER = { affixes: /(?<=^....)[aeiouynsαεηιουωνσ].*/u, keep: 5 };

/** The start of a word, which stands for its stem where the language is unknown. */
function roughStem(folded: string): string {
  const { affixes, keep } = INFLECTIONS.find(({ script }) => script.test(folded)) ?? ANY_OTHER;
  return `~${folded.replace(affixes, "").slice(0, keep)}`;
}

const englishStem = (word: string) => stemmer(regularForm(word));

const isLatin = (folded: string) => /^[a-z']+$/.test(folded);

const stemOf = (folded: string, english: boolean) =>
  english && isLatin(folded) ? englishStem(folded) : roughStem(folded);

/** Without an Italian elision such as `nell'`, and with the two letters that Persian keyboards vary. */
const plainForm = (key: string) =>
  withoutContractions(key.replace(/^(?:(?:a|da|de|ne|su|que)ll|un)'(?=..)/, ""))
    .replaceAll("ی", "ي")
    .replaceAll("ک", "ك");

const plainForms = (text: string) =>
  splitWords(text).flatMap(({ key, start, end }) =>
    key.endsWith("n't") ? [] : { key: plainForm(key), start, end },
  );

/** A Chinese compound is mostly a kind of its last character: 宝剑 is a 剑. */
const withLastCharacter = (key: string) =>
  /^\p{sc=Han}{2,}$/u.test(key) ? [key, [...key].at(-1) ?? ""] : key;

function termsOfWord(word: string, english: boolean): number[] {
  return plainForms(word)
    .flatMap(({ key }) => (FUNCTION_WORDS.has(key) ? [] : withLastCharacter(key)))
    .map((key) => termOf(stemOf(foldForMatching(key), english)));
}

/** The terms of words that have been met before, which spares stemming them again. */
export type KnownWords = Map<string, readonly number[]>;

/** The terms of a passage's text. */
export function termsIn(text: string, known: KnownWords = new Map()): number[] {
  const words = splitWords(text).map(({ key }) => key);
  const english = looksEnglish(words);
  const terms: number[] = [];
  for (const word of words) {
    const name = english ? word : `~${word}`;
    if (!known.has(name)) known.set(name, termsOfWord(word, english));
    terms.push(...(known.get(name) ?? []));
  }
  return terms;
}

const nameTerm = (folded: string) => termOf(`@${folded}`);

/** The terms by which a query may name a speaker. */
export const speakerTerms = (name: string): number[] =>
  plainForms(nameWords(name).join(" ")).map(({ key }) => nameTerm(key));

const monthTerm = (month: number) => termOf(`month ${month}`);
const dayTerm = (day: number, month: number) => termOf(`day ${day} ${month}`);
const yearTerm = (year: number) => termOf(`year ${year}`);

/** The terms by which a query may name the day of a passage, in UTC. */
export function dateTerms(at: number): number[] {
  const date = new Date(at);
  const month = date.getUTCMonth();
  return [dayTerm(date.getUTCDate(), month), monthTerm(month), yearTerm(date.getUTCFullYear())];
}

const MONTHS = [
  ...wordSet(`january february march april may june july august september october november
    december`),
];

/** One word of a query. */
export interface QueryWord {
  /** As it was typed. */
  text: string;
  /** A passage has the word if it has any of these. */
  terms: number[];
  /** A speaker whose name has this term is named by the word. */
  name: number;
  everyday: boolean;
}

const EVERYDAY_STEMS = new Set([...EVERYDAY_ENGLISH].map(englishStem));

const isEveryday = (key: string, english: boolean) =>
  EVERYDAY_STEMS.has(englishStem(key)) ||
  /^(?:\d{1,2}|[a-z]|\p{sc=Hiragana}+)$/u.test(key) ||
  (!english && (EVERYDAY_ELSEWHERE.has(key) || isPlainWord(key)));

/** The dates in a query: "8 May", "May 8th", "in May", "2023". A month needs its capital or its day. */
function datesIn(text: string): QueryWord[] {
  const words = plainForms(text);
  return words.flatMap(({ key, start, end }, index) => {
    const typed = text.slice(start, end);
    const as = (term: number) => ({ text: typed, terms: [term], name: 0, everyday: false });
    if (/^(?:19|20)\d\d$/.test(key)) return as(yearTerm(Number(key)));
    const month = MONTHS.indexOf(key);
    if (month === -1) return [];
    const [before = "", after = ""] = [words[index - 1]?.key, words[index + 1]?.key];
    const day = [before, after].find((it) => /^\d\d?(?:st|nd|rd|th)?(?:,\d{4})?$/.test(it));
    if (day) return [as(monthTerm(month)), as(dayTerm(Number.parseInt(day, 10), month))];
    return typed !== key && /^(?:in|of|last|since|during|early|late|mid)$/.test(before)
      ? as(monthTerm(month))
      : [];
  });
}

/** In a short question such as "What did you give me?", even everyday words say what to look for. */
const ASKS_ABOUT_PAST =
  /^[^.!?]{0,80}\b(?:did|was|were|had|has|remember)\b[^.!?]{0,120}\?\W{0,3}$/i;

/** The words of a query, each once. The names of those who are `present` count as everyday words. */
export function queryWords(text: string, present: readonly string[] = []): QueryWord[] {
  const words = plainForms(text);
  const english = looksEnglish(words.map(({ key }) => key));
  const called = new Set(
    present.flatMap((name) => plainForms(foldForMatching(name))).map(stemOfName),
  );
  const aboutPast = ASKS_ABOUT_PAST.test(text);
  const byStem = new Map<string, QueryWord>();
  for (const { key, start, end } of words) {
    if (FUNCTION_WORDS.has(key)) continue;
    const folded = foldForMatching(key);
    // The passage may have been read as English or not, so the word is looked for both ways.
    const [stem, rough] = [stemOf(folded, true), roughStem(folded)];
    if (byStem.has(stem)) continue;
    byStem.set(stem, {
      text: text.slice(start, end),
      terms: [...new Set([stem, rough])].map(termOf),
      name: nameTerm(folded),
      everyday: called.has(stem) || (!aboutPast && isEveryday(key, english)),
    });
  }
  return [...byStem.values(), ...datesIn(text)];
}

const stemOfName = ({ key }: { key: string }) => stemOf(key, true);
