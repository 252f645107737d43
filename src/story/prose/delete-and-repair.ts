import { type Deletion, describeDeletion, isWithin } from "./deletion.ts";
import { closesSpeech, type RepairedEnding, repairEnding } from "./repair-ending.ts";
import { type TextSpan, textInSpan } from "./span.ts";
import { isLineBreak, type ProseToken } from "./token.ts";
import { tokenizeProse } from "./tokenize.ts";
import { SUBJECTS } from "./vocabulary.ts";
import {
  continuesInLowerCase,
  endsSentence,
  punctuationOf,
  type WordBoundary,
} from "./word-boundaries.ts";
import { isUnspaced } from "./words.ts";

type Repaired = {
  /** The new text in order, each piece with the place in the old text that it comes from. */
  pieces: readonly (TextSpan & { text: string })[];
  /** The parts of the old text that are gone or changed, other than whitespace and emptied pairs. */
  altered: TextSpan[];
};

/**
 * Deletes `cut`, then repairs the punctuation, spacing, markup and capital where the two sides meet.
 * Nothing changes beyond the nearest word on either side. `spaces` is whitespace that was meant to
 * take the cut's place.
 */
export function deleteAndRepair(text: string, cut: TextSpan, spaces = ""): Repaired {
  const tokens = tokensSplitAt(text, cut);
  const deletion = describeDeletion(tokens, cut);
  const pieces = deletion
    ? withoutWords(tokens, deletion, spaces)
    : withoutPunctuation(tokens, cut);
  const kept = new Set(pieces);
  const mayGo = (token: ProseToken) =>
    token.kind === "space" || (token.pair && deletion?.isEmptied(token));
  return { pieces, altered: tokens.filter((token) => !kept.has(token) && !mayGo(token)) };
}

/** The text's tokens, split at the cut's edges. Paired marks and whitespace are never split. */
function tokensSplitAt(text: string, cut: TextSpan): ProseToken[] {
  return tokenizeProse(text).flatMap((token) => {
    const edges = [cut.start, cut.end].filter((at) => at > token.start && at < token.end);
    if (edges.length === 0 || token.pair || token.kind === "space") return token;
    return [token.start, ...edges].map((start, at) => {
      const span = { start, end: edges[at] ?? token.end };
      return { ...token, ...span, text: textInSpan(text, span) };
    });
  });
}

function withoutWords(
  tokens: readonly ProseToken[],
  deletion: Deletion,
  spaces: string,
): ProseToken[] {
  const { before } = deletion.left;
  const { after } = deletion.right;
  const head = before ? tokens.slice(0, tokens.indexOf(before) + 1) : [];
  const ending = repairEnding(deletion);
  if (!after) return [...head, ...ending.tokens];
  const opening = repairOpening(deletion);
  const repaired = repairGap(deletion, ending) ?? spaceForMarks(ending.tokens.at(-1), opening[0]);
  const gap = before ? gapWith(spaces, repaired, before, [...ending.tokens, ...opening]) : repaired;
  const boundary = [...ending.tokens, ...(gap ? [gap] : []), ...opening];
  const next = needsCapital(deletion, ending) ? capitalised(after) : after;
  return [...head, ...boundary, next, ...tokens.slice(tokens.indexOf(after) + 1)];
}

/** Whitespace that was asked for stays where it breaks the line, or is all that parts two words. */
function gapWith(
  spaces: string,
  gap: ProseToken | undefined,
  before: ProseToken,
  beside: readonly ProseToken[],
) {
  const breaks = spaces.replace(/[^\n]/g, "");
  if (breaks) return widestGap([{ ...spaceAfter(before), text: breaks }, ...(gap ? [gap] : [])]);
  const joinsWords = !gap && beside.length === 0 && !isUnspaced(before.text);
  return spaces && joinsWords ? spaceAfter(before) : gap;
}

/** With no gap between them, `*one*` and `*other*` would run together into a `**`. */
const spaceForMarks = (closer?: ProseToken, opener?: ProseToken) =>
  closer?.pair && closer.text === opener?.text ? spaceAfter(closer) : undefined;

function spaceAfter({ end }: ProseToken): ProseToken {
  return { kind: "space", text: " ", start: end, end };
}

function repairGap(deletion: Deletion, ending: RepairedEnding): ProseToken | undefined {
  const { left, right, middle, stays } = deletion;
  if (!left.before) return left.gap && stays(left.gap) ? left.gap : undefined;
  const mayBreak = ending.endsSentence && !(closesSpeech(deletion) && continuesInLowerCase(right));
  const breaks = [left.gap, ...middle, right.gap].flatMap((token) =>
    token && isLineBreak(token) && (mayBreak || stays(token)) ? token : [],
  );
  if (breaks.length > 0) return widestGap(breaks);

  const last = ending.tokens.at(-1)?.kind;
  const space = (gap?: ProseToken) => (gap && isLineBreak(gap) ? { ...gap, text: " " } : gap);
  // Dashes, ellipses and CJK punctuation bring their own spacing, or lack of it.
  if (ending.from === "right" && ending.punctuation.length > 0) return space(right.gap);
  if (last === "dash" || last === "trail") return space(left.gap);
  return space(left.gap ?? right.gap) ?? spaceForDashes(deletion);
}

/** The gap with most line breaks. The last of equals wins: it holds the next line's indent. */
function widestGap(gaps: readonly ProseToken[]): ProseToken {
  const strength = ({ text }: ProseToken) => text.split("\n").length;
  return gaps.reduce((best, gap) => (strength(gap) >= strength(best) ? gap : best));
}

/** In `door—old and heavy—opened` nothing but the dashes held the words apart. */
function spaceForDashes({ left, right }: Deletion): ProseToken | undefined {
  const [dash] = punctuationOf(left.ending);
  if (dash?.kind !== "dash" || right.ending.length === 0) return undefined;
  return isUnspaced(right.after?.text ?? "") ? undefined : spaceAfter(dash);
}

/** The bullets, leading dots and opening marks before the first word after the cut. */
function repairOpening({ left, right, openers, stays, isEmptied }: Deletion): ProseToken[] {
  const lineGone = isLineBreak(right.gap);
  const keeps = (token: ProseToken) => {
    if (token.pair) return stays(token);
    return stays(token) && !lineGone && (token.kind === "lead" || !endsSentence(right));
  };
  const opening = [...left.opening.filter(keeps), ...openers];
  const next = right.opening.filter((token) => !isEmptied(token));
  // A bullet stays at the start of its line, ahead of any mark.
  const leads = next[0]?.kind === "lead" ? next.splice(0, 1) : [];
  return [...leads, ...opening, ...next];
}

/** The next word gets a capital only if the deleted text had one, so deliberate lower case stays. */
function needsCapital(deletion: Deletion, ending: RepairedEnding): boolean {
  const { left, right, deleted, openers, stays } = deletion;
  if (closesSpeech(deletion) || !isLowerCaseWord(right)) return false;
  if (endsSentence(right) && !opensTag(right)) return false;
  const opensSpeech = [...left.opening, ...openers].some(
    (token) => token.pair?.role === "speech" && stays(token),
  );
  return (ending.endsSentence || opensSpeech) && /^\P{L}*\p{Lu}/u.test(deleted);
}

/** Whether a lower-case word after a sentence's end belongs to it, as in `*Why?* she wondered`. */
function opensTag(boundary: WordBoundary): boolean {
  const { ending, gap, after } = boundary;
  if (isLineBreak(gap)) return false;
  const exclaims = punctuationOf(ending).some(({ text }) => /[?!]/.test(text));
  return SUBJECTS.has(after?.text ?? "") || (exclaims && continuesInLowerCase(boundary));
}

/** Whether the next word could take a capital, as `iPhone`, `xD` or a link could not. */
const isLowerCaseWord = ({ after }: WordBoundary) =>
  after?.kind === "text" && /^\p{Ll}[^\p{Lu}/@]*$/u.test(after.text);

const capitalised = (token: ProseToken): ProseToken => ({
  ...token,
  text: token.text.replace(/^./u, (letter) => letter.toUpperCase()),
});

/** A cut that holds no word is taken literally: only paired marks and spacing are repaired. */
function withoutPunctuation(tokens: readonly ProseToken[], cut: TextSpan): ProseToken[] {
  const holdsMark = tokens.some((token) => token.pair && token.text && isWithin(token, cut));
  const pieces: ProseToken[] = [];
  for (const token of tokens) {
    const touched = token.start < cut.end && token.end > cut.start;
    const spared = token.pair || (holdsMark && token.kind === "space");
    const text = touched && !spared ? outside(cut, token) : token.text;
    if (!text) continue;
    const piece = text === token.text ? token : { ...token, text };
    const previous = pieces.at(-1);
    if (piece.kind !== "space" || previous?.kind !== "space") pieces.push(piece);
    else pieces[pieces.length - 1] = widestGap([previous, piece]);
  }
  if (cut.start === 0 && pieces[0]?.kind === "space") pieces.shift();
  if (cut.end === tokens.at(-1)?.end && pieces.at(-1)?.kind === "space") pieces.pop();
  return pieces;
}

const outside = (cut: TextSpan, { text, start }: ProseToken) =>
  text.slice(0, Math.max(0, cut.start - start)) + text.slice(cut.end - start);
