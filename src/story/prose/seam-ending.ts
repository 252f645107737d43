import { endsSentence, kindOf, needsNoStop, punctuationOf, runsOn } from "./joints.ts";
import type { Site } from "./seam-site.ts";
import { isBreak, isCloser, isOpener, type Token } from "./token.ts";
import { isUnspaced } from "./words.ts";

/** The punctuation that will follow the last word before the cut, and the side it comes from. */
type Choice = { from: "left" | "right"; punctuation: Token[]; endsSentence: boolean };

export type Ending = Choice & { tokens: Token[] };

/** English words that open a remark whose two commas go with it. */
const ASIDE = /^(?:who|whose|which|however|of course|though|too|in fact|after all|for once)\b/;
/** English words that need the comma before them all the same. */
const CONJUNCTION = /^(?:and|but|or|so|yet|then)\b/;
const SUBJECT = /^(?:I|you|he|she|it|we|they|the|an?)\b/;
/** A question or cry that lies wholly in the cut, so that its mark does not suit what is left. */
const OWN_TONE = /[¿¡]|^\w+n['’]t (?:I|you|he|she|it|we|they)$/;

const spelling = (punctuation: readonly Token[]) => punctuation.at(-1)?.text ?? "";
const isComma = (punctuation: readonly Token[]) => /[,，、،]/.test(spelling(punctuation));
const respelt = (punctuation: readonly Token[], text: string): Token[] =>
  punctuation.slice(-1).map((token) => ({ ...token, text }));

/** Whether the cut took the end of a speech whose start is still there. */
export const closesSpeech = ({ right, stays }: Site): boolean =>
  right.ending.some((token) => token.pair?.role === "speech" && stays(token));

/** The punctuation and closing marks that follow the last word before the cut. */
export function mendEnding(site: Site): Ending {
  const { left, right, closers, stays } = site;
  const choice = choose(site);
  const marks = (tokens: Token[]) => tokens.filter((token) => token.pair && stays(token));
  /** Puts the chosen punctuation where these tokens had theirs. */
  const punctuated = (tokens: Token[]) => {
    const chosen = new Set(choice.punctuation);
    if (tokens.filter((token) => chosen.has(token)).length === chosen.size) {
      return tokens.filter((token) => (token.pair ? stays(token) : chosen.has(token)));
    }
    const at = tokens.findLastIndex(({ pair }) => !pair);
    return [...marks(tokens.slice(0, at + 1)), ...chosen, ...marks(tokens.slice(at + 1))];
  };
  // In `"Go," she said.` the full stop takes the comma's place inside the quotes.
  const inside = punctuationOf(left.ending).length > 0 && left.ending.at(-1)?.kind === "mark";
  const tokens =
    choice.from === "left" || (inside && choice.endsSentence)
      ? [...punctuated(left.ending), ...closers, ...marks(right.ending)]
      : [...marks(left.ending), ...closers, ...punctuated(right.ending)];
  return { ...choice, tokens };
}

function choose(site: Site): Choice {
  const { left, right, openers, stays } = site;
  if (!left.before) return { from: "left", punctuation: [], endsSentence: true };
  const theirs = punctuationOf(right.ending).filter(stays);
  const reopens =
    openers.length > 0 || left.opening.some((token) => isOpener(token) && stays(token));
  const wasEnded = endsSentence(left);
  const startsAnew = endsSentence(right) || SUBJECT.test(right.after?.text ?? "");
  // The cut began a little early, and took the end of what stays.
  const overreached =
    reopens || (wasEnded && theirs.length === 0 && (startsAnew || left.ending.some(isCloser)));
  const own = punctuationOf(left.ending).filter((token) => overreached || stays(token));
  const keepOwn = { from: "left", punctuation: own, endsSentence: wasEnded } as const;
  if (reopens) return keepOwn;

  const unpunctuated = punctuationOf(left.ending).length === 0;
  if (kindOf(own) === "stop" || kindOf(own) === "trail") {
    return { ...keepOwn, punctuation: afterOwnEnd(site, own, theirs) };
  }
  if (wasEnded && (own.length > 0 || unpunctuated)) return keepOwn;
  if (isBreak(left.gap) && left.gap && stays(left.gap)) return keepOwn;
  // A label, as in `**Mara:**`.
  if (spelling(own) === ":" && /^\P{L}*\p{Lu}/u.test(site.deleted) && right.after) {
    return { ...keepOwn, endsSentence: true };
  }
  if (endsSentence(right) || closesSpeech(site)) {
    const punctuation = unpunctuated && needsNoStop(left) ? theirs : lastClauseEnd(site);
    return { from: "right", punctuation, endsSentence: endsSentence(right) };
  }
  return midSentence(site, own, theirs);
}

/** The sentence goes on across the cut. `own` stood before it, and `theirs` after. */
function midSentence(site: Site, own: Token[], theirs: Token[]): Choice {
  const { right } = site;
  if (wasAside(site)) return { from: "left", punctuation: [], endsSentence: false };
  const leadsIntoSpeech = right.opening.some(({ pair }) => pair?.role === "speech");
  const leadIn = punctuationOf(right.ending);
  if (leadsIntoSpeech && own.length === 0 && kindOf(leadIn) === "pause") {
    return { from: "right", punctuation: leadIn, endsSentence: false };
  }
  const yields = own.length === 0 || (isComma(own) && !isComma(theirs));
  return yields && theirs.length > 0
    ? { from: "right", punctuation: theirs, endsSentence: false }
    : { from: "left", punctuation: own, endsSentence: false };
}

/** What is before the cut has its own end, which seldom needs to change. */
function afterOwnEnd(site: Site, own: Token[], theirs: Token[]): Token[] {
  if (spelling(own) === "." && closesSpeech(site) && runsOn(site.right)) return respelt(own, ",");
  const trailsIntoQuestion =
    site.left.ending.at(-1)?.kind === "trail" && /[?!？！]/.test(spelling(theirs));
  return trailsIntoQuestion && !endsSentence(site.left) ? [...own, ...theirs] : own;
}

/** The end of the sentence, which passes from the deleted clause to the one before it. */
function lastClauseEnd({ left, right, deleted, isEmptied, stays }: Site): Token[] {
  // An abbreviation has its stop, and a stray mark needs none.
  if (/[.*]$/.test(left.before?.text ?? "")) return [];
  const all = punctuationOf(right.ending);
  const outer = all.filter((token) => !isEmptied(token));
  const ownTone = left.opening.some(({ kind }) => kind === "inverted") || OWN_TONE.test(deleted);
  if (outer.length > 0 && (!ownTone || outer.some(stays))) return outer;
  return respelt(all, isUnspaced(left.before?.text.slice(-1) ?? "") ? "。" : ".");
}

/** Whether the cut was set off by two dashes or two commas that have no work left to do. */
function wasAside({ left, right, deleted }: Site): boolean {
  const [before, after] = [punctuationOf(left.ending), punctuationOf(right.ending)];
  if (left.ending.some(isCloser)) return false;
  const next = right.after?.text ?? "";
  // In "I—I mean—I can't" the speaker starts again, and one dash has to stay.
  if (kindOf(before) === "dash") return kindOf(after) === "dash" && !SUBJECT.test(next);
  return (
    isComma(before) &&
    isComma(after) &&
    ASIDE.test(deleted) &&
    !CONJUNCTION.test(next) &&
    !SUBJECT.test(next)
  );
}
