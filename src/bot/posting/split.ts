import { LINE_MARKUP, type MarkupSpan, scanMarkup } from "./markup.ts";

// Each of these matches, with no width, where a part may end.
const PARAGRAPH = /(?<=\S)(?=[^\S\n]*\n[^\S\n]*\n)/g;
const LINE_OR_SENTENCE =
  /(?<=\S)(?=[^\S\n]*\n)|(?=\s)(?<=[.!?…।؟]["'”’»)*_~|]{0,5})(?<!\b(?:Mrs?|Ms|Dr|St)\.)|(?<=[。！？][」』）”*_]{0,4})(?![。！？」』）”*_])/g;
const WORD = /(?<=\S)(?=\s)|(?<=[、，])/g;

/** How far past the limit we read to tell what kind of break lies at it. */
const LOOKAHEAD = 16;
const graphemes = new Intl.Segmenter(undefined, { granularity: "grapheme" });

/**
 * Splits text into Discord messages that each look as they did in the whole. Only the whitespace
 * at a cut is dropped. A cut depends on little beyond itself, so parts stay put as a reply grows.
 */
export function splitMessage(untrimmed: string, limit = 2000): string[] {
  if (!(limit >= 2)) throw new RangeError("A message must have room for one character.");
  const text = untrimmed.trim();
  if (text.length <= limit) return text === "" ? [] : [text];
  const markup = scanMarkup(text);
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = endOfPart(start);
    const body = text.slice(start, end).trimEnd();
    const closers = carried(end).map(({ close }) => close);
    if (body !== "") parts.push(reopened(body, carried(start)) + closers.reverse().join(""));
    start = startAfter(end);
  }
  return parts;

  function endOfPart(start: number): number {
    const room = limit - width(carried(start), "reopen");
    if (text.length - start <= room) return text.length;

    const window = text.slice(start, start + room + LOOKAHEAD);
    const fits = (size: number) => size + width(carried(start + size), "close") <= room;
    const isClean = (size: number) => fits(size) && markup.canCut(start + size);
    const lastBreak = (pattern: RegExp, least: number) =>
      Array.from(window.matchAll(pattern), ({ index }) => index).findLast(
        (size) => size > least && isClean(size) && !makesLineMarkup(start + size),
      );
    const segments = graphemes.segment(window);
    const isGrapheme = (size: number) => segments.containing(size)?.index === size;

    // A better kind of break is not worth a nearly empty message.
    const size =
      lastBreak(PARAGRAPH, room / 4) ??
      lastBreak(LINE_OR_SENTENCE, room / 4) ??
      lastBreak(WORD, 0) ??
      largest(room, (size) => isClean(size) && isGrapheme(size)) ??
      largest(room, (size) => fits(size) && isGrapheme(size)) ??
      largest(room, (size) => fits(size) && !/[\uDC00-\uDFFF]/.test(window.charAt(size))) ??
      1;
    return start + size;
  }

  /** The markup to close and reopen at a cut: none, if it would crowd out the text. */
  function carried(place: number): readonly MarkupSpan[] {
    const open = markup.openAt(place);
    return width(open, "reopen") + width(open, "close") <= limit / 2 ? open : [];
  }

  function startAfter(end: number): number {
    const gap = /^\s*/.exec(text.slice(end))?.[0] ?? "";
    const inCode = markup.openAt(end).some(({ kind }) => kind === "code");
    const indent = gap.length - gap.lastIndexOf("\n") - 1;
    const keepsIndent = inCode && gap.includes("\n") && indent < limit / 4;
    return end + gap.length - (keepsIndent ? indent : 0);
  }

  /** A dash or `>` in the middle of a line would become a list or quote at the top of a message. */
  function makesLineMarkup(end: number): boolean {
    const next = text.slice(end, end + LOOKAHEAD).replace(/^[^\S\n]+/, "");
    return lineMarkupOf(next) !== "";
  }
}

/** Emphasis reopens after a line's own markup, which works only at the very start. */
function reopened(body: string, open: readonly MarkupSpan[]): string {
  const markers = (kind: MarkupSpan["kind"]) =>
    open.map((span) => (span.kind === kind ? span.reopen : "")).join("");
  const own = markers("code") === "" ? lineMarkupOf(body) : "";
  return markers("line") + own + markers("inline") + markers("code") + body.slice(own.length);
}

function lineMarkupOf(text: string): string {
  return LINE_MARKUP.exec(text)?.[0] ?? "";
}

function width(spans: readonly MarkupSpan[], side: "reopen" | "close"): number {
  return spans.reduce((sum, span) => sum + span[side].length, 0);
}

function largest(most: number, accepts: (size: number) => boolean): number | undefined {
  for (let size = most; size > 0; size--) if (accepts(size)) return size;
  return undefined;
}
