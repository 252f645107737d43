import { type Joint, jointBetween } from "./joints.ts";
import type { Span } from "./span.ts";
import { isCloser, isOpener, isSolid, type Token } from "./token.ts";

/** A deletion of words, seen as the two joints that must become one. */
export type Site = {
  left: Joint;
  right: Joint;
  /** From the first deleted word to the last. */
  middle: Token[];
  deleted: string;
  /** Marks from the middle whose pairs keep other text. */
  closers: Token[];
  openers: Token[];
  /** Whether a token lies in a pair that has lost all its words. */
  isEmptied(token: Token): boolean;
  /** Whether a token is left standing. A mark is for as long as its pair holds text. */
  stays(token: Token): boolean;
};

export const isWithin = (inner: Span, outer: Span): boolean =>
  inner.start >= outer.start && inner.end <= outer.end;

/** The site of a cut, unless it takes no words. No word may straddle the cut's edge. */
export function siteOf(tokens: readonly Token[], cut: Span): Site | undefined {
  const isCutWord = (token: Token) => isSolid(token) && isWithin(token, cut);
  const first = tokens.findIndex(isCutWord);
  if (first === -1) return undefined;
  const last = tokens.findLastIndex(isCutWord);
  const previous = tokens.findLastIndex((token, at) => at < first && isSolid(token));
  const found = tokens.findIndex((token, at) => at > last && isSolid(token));
  const next = found === -1 ? tokens.length : found;

  const reach = { start: tokens[previous]?.end ?? 0, end: tokens[next]?.start ?? Infinity };
  const emptied = new Set<Token>();
  let depth = 0;
  for (const token of tokens.slice(previous + 1, next)) {
    const goes =
      token.pair && isWithin(token.pair.open, reach) && isWithin(token.pair.close, reach);
    if (goes && isOpener(token)) depth++;
    if (token.pair ? goes : depth > 0) emptied.add(token);
    if (goes && isCloser(token)) depth--;
  }
  const left = jointBetween(tokens, previous, first);
  const right = jointBetween(tokens, last, next);
  // The space in ` —` or ` ?` stands or falls with the punctuation after it.
  const owners = new Map<Token, Token | undefined>();
  for (const { ending } of [left, right]) {
    for (const [at, token] of ending.entries()) {
      if (token.kind === "space") owners.set(token, ending[at + 1]);
    }
  }
  const stays = (asked: Token) => {
    const token = owners.get(asked) ?? asked;
    return !emptied.has(token) && (!!token.pair || !isWithin(token, cut));
  };
  const middle = tokens.slice(first, last + 1);
  return {
    left,
    right,
    middle,
    deleted: middle.map(({ text }) => text).join(""),
    closers: middle.filter(isCloser).filter(stays),
    openers: middle.filter(isOpener).filter(stays),
    isEmptied: (token) => emptied.has(token),
    stays,
  };
}
