import { type TextSpan, textInSpan } from "../../story/prose/span.ts";
import { isCloser, isOpener, type ProseToken } from "../../story/prose/token.ts";
import { tokenizeProse } from "../../story/prose/tokenize.ts";
import type { SpeakerLabels } from "./labels.ts";
import { anyWordOf } from "./wording.ts";

const SAYS = anyWordOf(
  `says? said asks? asked repl(?:y|ies|ied) (?:answer|respond|whisper|shout|mutter|murmur|yell|exclaim|add|insist|admit)(?:s|ed)?
  (?:agree|declare|continue)[sd]? cr(?:y|ies|ied) snaps? snapped sagte? fragte? antwortete? flüsterte?
  dit demand[ea] répond(?:it)? dice dijo pregunt[aó] respond(?:e|ió|eu) disse diz perguntou chiese
  rispose (?:сказал|спросил|ответил|прошептал)а? говорит`,
  "[说說问問]道? 回答 [はが](?:言った|言う|答えた|尋ねた)",
);
const HOW = String.raw`(?: \p{L}{2,20}ly| to \p{L}{1,20}| back)?`;
const NAME = String.raw`(?<name>[^\s,.!?。][^,!?。]{0,40}?)`;
const BETWEEN = String.raw`^[\s,，*_—–と]{0,8}`;

/** What follows a quote: `Ana said` or `said Ana`. */
const NAME_SAYS = new RegExp(`${BETWEEN}${NAME}${HOW} ?${SAYS}${HOW}`, "iu");
const SAYS_NAME = new RegExp(`${BETWEEN}${SAYS} (?<names>[^,!?]{1,60})`, "iu");
/** After these verbs the words are someone else's, or not spoken: `Ana hears`, `you can`. */
const NOT_SPEAKING = String.raw`(?:\p{L}{2,20}ly )?(?:is|are|was|were|has|have|had|can|could|notice[sd]?|recall(?:s|ed)?|(?:over)?hear[sd]?|feels?|felt|sees?|saw|watch(?:es|ed)?|reads?|remembers?|catch(?:es)?|caught|ma(?:kes?|de) out)\b`;
/** What may bring in another subject, as in `You flinch as he turns and says`. */
const NEW_CLAUSE = String.raw`\b(?:and|but|as|while|when|until|before|after|who|that)\b|[;—]`;
/** What the speaker does first: the ` turns and` of `Ana turns and says`. */
const DEED = String.raw` (?!${NOT_SPEAKING})\p{Ll}(?:(?!${NEW_CLAUSE})[^"“]){0,60}? and`;
/** The sentence before a quote: `Ana says,` or `Then Ana turns and says:`. */
const INTRODUCES = new RegExp(
  String.raw`^[*_]*(?:.{1,80}, )??(?:(?:then|but|and|finally),? )?${NAME}(?:${DEED})?${HOW} ?${SAYS}${HOW}[\s,:，：*_]*$`,
  "iu",
);
/** After a quote that ends in a comma, most verbs make a tag: `"Fine," Ana sighed`. */
const NAME_ACTS = new RegExp(String.raw`${BETWEEN}${NAME} (?!${NOT_SPEAKING})\p{Ll}`, "u");
const MAY_HAVE_TAG = new RegExp(`${SAYS}|,["”]`, "iu");
const SENTENCE_END = /(?<!\b(?:Mrs?|Ms|Dr|Capt|Prof))(?:[.!?…][*_]{0,3}(?=\s|$)|[。！？])/g;
/** How many characters a speech tag, such as `Ana said`, may lie from its quote. */
const REACH = 160;

type Attributed = { left: string; taken: { name: string; text: string }[] };

/**
 * Takes out of one line the sentences that give a player new words. While the line is not
 * `complete`, what follows such a sentence is held back, and so is an open quote that may be one.
 */
export function dropPlayerSpeech(
  line: string,
  complete: boolean,
  labels: SpeakerLabels,
  quotesPlayer: (text: string) => boolean,
): Attributed {
  const upTo = (held?: TextSpan) => ({ left: line.slice(0, held?.start), taken: [] });
  if (!MAY_HAVE_TAG.test(line)) return upTo();
  const player = (name = "") => {
    const person = labels.find(name);
    return person?.role === "player" ? person.name : undefined;
  };
  const tokens = tokenizeProse(line);
  const quotes = quotesIn(tokens);
  const found: (TextSpan & { name: string })[] = [];
  for (const [at, quote] of quotes.entries()) {
    const from = Math.max(quotes[at - 1]?.end ?? 0, found.at(-1)?.end ?? 0);
    if (quote.start < from) continue;
    const lead = lastSentence(line, from, quote.start);
    const introduced = player(INTRODUCES.exec(textInSpan(line, lead))?.groups?.name);
    if (introduced && !complete && !quote.closed) return upTo(found[0] ?? quote);
    const name = introduced ?? taggedAs(line, quote, quotes[at + 1], complete, player);
    if (!name || quotesPlayer(textInSpan(line, quote))) continue;
    const start = introduced ? lead.start : quote.start;
    found.push({ name, start, end: endOfSpeech(line, quotes, at, introduced !== undefined) });
  }
  const justOpened = /\s["“]$/.test(line)
    ? { start: line.length - 1, end: line.length }
    : undefined;
  if (!complete) return upTo(found[0] ?? justOpened);
  const taken = found.map((span) => ({ name: span.name, text: textInSpan(line, span) }));
  return { left: without(line, tokens, found), taken };
}

type Quote = TextSpan & { closed: boolean };

/** The outermost quotes. */
function quotesIn(tokens: readonly ProseToken[]): Quote[] {
  const quotes: Quote[] = [];
  for (const token of tokens) {
    const { pair, start } = token;
    if (pair?.role !== "speech" || !isOpener(token) || start < (quotes.at(-1)?.end ?? 0)) continue;
    quotes.push({ start, end: pair.close.end, closed: pair.close.text !== "" });
  }
  return quotes;
}

/** The unfinished sentence that leads up to `end`. */
function lastSentence(line: string, from: number, end: number): TextSpan {
  const start = Math.max(from, end - REACH);
  const stop = [...line.slice(start, end).matchAll(SENTENCE_END)].at(-1);
  const text = line.slice(stop ? start + stop.index + stop[0].length : start, end);
  return { start: end - text.trimStart().length, end };
}

/** The player that the speech tag after a quote names, if any. */
function taggedAs(
  line: string,
  quote: TextSpan,
  following: TextSpan | undefined,
  complete: boolean,
  player: (name?: string) => string | undefined,
): string | undefined {
  const after = line.slice(quote.end, Math.min(following?.start ?? Infinity, quote.end + REACH));
  // In `"Go!" Ana says`, the next word may yet be "nothing".
  if (!complete && !/[.!?。]/.test(after)) return undefined;
  const words = SAYS_NAME.exec(after)?.groups?.names?.split(" ") ?? [];
  const names = words.map((_, at) => words.slice(0, at + 1).join(" "));
  const inverted = names.map((name) => player(name.replace(/\.[*_]*$/, ""))).find(Boolean);
  if (inverted) return inverted;
  const runsOn = /[,，]/.test(line.slice(quote.end - 2, quote.end + 1));
  const acting = runsOn && player(NAME_ACTS.exec(after)?.groups?.name);
  if (acting) return acting;
  const tag = NAME_SAYS.exec(after);
  if (!tag) return undefined;
  const rest = after.slice(tag[0].length);
  // Neither `Ana answers with a shrug` nor the next quote's `Ana says, "…"` is this quote's tag.
  const isTag = /^[*_]*(?:[.。]|, \p{L}| as )/u.test(rest) || (!following && rest.trim() === "");
  return runsOn || isTag ? player(tag.groups?.name) : undefined;
}

/** Where a piece of speech ends: after its tag, and any quotes that follow with no tag of their own. */
function endOfSpeech(
  line: string,
  quotes: readonly TextSpan[],
  first: number,
  introduced: boolean,
) {
  let end = 0;
  for (let at = first; ; at++) {
    const [quote, next] = [quotes[at], quotes[at + 1]];
    if (!quote) return end;
    const gap = line.slice(quote.end, next?.start);
    const tagged = (at === first && !introduced) || /^[\s,*_]{0,8}\p{Ll}/u.test(gap);
    if (!tagged) return quote.end + (/^[.。]?[*_]*/.exec(gap)?.[0].length ?? 0);
    const [stop] = gap.matchAll(SENTENCE_END);
    end = quote.end + (stop ? stop.index + stop[0].length : gap.length);
    if (!next || line.slice(end, next.start).trim() || (stop && hasTag(line, next))) return end;
  }
}

function hasTag(line: string, { end }: TextSpan): boolean {
  const after = line.slice(end, end + REACH);
  return line[end - 2] === "," || /^[\s,*_]*\p{Ll}/u.test(after) || NAME_SAYS.test(after);
}

/** The line without `spans`. A mark whose partner stays is kept, so no italics are left open. */
function without(line: string, tokens: readonly ProseToken[], spans: readonly TextSpan[]): string {
  const marks = tokens.filter(({ pair }) => pair && pair.role !== "speech");
  const isTaken = new Uint8Array(line.length);
  for (const { start, end } of spans) isTaken.fill(1, start, end);
  for (const { pair } of marks) {
    if (!pair || isTaken[pair.open.start] === isTaken[pair.close.start]) continue;
    const inside = isTaken.subarray(pair.open.end, pair.close.start);
    isTaken[pair.open.start] = isTaken[pair.close.start] = inside.includes(0) ? 0 : 1;
  }
  let left = "";
  let space = "";
  let last: ProseToken | undefined;
  let skipped = false;
  for (const token of tokens) {
    if (isTaken[token.start]) skipped = true;
    else if (token.kind === "space") space = token.text;
    else {
      const touches = skipped && (!last || isOpener(last) || isCloser(token));
      left += (touches ? "" : space) + token.text;
      [space, last, skipped] = ["", token, false];
    }
  }
  return spans.length === 0 ? line : left;
}
