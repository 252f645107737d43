import { foldForMatching, nameWords } from "../names.ts";
import { declines, speaksOfSelf, speaksToSomeone } from "./author-voice.ts";
import { lettersOf } from "./repeats.ts";
import { sentencesOf } from "./sentences.ts";
import { isOpener } from "./token.ts";
import { tokenizeProse } from "./tokenize.ts";
import { isContentWord, languageOf, nameMatcher, withoutContractions } from "./vocabulary.ts";
import { isUnspaced, splitWords } from "./words.ts";

export type SummaryFlaw = "refusal" | "in_character" | "stub" | "cut_short" | "unrelated";

/** What was to be summarised, and who speaks in it. */
type Source = { text: string; names: readonly string[] };

// Sizes here count letters and digits, of which an English word has four or five.

/** About one sentence. Even the tersest summary of a long stretch is longer. */
const SENTENCE = 100;
/** A stretch under this size may be summed up in a few words that are mostly not its own. */
const SHORT_STRETCH = 1500;

/** Why a model's answer is no summary of `source`. When in doubt, it passes. */
export function flawInSummary(answer: string, source: Source): SummaryFlaw | undefined {
  const text = answer.replace(WRAPPING, "").trim();
  const body = withoutLeadIn(text);
  if (startsWithLabel(text, source.names)) return "in_character";
  if (sentencesOf(withoutSpeech(text)).slice(0, 3).some(declines)) return "refusal";
  if (isInCharacter(body, source.names)) return "in_character";

  const size = sizeOf(body);
  if (size <= Math.min(SENTENCE, sizeOf(source.text) / 50)) return "stub";
  if (!isAbout(body, source)) return size < SENTENCE / 2 ? "stub" : "unrelated";
  return stopsMidSentence(body) ? "cut_short" : undefined;
}

/** Tags, code fences and rules, which a model may put around its text. */
const WRAPPING = /<\/?[a-z][^<>\n]{0,80}>|^```\w*$|^[-*_=]{3,}$/gim;
const BULLET = /^[ \t]*(?:[-*+•–—] |[・•]|\d{1,2}[.)、] ?)/;
/** A heading, a line in bold that is no sentence, or a line that ends in a colon. */
const LEAD_IN = /^(?:#{1,6} .{0,80}|\*\*[^*\n.。]{1,80}\*\*|.{0,200}[:：][*_]*)[ \t]*(?:\n\s*|$)/;

function withoutLeadIn(text: string): string {
  const rest = text.replace(LEAD_IN, "");
  return rest === text ? text : withoutLeadIn(rest);
}

/** A Chinese character or a Korean syllable says about as much as three letters. */
function sizeOf(text: string): number {
  const letters = lettersOf(text);
  const dense = letters.length - letters.replace(/[\p{sc=Han}\p{sc=Hangul}]/gu, "").length;
  return letters.length + 2 * dense;
}

function startsWithLabel(text: string, names: Source["names"]): boolean {
  const [, label] = /^[*_[【]*([^:：\n]{1,80}?)(?: ?\([^)\n]*\))?[*_\]】 ]*[:：]/.exec(text) ?? [];
  if (label === undefined) return false;
  const folded = foldForMatching(label);
  return names.some((name) => foldForMatching(name) === folded || nameWords(name).includes(folded));
}

/** The stretches in quotes, and those in asterisks that are whole sentences, as an action is. */
function actedIn(text: string) {
  return tokenizeProse(text)
    .filter(isOpener)
    .flatMap(({ pair }) => {
      if (!pair) return [];
      const { role, open, close, standsAlone } = pair;
      const bold = /[*_]{2}/.test(text.slice(Math.max(0, open.start - 1), open.end + 1));
      const acted = role === "speech" || (role === "emphasis" && standsAlone && !bold);
      return acted ? [{ role, start: open.start, end: close.end }] : [];
    });
}

const blank = (text: string, { start, end }: { start: number; end: number }) =>
  text.slice(0, start) + " ".repeat(end - start) + text.slice(end);

const withoutSpeech = (text: string) =>
  actedIn(text)
    .filter(({ role }) => role === "speech")
    .reduce(blank, text);

function isInCharacter(body: string, names: Source["names"]): boolean {
  const acted = actedIn(body);
  const size = sizeOf(body);
  const actedShare = 1 - sizeOf(acted.reduce(blank, body)) / size;
  // Some models put a whole summary in quotes or italics.
  if (acted.length === 1 && actedShare === 1 && size > 2 * SENTENCE) {
    return isInCharacter(body.slice(1, -1), names);
  }
  if (actedShare > (acted[0]?.start === 0 || acted.length > 2 ? 0.5 : 0.8)) return true;
  if (/^[—–―][^\n]*$/.test(body)) return true;

  const isName = nameMatcher(names);
  const language = languageOf(splitWords(body));
  const direct = sentencesOf(withoutSpeech(body)).filter(
    (sentence) => speaksOfSelf(sentence, language, isName) || speaksToSomeone(sentence, isName),
  );
  return sizeOf(direct.map(({ text }) => text).join("")) > size / 2;
}

/** The start of a word, which most languages leave alone when they inflect it. */
const stemOf = (key: string) => foldForMatching(withoutContractions(key)).slice(0, 5);

/** Whether a text names a speaker, or else takes a fair share of its words from the source. */
function isAbout(body: string, source: Source): boolean {
  const words = splitWords(body);
  const folded = foldForMatching(body);
  const keys = words.map(({ key }) => foldForMatching(withoutContractions(key)));
  const isNamed = (name: string) =>
    isUnspaced(name) || /\p{sc=Hangul}/u.test(name)
      ? folded.includes(name)
      : keys.some((key) => key === name || (name.length > 4 && key.startsWith(name)));
  if (source.names.flatMap(nameWords).some(isNamed)) return true;

  const language = languageOf(words);
  const stems = new Set(
    words.filter(({ key }) => isContentWord(key, language)).map(({ key }) => stemOf(key)),
  );
  const story = foldForMatching(source.text);
  const shared = [...stems].filter((stem) => story.includes(stem)).length;
  return shared > stems.size * (sizeOf(source.text) < SHORT_STRETCH ? 0.15 : 0.35);
}

/** A stop, then any closing marks or emoji. Armenian is often typed with a colon for its stop. */
const ENDED =
  /(?:[\p{Sentence_Terminal}…។៕།]|\p{sc=Armenian}:)[\s\p{Pe}\p{Pf}\p{Pi}\p{So}\p{M}"'*_~`]*$/u;
/** A note after the last sentence, such as "(212 words)". */
const AFTERWORD = /[([（][^()[\]（）\n]{1,60}[)\]）][*_]*$/;
/** Thai and Lao have no full stop. */
const NO_STOPS = /[\p{sc=Thai}\p{sc=Lao}][^\p{sc=Thai}\p{sc=Lao}]{0,30}$/u;
/** A comma, or a word that nothing ends with. */
const LEFT_HANGING = /(?:[,，、،(（]| (?:the|an?|and|but|or|Mrs?\.|Dr\.)|และ|แต่|ແລະ)$/;
const ROW = /^[*_]*[^.:：。]{1,40}[:：][*_ ]*[^\s*_]|^\|.*\|$/;

function stopsMidSentence(body: string): boolean {
  if (LEFT_HANGING.test(body)) return true;
  const lines = body.split("\n");
  const last = lines.at(-1) ?? "";
  if ([body, body.replace(AFTERWORD, "")].some((text) => ENDED.test(text.slice(-40)))) return false;
  const listed = BULLET.test(last) || (lines.length > 1 && ROW.test(last));
  return listed ? /[:：][*_]*$/.test(last) : !NO_STOPS.test(last);
}
