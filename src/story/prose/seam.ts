import { endsSentence, type Joint, punctuationOf, runsOn } from "./joints.ts";
import { closesSpeech, type Ending, mendEnding } from "./seam-ending.ts";
import { isWithin, type Site, siteOf } from "./seam-site.ts";
import type { Span } from "./span.ts";
import { isBreak, type Token } from "./token.ts";
import { tokensOf } from "./tokenize.ts";
import { isUnspaced } from "./words.ts";

export type Mended = {
  /** The new text in order, each piece with the place in the old text that it comes from. */
  pieces: readonly (Span & { text: string })[];
  /** What of the old text is gone or changed, whitespace and emptied pairs apart. */
  altered: Span[];
};

/** Deletes `cut` and repairs the seam. Nothing changes beyond the nearest word on either side. */
export function deleteAndMend(text: string, cut: Span): Mended {
  const tokens = splitAt(cut, tokensOf(text));
  const site = siteOf(tokens, cut);
  const pieces = site ? withoutWords(tokens, site) : withoutPunctuation(tokens, cut);
  const kept = new Set(pieces);
  const mayGo = (token: Token) => token.kind === "space" || (token.pair && site?.isEmptied(token));
  return { pieces, altered: tokens.filter((token) => !kept.has(token) && !mayGo(token)) };
}

/** Splits what straddles the cut's edges. Marks and breaks stand or fall whole. */
function splitAt(cut: Span, tokens: readonly Token[]): Token[] {
  return tokens.flatMap((token) => {
    const edges = [cut.start, cut.end].filter((at) => at > token.start && at < token.end);
    if (edges.length === 0 || token.pair || token.kind === "space") return token;
    return [token.start, ...edges].map((start, at) => {
      const end = edges[at] ?? token.end;
      return {
        ...token,
        start,
        end,
        text: token.text.slice(start - token.start, end - token.start),
      };
    });
  });
}

function withoutWords(tokens: readonly Token[], site: Site): Token[] {
  const { before } = site.left;
  const { after } = site.right;
  const head = before ? tokens.slice(0, tokens.indexOf(before) + 1) : [];
  const ending = mendEnding(site);
  if (!after) return [...head, ...ending.tokens];
  const joint = joined(ending.tokens, mendGap(site, ending), mendOpening(site));
  const next = needsCapital(site, ending) ? capitalised(after) : after;
  return [...head, ...joint, next, ...tokens.slice(tokens.indexOf(after) + 1)];
}

/** With no gap between them, `*one*` and `*other*` would run together into a `**`. */
function joined(ending: Token[], gap: Token | undefined, opening: Token[]): Token[] {
  const closer = ending.at(-1);
  const collide = closer?.pair && closer.text === opening[0]?.text;
  const between = gap ?? (collide ? spaceAfter(closer) : undefined);
  return between ? [...ending, between, ...opening] : [...ending, ...opening];
}

const spaceAfter = ({ end }: Token): Token => ({ kind: "space", text: " ", start: end, end });

function mendGap(site: Site, ending: Ending): Token | undefined {
  const { left, right, middle, stays } = site;
  if (!left.before) return left.gap && stays(left.gap) ? left.gap : undefined;
  const mayBreak = ending.endsSentence && !(closesSpeech(site) && runsOn(right));
  const breaks = [left.gap, ...middle, right.gap].flatMap((token) =>
    token && isBreak(token) && (mayBreak || stays(token)) ? token : [],
  );
  if (breaks.length > 0) return strongest(breaks);

  const last = ending.tokens.at(-1)?.kind;
  const space = (gap?: Token) => (gap && isBreak(gap) ? { ...gap, text: " " } : gap);
  // Dashes, ellipses and CJK punctuation bring their own spacing, or lack of it.
  if (ending.from === "right" && ending.punctuation.length > 0) return space(right.gap);
  if (last === "dash" || last === "trail") return space(left.gap);
  return space(left.gap ?? right.gap) ?? spaceForDashes(site);
}

/** Of equal gaps the last wins, since it holds the indent of the line that follows. */
function strongest(gaps: readonly Token[]): Token {
  const strength = ({ text }: Token) => text.split("\n").length;
  return gaps.reduce((best, gap) => (strength(gap) >= strength(best) ? gap : best));
}

/** In `door—old and heavy—opened` nothing but the dashes held the words apart. */
function spaceForDashes({ left, right }: Site): Token | undefined {
  const [dash] = punctuationOf(left.ending);
  if (dash?.kind !== "dash" || right.ending.length === 0) return undefined;
  return isUnspaced(right.after?.text ?? "") ? undefined : spaceAfter(dash);
}

/** The bullets, leading dots and opening marks before the first word after the cut. */
function mendOpening({ left, right, openers, stays, isEmptied }: Site): Token[] {
  const lineGone = isBreak(right.gap);
  const keeps = (token: Token) => {
    if (token.pair) return stays(token);
    return stays(token) && !lineGone && (token.kind === "lead" || !endsSentence(right));
  };
  const opening = [...left.opening.filter(keeps), ...openers];
  const next = right.opening.filter((token) => !isEmptied(token));
  // A bullet stays at the start of its line, ahead of any mark.
  const leads = next[0]?.kind === "lead" ? next.splice(0, 1) : [];
  return [...leads, ...opening, ...next];
}

/** A capital passes on only from a deleted one, so that deliberate lower case stays. */
function needsCapital(site: Site, ending: Ending): boolean {
  const { left, right, deleted, openers, stays } = site;
  if (endsSentence(right) || closesSpeech(site) || !isLowerCaseWord(right)) return false;
  const opensSpeech = [...left.opening, ...openers].some(
    (token) => token.pair?.role === "speech" && stays(token),
  );
  return (ending.endsSentence || opensSpeech) && /^\P{L}*\p{Lu}/u.test(deleted);
}

/** Not so `iPhone`, `xD` or a link. */
const isLowerCaseWord = ({ after }: Joint) =>
  after?.kind === "text" && /^\p{Ll}[^\p{Lu}/@]*$/u.test(after.text);

const capitalised = (token: Token): Token => ({
  ...token,
  text: token.text.replace(/^./u, (letter) => letter.toUpperCase()),
});

/** A cut of nothing but punctuation means just that: only pairs and spacing are looked after. */
function withoutPunctuation(tokens: readonly Token[], cut: Span): Token[] {
  const holdsMark = tokens.some((token) => token.pair && token.text && isWithin(token, cut));
  const pieces: Token[] = [];
  for (const token of tokens) {
    const touched = token.start < cut.end && token.end > cut.start;
    const spared = token.pair || (holdsMark && token.kind === "space");
    const text = touched && !spared ? outside(cut, token) : token.text;
    if (!text) continue;
    const piece = text === token.text ? token : { ...token, text };
    const previous = pieces.at(-1);
    if (piece.kind !== "space" || previous?.kind !== "space") pieces.push(piece);
    else pieces[pieces.length - 1] = strongest([previous, piece]);
  }
  if (cut.start === 0 && pieces[0]?.kind === "space") pieces.shift();
  if (cut.end === tokens.at(-1)?.end && pieces.at(-1)?.kind === "space") pieces.pop();
  return pieces;
}

const outside = (cut: Span, { text, start }: Token) =>
  text.slice(0, Math.max(0, cut.start - start)) + text.slice(cut.end - start);
