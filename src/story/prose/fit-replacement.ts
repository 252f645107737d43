import { type Sentence, sentencesOf } from "./sentences.ts";
import { type TextSpan, textInSpan } from "./span.ts";
import { isOpener, type ProseToken } from "./token.ts";
import { tokenizeProse } from "./tokenize.ts";
import { type ProseWord, splitWords } from "./words.ts";

/** The text before a patch's match, the match, and the text after it. */
type Place = { before: string; find: string; after: string };

export type Fitted = { text: string } | { skipped: "repeats_neighbour" | "broken_markup" };

/**
 * Fits a reworded passage into the place of `match`. A model that rewords a sentence often gives
 * back more or less than it named: the words next to it, the marks around it, its full stop.
 */
export function fitReplacement(draft: string, match: TextSpan, replacement: string): Fitted {
  const place = {
    before: draft.slice(0, match.start),
    find: textInSpan(draft, match),
    after: draft.slice(match.end),
  };
  const given = withoutLead(withQuotesOf(draft, replacement), place.before);
  const own = withoutNeighbours(draft, match, given);
  if (own === undefined) return { skipped: "repeats_neighbour" };

  const tokens = tokenizeProse(draft);
  const text = spellingsOf(own, place, tokens).find((it) => keepsMarkup(it, place, tokens));
  return text === undefined ? { skipped: "broken_markup" } : { text };
}

/** Makes a replacement's double quotes straight or curly, as the draft's are. */
function withQuotesOf(draft: string, replacement: string): string {
  const [straight, curly] = [draft.includes('"'), draft.includes("”")];
  if (straight === curly) return replacement;
  if (straight) return replacement.replace(/[“”]/g, '"');
  return replacement.replace(/(?<=^|[\s(])([*_]*)"(?=\S)/g, "$1“").replaceAll('"', "”");
}

/** Takes off a bullet, dialogue dash or the like that the replacement's line already begins with. */
function withoutLead(replacement: string, before: string): string {
  const [lead] = tokenizeProse(replacement);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  return lead?.kind === "lead" && line.startsWith(lead.text)
    ? replacement.slice(lead.end)
    : replacement;
}

/** A sentence this long is not said twice by chance, wherever the other one stands. */
const TELLING_WORDS = 3;
/** The share of their words that two sentences have in common when one restates the other. */
const RESTATED = 0.8;

const spelt = (words: readonly ProseWord[]) => ` ${words.map(({ key }) => key).join(" ")} `;

function restates({ words }: Sentence, other: Sentence): boolean {
  const keys = new Set(other.words.map(({ key }) => key));
  const shared = words.filter(({ key }) => keys.has(key)).length;
  return shared > 0 && shared >= RESTATED * Math.max(words.length, other.words.length);
}

/** The replacement less what the draft says around `match`. Undefined if that cannot be cut away. */
function withoutNeighbours(draft: string, match: TextSpan, replacement: string) {
  const sentences = sentencesOf(draft);
  const isTouched = ({ start, end }: TextSpan) => start < match.end && end > match.start;
  const touched = sentences.filter(isTouched);
  const [first, last] = [touched[0], touched.at(-1)];
  if (!first || !last) return replacement;
  const beside = [sentences[sentences.indexOf(first) - 1], sentences[sentences.indexOf(last) + 1]];
  const matched = spelt(touched.flatMap(({ words }) => words));
  const others = sentences
    .filter((it) => beside.includes(it) || it.words.length >= TELLING_WORDS)
    // What the draft already said twice is not the replacement's doing.
    .filter(
      (it) => !matched.includes(spelt(it.words)) && !touched.some((own) => restates(own, it)),
    );

  const given = sentencesOf(replacement);
  const isPartOfNeighbour = ({ words }: Sentence, other: Sentence) =>
    words.length >= TELLING_WORDS &&
    beside.includes(other) &&
    spelt(other.words).includes(spelt(words));
  const fresh = given.filter(
    (it) => !others.some((other) => restates(it, other) || isPartOfNeighbour(it, other)),
  );
  const [start, end] = [fresh[0]?.start, fresh.at(-1)?.end];
  if (given.length > 0 && fresh.length === 0) return undefined;
  const text = withoutOverlap(
    fresh.length === given.length ? replacement : replacement.slice(start, end),
    draft.slice(first.start, match.start),
    textInSpan(draft, match),
    draft.slice(match.end, last.end),
  );
  const said = spelt(splitWords(text));
  const repeats = ({ words }: Sentence) =>
    words.length >= TELLING_WORDS && said.includes(spelt(words));
  return text === "" || others.some(repeats) ? undefined : text;
}

/** How many words end `left` and also begin `right`. */
function overlapOf(left: readonly ProseWord[], right: readonly ProseWord[]): number {
  let count = Math.min(left.length, right.length);
  while (count > 0 && spelt(left.slice(-count)) !== spelt(right.slice(0, count))) count--;
  return count;
}

/** Trims the words with which a replacement repeats the rest of its own sentence. */
function withoutOverlap(text: string, before: string, find: string, after: string): string {
  const [words, found] = [splitWords(text), splitWords(find)];
  const [left, right] = [splitWords(before), splitWords(after)];
  const head = overlapOf(left, found) > 0 ? 0 : overlapOf(left, words);
  const tail = overlapOf(found, right) > 0 ? 0 : overlapOf(words, right);
  const kept = words.slice(head, words.length - tail);
  if (words.length > 0 && kept.length === 0) return "";
  return text.slice(head > 0 ? kept[0]?.start : 0, tail > 0 ? kept.at(-1)?.end : undefined);
}

const MARKS = `*_~|\`"“”„＂«»‹›「」『』()（）`;
const SINGLE_QUOTES = "'‘’";
const PUNCTUATION = /[.!?…,;:—。！？，、；：]{1,8}$/u;

/** A text as its opening marks and spaces, what they enclose, and its closing ones. */
function edgesOf(text: string, marks: string) {
  const isEdge = (character = "") => character.trim() === "" || marks.includes(character);
  let [start, end] = [0, text.length];
  while (start < end && isEdge(text[start])) start++;
  while (end > start && isEdge(text[end - 1])) end--;
  return { opening: text.slice(0, start), body: text.slice(start, end), closing: text.slice(end) };
}

/** The ways to write a replacement, best first: between the marks that `find` had, or its own. */
function spellingsOf(replacement: string, place: Place, tokens: readonly ProseToken[]): string[] {
  // Unless the draft's speech is in single quotes, one at an edge is an apostrophe.
  const singles = tokens.some(({ pair, text }) => pair && /['‘’]/.test(text));
  const marks = singles ? MARKS + SINGLE_QUOTES : MARKS;
  const [old, given] = [edgesOf(place.find, marks), edgesOf(replacement.trim(), marks)];
  const following = edgesOf(old.closing + place.after, marks).body;
  const body = punctuated(given.body, old.body, following);
  const [lead, trail] = [/^\s*/.exec(old.opening)?.[0], /\s*$/.exec(old.closing)?.[0]];
  const openings = [old.opening, lead + given.opening, old.opening + given.opening];
  const closings = [old.closing, given.closing + trail, given.closing + old.closing];
  return openings.flatMap((opening) => closings.map((closing) => opening + body + closing));
}

/** Ends a replacement so that the text goes on after it as it did after `find`. */
function punctuated(body: string, find: string, following: string): string {
  const [had = "", has = ""] = [find, body].map((it) => PUNCTUATION.exec(it)?.[0]);
  const bare = body.slice(0, body.length - has.length);
  const goesOn = /^\p{Ll}/u.test(following);
  if (!had) return PUNCTUATION.test(following.charAt(0)) || (goesOn && has === ".") ? bare : body;
  const isUnended = !has && /[\p{L}\p{N}]$/u.test(body);
  return isUnended || (had === "," && has === "." && goesOn) ? bare + had : body;
}

const isMark = ({ text }: ProseToken) => [...text.trim()].every((it) => MARKS.includes(it));

/** How many marks pair with nothing. Speech that is left open has an empty closing token. */
const strayMarks = (tokens: readonly ProseToken[]) =>
  tokens.filter((it) => (it.pair ? it.text === "" : it.kind === "text" && isMark(it))).length;

/** How many pairs lie within one of their own kind, as the inner one of `**bold**` does. */
function nestedPairs(tokens: readonly ProseToken[]): number {
  const open: string[] = [];
  let nested = 0;
  for (const token of tokens) {
    if (!token.pair) continue;
    const kind = token.pair.open.text.replace(/[“„]/, '"');
    if (!isOpener(token)) open.splice(open.lastIndexOf(kind), 1);
    else nested += Number(open.push(kind) - 1 > open.indexOf(kind));
  }
  return nested;
}

function keepsMarkup(text: string, { before, after }: Place, was: readonly ProseToken[]) {
  const now = tokenizeProse(before + text + after);
  return strayMarks(now) <= strayMarks(was) && nestedPairs(now) <= nestedPairs(was);
}
