import { BULLET, type SpeakerLabel, type SpeakerLabels } from "./labels.ts";
import {
  callsForRoll,
  hasGameTerms,
  isConversation,
  isOwnWords,
  mentionsYou,
  opensAboutYou,
  quotesBystander,
} from "./wording.ts";

/** A line, or its part after a label. More may come until it is `complete`. */
export type StreamedLine = { text: string; complete: boolean };

export interface LineContext {
  labels: SpeakerLabels;
  /** The last line shown that is not blank. Empty at the start of the reply. */
  previous: string;
  /** The next line that is not blank, unless the reply ends first. */
  next: StreamedLine | undefined;
  blankBefore: boolean;
  blankAfter: boolean;
  fenced: boolean;
  /** Only `Key: value` lines lie between this one and a title such as "Status:". */
  underTitle: boolean;
  /** An earlier line was narration under a player's name. */
  narrating: boolean;
  /** An earlier line spoke of a letter or a note. */
  afterLetter: boolean;
  quotesPlayer(text: string): boolean;
}

/**
 * What a line that starts with a name is. In `speech`, the named person speaks or acts. `narration`
 * is told to them. In `text`, the name is a key, a list item, a salutation or a signature.
 * `unknown` needs more of the stream.
 */
type LineKind = "speech" | "narration" | "text" | "unknown";

const VALUE_LIMIT = 100;
/** A mark that opens speech or an action, or ends a sentence. More text cannot undo a match. */
const PROSE = /^(?:["“„«「]|\*[^*\d])|[!?…。！？؟।]|(?<!\d)\./;
/** A line's first sentence can show that it is speech, so the stream is cancelled early. */
const WHOLE_SENTENCE = /^[^.!?。！？؟]+[.!?。！？؟]/;
const FIGURE = /[\p{N}|♥❤█]/u;
/** Text that starts like "9/10", "HP 9" or "❤ 9", and below it, text that may yet do so. */
const FIGURE_FIRST = /^[^\p{L}\p{N}"“„«「]*(?:\p{Lu}{2,4}[*:\s]*)?\d/u;
const HALF_FIGURE_FIRST = /^[^\p{L}\p{N}"“„«「]*(?:\p{Lu}{2,4}[*:\s]*|\p{Lu})?$/u;
const FIELD = /^[^:："“.!?]{1,40}[:：][*_\s]*([^*_\s].*)/;
const ACTION = /^\*[^*\d]/;
const LABELLED_ACTION = /[:：](?:\*\*)? +\*[^*\d]/;
const TITLE =
  /^\s*(?:#{1,6} |\*\*[^*.!?]{1,40}\*\*\s*$|\S+(?: \S+){0,2}[:：][*_\s]*$|(?:status|stats|party|initiative)\s*$)/i;
const LEADS_IN = /[:：][*_\s]{0,8}$/;
const SIGNS_OFF = /,[*_\s]{0,8}$/;

export const isField = (line: string): boolean => FIELD.test(line);
export const isTitleLine = (line: string): boolean => TITLE.test(line);

const couldBeValue = (text: string) => text.length <= VALUE_LIMIT && !PROSE.test(text);
const isValue = (text: string) => couldBeValue(text) && !isOwnWords(text);

/** Classifies a line that starts with someone's name. `rest` is what follows the label. */
export function readLabelled(
  label: SpeakerLabel,
  rest: StreamedLine,
  context: LineContext,
): LineKind {
  if (label.role === "speaker") return readOwn(label, rest, context);
  const sentence = WHOLE_SENTENCE.exec(rest.text)?.[0];
  if (sentence && !isSetApart(label, context) && speaks(label, sentence, context)) return "speech";
  if (!rest.complete) return "unknown";
  if (rest.text === "") return readNameAlone(label, context);
  if (!isSetApart(label, context)) return readOther(label, rest.text, context);
  const { previous, afterLetter, quotesPlayer } = context;
  const spoken = PROSE.test(rest.text) && isOwnWords(rest.text);
  const excused = afterLetter || LEADS_IN.test(previous) || quotesPlayer(rest.text);
  return spoken && !excused ? "speech" : "text";
}

/** History labels its lines plainly, so a model that goes on as a player seldom adds markup. */
const isMarkedUp = ({ opening }: SpeakerLabel) => /[*_#[【]/.test(opening);

/** Whether the label is in a code fence, a list, a block quote or brackets. */
function isSetApart({ opening, leftOpen }: SpeakerLabel, { fenced }: LineContext): boolean {
  return fenced || BULLET.test(opening) || opening.includes(">") || /[[【]/.test(leftOpen);
}

/** Classifies a line under the speaker's own name. It decides early, since most replies open so. */
function readOwn(label: SpeakerLabel, rest: StreamedLine, context: LineContext): LineKind {
  const { previous, next } = context;
  if (isSetApart(label, context)) return "text";
  if (label.form === "bare" && (previous || !next)) return "text";
  const alone = rest.complete && rest.text === "";
  const { text, complete } = (alone && next) || rest;
  if (FIGURE_FIRST.test(text)) {
    if (!complete) return "unknown";
    if (hasGameTerms(text)) return "text";
    if (!isValue(text)) return "speech";
    // Every reply in history opens with this label, so on a first line the name is a status key
    // only if another status row follows.
    return previous || alone ? "text" : readAboveNext(context, !context.blankAfter);
  }
  if (!complete && HALF_FIGURE_FIRST.test(text)) return "unknown";
  if (!previous || !couldBeValue(text)) return "speech";
  if (!complete) return "unknown";
  if (!isValue(text)) return "speech";
  return alone ? (isField(text) ? "text" : "speech") : readValue(label, text, context);
}

/** Whether text continues from the name. Own words start with a capital, a mark or a careless "i". */
const goesOnFromName = (text: string) => /^(?!i\b)\p{Ll}/u.test(text);

function speaks(
  label: SpeakerLabel,
  text: string,
  { narrating, underTitle }: LineContext,
): boolean {
  const marked = isMarkedUp(label);
  if (marked && (callsForRoll(text) || quotesBystander(text))) return false;
  if (isOwnWords(text)) return !(underTitle && goesOnFromName(text) && couldBeValue(text));
  const toldToThem = marked && (narrating || goesOnFromName(text)) && mentionsYou(text);
  return isConversation(text) && !hasGameTerms(text) && !toldToThem;
}

/**
 * Many languages narrate to a player with no word for "you", so the form has to tell: their name in
 * markup, after other narration, and then no *action* of their own.
 */
const looksLikeNarration = (label: SpeakerLabel, text: string, { previous }: LineContext) =>
  isMarkedUp(label) &&
  label.form === "colon" &&
  previous !== "" &&
  !label.leftOpen &&
  !/^[*_]/.test(text);

function readOther(label: SpeakerLabel, text: string, context: LineContext): LineKind {
  if (speaks(label, text, context)) return "speech";
  if (context.labels.read(text, true)?.form === "colon") return "speech";
  if (hasGameTerms(text)) return "text";
  const marked = isMarkedUp(label);
  const told =
    opensAboutYou(text) ||
    (marked && (context.narrating || mentionsYou(text))) ||
    (!isValue(text) && looksLikeNarration(label, text, context));
  if (told && label.role === "player") return "narration";
  if (isValue(text)) return readValue(label, text, context);
  const { labels, previous, blankBefore, underTitle } = context;
  // Two lines of the form `Name: *action*` are a script, though the first may name nobody we know.
  const isScript = ACTION.test(text) && LABELLED_ACTION.test(previous);
  return underTitle || (!blankBefore && !isScript && isStatus(previous, labels))
    ? "text"
    : "speech";
}

function isStatus(line: string, labels: SpeakerLabels): boolean {
  const value = FIELD.exec(line)?.[1];
  if (value === undefined || !isValue(value)) return false;
  return FIGURE.test(value) || labels.read(line, true)?.role !== "speaker";
}

/** A few words with no number are a status only beside other ones: `Ana: nods` alone is speech. */
function readValue(label: SpeakerLabel, text: string, context: LineContext): LineKind {
  const { labels, previous, underTitle } = context;
  const joinsPrevious = !context.blankBefore || isMarkedUp(label);
  const joinsNext = !context.blankAfter || isMarkedUp(label);
  if (FIGURE.test(text) || underTitle || (joinsPrevious && isStatus(previous, labels)))
    return "text";
  return readAboveNext(context, joinsNext);
}

/** A line is a status if the line joined to it below is one. */
function readAboveNext({ next, labels }: LineContext, joinsNext: boolean): LineKind {
  if (!next || !joinsNext || PROSE.test(next.text)) return "speech";
  if (!next.complete) return "unknown";
  return isStatus(next.text, labels) ? "text" : "speech";
}

/** A name alone on its line is classified by the line below. */
function readNameAlone(label: SpeakerLabel, context: LineContext): LineKind {
  const { previous, next, blankBefore, blankAfter, afterLetter } = context;
  if (isSetApart(label, context)) return "text";
  if (LEADS_IN.test(previous) || SIGNS_OFF.test(previous)) return "text";
  if (!next) return label.form === "colon" ? "speech" : "text";
  if (!next.complete) return "unknown";
  const { text } = next;
  const signature = label.form !== "colon" && blankAfter;
  if (isOwnWords(text)) return afterLetter && signature ? "text" : "speech";
  if (afterLetter || BULLET.test(text) || (isField(text) && isValue(text))) return "text";
  if (label.form === "bare" && (blankAfter || isValue(text) || (previous && !blankBefore))) {
    return "text";
  }
  return readOther(label, text, context);
}
