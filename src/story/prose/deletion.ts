import type { TextSpan } from "./span.ts";
import { isCloser, isLineBreak, isOpener, isWordToken, type ProseToken } from "./token.ts";
import { boundaryBetween, type WordBoundary } from "./word-boundaries.ts";

/** A deletion of words, with the word boundaries to its left and right, which must become one. */
export type Deletion = {
  left: WordBoundary;
  right: WordBoundary;
  /** From the first deleted word to the last. */
  middle: ProseToken[];
  deleted: string;
  /** The line so far, up to the last word before the cut. */
  line: string;
  /** Marks inside the deletion that must stay, because their pairs still enclose other text. */
  closers: ProseToken[];
  openers: ProseToken[];
  /** Whether a token lies in a pair that has lost all its words. */
  isEmptied(token: ProseToken): boolean;
  /** Whether a token survives the deletion. A mark does if its pair still encloses text. */
  stays(token: ProseToken): boolean;
};

export const isWithin = (inner: TextSpan, outer: TextSpan): boolean =>
  inner.start >= outer.start && inner.end <= outer.end;

/** Describes a cut, unless it deletes no word. No token may cross the cut's edge. */
export function describeDeletion(
  tokens: readonly ProseToken[],
  cut: TextSpan,
): Deletion | undefined {
  const isCutWord = (token: ProseToken) => isWordToken(token) && isWithin(token, cut);
  const first = tokens.findIndex(isCutWord);
  if (first === -1) return undefined;
  const last = tokens.findLastIndex(isCutWord);
  const previous = tokens.findLastIndex((token, at) => at < first && isWordToken(token));
  const found = tokens.findIndex((token, at) => at > last && isWordToken(token));
  const next = found === -1 ? tokens.length : found;

  const reach = { start: tokens[previous]?.end ?? 0, end: tokens[next]?.start ?? Infinity };
  const emptied = new Set<ProseToken>();
  let depth = 0;
  for (const token of tokens.slice(previous + 1, next)) {
    const goes =
      token.pair && isWithin(token.pair.open, reach) && isWithin(token.pair.close, reach);
    if (goes && isOpener(token)) depth++;
    if (token.pair ? goes : depth > 0) emptied.add(token);
    if (goes && isCloser(token)) depth--;
  }
  const left = boundaryBetween(tokens, previous, first);
  const right = boundaryBetween(tokens, last, next);
  // The space in ` —` or ` ?` is kept or deleted with the punctuation after it.
  const owners = new Map<ProseToken, ProseToken | undefined>();
  for (const { ending } of [left, right]) {
    for (const [at, token] of ending.entries()) {
      if (token.kind === "space") owners.set(token, ending[at + 1]);
    }
  }
  const stays = (asked: ProseToken) => {
    const token = owners.get(asked) ?? asked;
    return !emptied.has(token) && (!!token.pair || !isWithin(token, cut));
  };
  const middle = tokens.slice(first, last + 1);
  const head = tokens.slice(0, previous + 1);
  return {
    left,
    right,
    middle,
    deleted: middle.map(({ text }) => text).join(""),
    line: head
      .slice(head.findLastIndex(isLineBreak) + 1)
      .map(({ text }) => text)
      .join(""),
    closers: middle.filter(isCloser).filter(stays),
    openers: middle.filter(isOpener).filter(stays),
    isEmptied: (token) => emptied.has(token),
    stays,
  };
}
