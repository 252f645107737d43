import type { Deletion } from "./deletion.ts";
import { isCloser, isLineBreak, isOpener, type ProseToken } from "./token.ts";
import {
  continuesInLowerCase,
  endsSentence,
  lastPunctuationKind,
  needsNoStop,
  punctuationOf,
} from "./word-boundaries.ts";
import { isUnspaced } from "./words.ts";

/** The punctuation that will follow the last word before the cut, and the side it comes from. */
type Choice = { from: "left" | "right"; punctuation: ProseToken[]; endsSentence: boolean };

export type RepairedEnding = Choice & { tokens: ProseToken[] };

/** English words that open a remark whose two commas go with it. */
const ASIDE = /^(?:who|whose|which|however|of course|though|too|in fact|after all|for once)\b/;
/** English words that still need the comma before them once such a remark has gone. */
const CONJUNCTION = /^(?:and|but|or|so|yet|then)\b/;
const SUBJECT = /^(?:I|you|he|she|it|we|they|the|an?)\b/;
/** A question or exclamation that lies wholly in the cut, so its mark does not suit the rest. */
const OWN_TONE = /[¿¡]|^\w+n['’]t (?:I|you|he|she|it|we|they)$/;
/** A name or a field before a colon: a few words that are in bold, or each have a capital. */
const LABEL = /^(?:[-•>] )?(?:(?:\*\*|__)[^.!?*_]{1,30}|[*_]?(?:\p{Lu}[\p{L}.'’-]* ?){1,3})$/u;

const spelling = (punctuation: readonly ProseToken[]) => punctuation.at(-1)?.text ?? "";
const isComma = (punctuation: readonly ProseToken[]) => /[,，、،]/.test(spelling(punctuation));
const respelt = (punctuation: readonly ProseToken[], text: string): ProseToken[] =>
  punctuation.slice(-1).map((token) => ({ ...token, text }));

/** Whether the cut took the end of a speech whose start is still there. */
export const closesSpeech = ({ right, stays }: Deletion): boolean =>
  right.ending.some((token) => token.pair?.role === "speech" && stays(token));

/** The punctuation and closing marks that follow the last word before the cut. */
export function repairEnding(deletion: Deletion): RepairedEnding {
  const { left, right, closers, stays } = deletion;
  const choice = choosePunctuation(deletion);
  const marks = (tokens: ProseToken[]) => tokens.filter((token) => token.pair && stays(token));
  /** Puts the chosen punctuation where these tokens had theirs. */
  const punctuated = (tokens: ProseToken[]) => {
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

function choosePunctuation(deletion: Deletion): Choice {
  const { left, right, openers, stays } = deletion;
  if (!left.before) return { from: "left", punctuation: [], endsSentence: true };
  const theirs = punctuationOf(right.ending).filter(stays);
  const reopens =
    openers.length > 0 || left.opening.some((token) => isOpener(token) && stays(token));
  const wasEnded = endsSentence(left);
  const startsAnew = endsSentence(right) || SUBJECT.test(right.after?.text ?? "");
  // The cut began a little early, and took the closing punctuation of text that stays.
  const overreached =
    reopens || (wasEnded && theirs.length === 0 && (startsAnew || left.ending.some(isCloser)));
  const own = punctuationOf(left.ending).filter((token) => overreached || stays(token));
  const keepOwn = { from: "left", punctuation: own, endsSentence: wasEnded } as const;
  if (reopens) return keepOwn;

  if (spelling(own) === ":" && losesWhatItAnnounced(deletion)) {
    return { from: "left", punctuation: respelt(own, "."), endsSentence: true };
  }
  const unpunctuated = punctuationOf(left.ending).length === 0;
  if (lastPunctuationKind(own) === "stop" || lastPunctuationKind(own) === "trail") {
    return { ...keepOwn, punctuation: afterOwnEnd(deletion, own, theirs) };
  }
  if (wasEnded && (own.length > 0 || unpunctuated)) return keepOwn;
  if (left.gap && isLineBreak(left.gap) && stays(left.gap)) return keepOwn;
  // A label keeps its colon, as does a lead-in that more speech follows.
  if (spelling(own) === ":" && /^\P{L}*\p{Lu}/u.test(deletion.deleted) && right.after) {
    return { ...keepOwn, endsSentence: true };
  }
  if (endsSentence(right) || closesSpeech(deletion)) {
    const punctuation = unpunctuated && needsNoStop(left) ? theirs : lastClauseEnd(deletion);
    return { from: "right", punctuation, endsSentence: endsSentence(right) };
  }
  return midSentence(deletion, own, theirs);
}

/** Whether the words after a colon are gone, with nothing like them to take their place. */
function losesWhatItAnnounced({ left, right, line, deleted }: Deletion): boolean {
  const opens = (tokens: ProseToken[]) => tokens.find(isOpener)?.pair?.role;
  const announced = opens(left.opening);
  if (opens(right.opening) === "speech" || right.opening[0]?.kind === "lead") return false;
  if (!right.after) return isLineBreak(left.gap);
  if (LABEL.test(line) || (!announced && isLineBreak(left.gap))) return false;
  return endsSentence(right) && (announced !== undefined || /^\P{L}*\p{Lu}/u.test(deleted));
}

/** The punctuation where the sentence goes on across the cut. `own` stood before it, `theirs` after. */
function midSentence(deletion: Deletion, own: ProseToken[], theirs: ProseToken[]): Choice {
  const { right } = deletion;
  if (wasAside(deletion)) return { from: "left", punctuation: [], endsSentence: false };
  const leadsIntoSpeech = right.opening.some(({ pair }) => pair?.role === "speech");
  const leadIn = punctuationOf(right.ending);
  if (leadsIntoSpeech && own.length === 0 && lastPunctuationKind(leadIn) === "pause") {
    return { from: "right", punctuation: leadIn, endsSentence: false };
  }
  const yields = own.length === 0 || (isComma(own) && !isComma(theirs));
  return yields && theirs.length > 0
    ? { from: "right", punctuation: theirs, endsSentence: false }
    : { from: "left", punctuation: own, endsSentence: false };
}

/** The punctuation where the text before the cut has a stop or ellipsis, which seldom changes. */
function afterOwnEnd(deletion: Deletion, own: ProseToken[], theirs: ProseToken[]): ProseToken[] {
  if (spelling(own) === "." && closesSpeech(deletion) && continuesInLowerCase(deletion.right))
    return respelt(own, ",");
  const trailsIntoQuestion =
    deletion.left.ending.at(-1)?.kind === "trail" && /[?!？！]/.test(spelling(theirs));
  return trailsIntoQuestion && !endsSentence(deletion.left) ? [...own, ...theirs] : own;
}

/** The end of the sentence, which passes from the deleted clause to the one before it. */
function lastClauseEnd({ left, right, deleted, isEmptied, stays }: Deletion): ProseToken[] {
  // An abbreviation already ends in a full stop, and an unpaired `*` needs none.
  if (/[.*]$/.test(left.before?.text ?? "")) return [];
  const all = punctuationOf(right.ending);
  const outer = all.filter((token) => !isEmptied(token));
  const ownTone = left.opening.some(({ kind }) => kind === "inverted") || OWN_TONE.test(deleted);
  if (outer.length > 0 && (!ownTone || outer.some(stays))) return outer;
  return respelt(all, isUnspaced(left.before?.text.slice(-1) ?? "") ? "。" : ".");
}

/** Whether the cut was set off by two dashes or two commas that must go with it. */
function wasAside({ left, right, deleted }: Deletion): boolean {
  const [before, after] = [punctuationOf(left.ending), punctuationOf(right.ending)];
  if (left.ending.some(isCloser)) return false;
  const next = right.after?.text ?? "";
  // In "I—I mean—I can't" the speaker starts again, and one dash has to stay.
  if (lastPunctuationKind(before) === "dash")
    return lastPunctuationKind(after) === "dash" && !SUBJECT.test(next);
  return (
    isComma(before) &&
    isComma(after) &&
    ASIDE.test(deleted) &&
    !CONJUNCTION.test(next) &&
    !SUBJECT.test(next)
  );
}
