import { isBreak, isCloser, isOpener, isSolid, type Kind, type Token } from "./token.ts";

/** What lies between two words. In `no," *she` the ending is `,"` and the opening is `*`. */
export type Joint = {
  before: Token | undefined;
  ending: Token[];
  gap: Token | undefined;
  opening: Token[];
  after: Token | undefined;
};

/** The joint between the tokens at two indexes. Either may lie off the end of the text. */
export function jointBetween(tokens: readonly Token[], left: number, right: number): Joint {
  const [before, after] = [tokens[left], tokens[right]];
  const glue = tokens.slice(left + 1, right);
  const closed = glue.findLastIndex(isCloser) + 1;
  const opens = glue.findIndex((token, at) => at >= closed && startsSomething(token));
  const limit = before ? (opens === -1 ? glue.length : opens) : 1;
  const isGap = (token: Token, at: number) => at >= closed && at < limit && token.kind === "space";

  let at = glue.findIndex((token, at) => isGap(token, at) && isBreak(token));
  // A space before the last punctuation is French, not a gap.
  if (at === -1) {
    at = glue.findLastIndex((token, at) => isGap(token, at) && glue[at + 1]?.kind !== "stop");
  }
  const split = at !== -1 ? at : before ? limit : 0;
  const opening = glue.slice(at === -1 ? split : at + 1);
  return { before, ending: glue.slice(0, split), gap: glue[at], opening, after };
}

const startsSomething = (token: Token) =>
  isOpener(token) || token.kind === "inverted" || token.kind === "lead";

export function jointsOf(tokens: readonly Token[]): Joint[] {
  const joints: Joint[] = [];
  let left = -1;
  for (const [right, token] of tokens.entries()) {
    if (!isSolid(token)) continue;
    joints.push(jointBetween(tokens, left, right));
    left = right;
  }
  return [...joints, jointBetween(tokens, left, tokens.length)];
}

/** Punctuation, with any space that belongs to it, as in ` —`. */
export const punctuationOf = (tokens: readonly Token[]): Token[] =>
  tokens.filter(({ kind }) => kind !== "mark");

/** The kind of the last punctuation mark. */
export const kindOf = (tokens: readonly Token[]): Kind | undefined =>
  tokens.findLast(({ kind }) => kind !== "mark" && kind !== "space")?.kind;

/** Whether the next word carries straight on in lower case, as a dialogue tag does. */
export const runsOn = ({ opening, after }: Joint): boolean =>
  opening.length === 0 && after?.kind === "text" && /^\p{Ll}/u.test(after.text);

/** Whether an emoticon or an `*action*` ends here, which needs no full stop. */
export function needsNoStop({ before, ending }: Joint): boolean {
  const pair = ending.at(-1)?.pair;
  return before?.kind === "face" || (pair?.role === "emphasis" && pair.standsAlone);
}

export function endsSentence(joint: Joint): boolean {
  const { before, ending, gap, after } = joint;
  if (!before || !after || isBreak(gap)) return true;
  const quoted = ending.some(({ pair }) => pair && pair.role !== "emphasis");
  switch (kindOf(ending)) {
    case "stop":
      return !(quoted && runsOn(joint));
    case "trail":
      return !runsOn(joint) && (quoted || !/^I\b/.test(after.text));
    case "dash":
      return ending.at(-1)?.kind === "mark" && !runsOn(joint);
    case undefined:
      return gap !== undefined && needsNoStop(joint) && !runsOn(joint);
    default:
      return false;
  }
}
