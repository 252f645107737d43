import {
  isCloser,
  isLineBreak,
  isOpener,
  isWordToken,
  type ProseToken,
  type TokenKind,
} from "./token.ts";

/** What lies between two words. In `no," *she` the ending is `,"` and the opening is `*`. */
export type WordBoundary = {
  before: ProseToken | undefined;
  ending: ProseToken[];
  gap: ProseToken | undefined;
  opening: ProseToken[];
  after: ProseToken | undefined;
};

/** The boundary between the tokens at two indexes. Either may lie off the end of the text. */
export function boundaryBetween(
  tokens: readonly ProseToken[],
  left: number,
  right: number,
): WordBoundary {
  const [before, after] = [tokens[left], tokens[right]];
  const between = tokens.slice(left + 1, right);
  const closed = between.findLastIndex(isCloser) + 1;
  const opens = between.findIndex((token, at) => at >= closed && startsSomething(token));
  const limit = before ? (opens === -1 ? between.length : opens) : 1;
  const isGap = (token: ProseToken, at: number) =>
    at >= closed && at < limit && token.kind === "space";

  let at = between.findIndex((token, at) => isGap(token, at) && isLineBreak(token));
  // A space before the last punctuation is French, not a gap.
  if (at === -1) {
    at = between.findLastIndex((token, at) => isGap(token, at) && between[at + 1]?.kind !== "stop");
  }
  const split = at !== -1 ? at : before ? limit : 0;
  const opening = between.slice(at === -1 ? split : at + 1);
  return { before, ending: between.slice(0, split), gap: between[at], opening, after };
}

const startsSomething = (token: ProseToken) =>
  isOpener(token) || token.kind === "inverted" || token.kind === "lead";

export function wordBoundariesOf(tokens: readonly ProseToken[]): WordBoundary[] {
  const words = [...tokens.entries()].filter(([, token]) => isWordToken(token)).map(([at]) => at);
  return [-1, ...words].map((left, at) =>
    boundaryBetween(tokens, left, words[at] ?? tokens.length),
  );
}

/** Punctuation, with any space that belongs to it, as in ` —`. */
export const punctuationOf = (tokens: readonly ProseToken[]): ProseToken[] =>
  tokens.filter(({ kind }) => kind !== "mark");

export const lastPunctuationKind = (tokens: readonly ProseToken[]): TokenKind | undefined =>
  tokens.findLast(({ kind }) => kind !== "mark" && kind !== "space")?.kind;

/** Whether the next word carries straight on in lower case, as a dialogue tag does. */
export const continuesInLowerCase = ({ opening, after }: WordBoundary): boolean =>
  opening.length === 0 && after?.kind === "text" && /^\p{Ll}/u.test(after.text);

/** Whether an emoticon or an `*action*` ends here, which needs no full stop. */
export function needsNoStop({ before, ending }: WordBoundary): boolean {
  const pair = ending.at(-1)?.pair;
  return before?.kind === "face" || (pair?.role === "emphasis" && pair.standsAlone);
}

export function endsSentence(boundary: WordBoundary): boolean {
  const { before, ending, gap, after } = boundary;
  if (!before || !after || isLineBreak(gap)) return true;
  const quoted = ending.some(({ pair }) => pair && pair.role !== "emphasis");
  switch (lastPunctuationKind(ending)) {
    case "stop":
      return !(quoted && continuesInLowerCase(boundary));
    case "trail":
      return !continuesInLowerCase(boundary) && (quoted || !/^I\b/.test(after.text));
    case "dash":
      return ending.at(-1)?.kind === "mark" && !continuesInLowerCase(boundary);
    case undefined:
      return gap !== undefined && needsNoStop(boundary) && !continuesInLowerCase(boundary);
    default:
      return false;
  }
}
