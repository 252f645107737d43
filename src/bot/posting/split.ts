import { LINE_MARKUP, Markup, type MarkupSpan } from "./markup.ts";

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
export function splitMessage(text: string, limit = 2000): string[] {
  if (!(limit >= 2)) throw new RangeError("A message must have room for one character.");
  const whole = text.trim();
  if (whole.length <= limit) return whole === "" ? [] : [whole];
  return [...new Splitter(whole, limit).parts()];
}

class Splitter {
  private readonly text: string;
  private readonly limit: number;
  private readonly markup: Markup;

  constructor(text: string, limit: number) {
    this.text = text;
    this.limit = limit;
    this.markup = new Markup(text);
  }

  *parts(): Generator<string> {
    for (let start = 0; start < this.text.length; ) {
      const end = this.endOfPart(start);
      const body = this.text.slice(start, end).trimEnd();
      const closers = this.carried(end).map(({ close }) => close);
      if (body !== "") yield reopened(body, this.carried(start)) + closers.reverse().join("");
      start = this.startAfter(end);
    }
  }

  private endOfPart(start: number): number {
    const room = this.limit - width(this.carried(start), "reopen");
    if (this.text.length - start <= room) return this.text.length;

    const window = this.text.slice(start, start + room + LOOKAHEAD);
    const fits = (size: number) => size + width(this.carried(start + size), "close") <= room;
    const isClean = (size: number) => fits(size) && this.markup.canCut(start + size);
    const lastBreak = (pattern: RegExp, least: number) =>
      Array.from(window.matchAll(pattern), ({ index }) => index).findLast(
        (size) => size > least && isClean(size) && !this.makesLineMarkup(start + size),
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
  private carried(place: number): readonly MarkupSpan[] {
    const open = this.markup.openAt(place);
    return width(open, "reopen") + width(open, "close") <= this.limit / 2 ? open : [];
  }

  private startAfter(end: number): number {
    const gap = /^\s*/.exec(this.text.slice(end))?.[0] ?? "";
    const inCode = this.markup.openAt(end).some(({ kind }) => kind === "code");
    const indent = gap.length - gap.lastIndexOf("\n") - 1;
    const keepsIndent = inCode && gap.includes("\n") && indent < this.limit / 4;
    return end + gap.length - (keepsIndent ? indent : 0);
  }

  /** A dash or `>` in the middle of a line would become a list or quote at the top of a message. */
  private makesLineMarkup(end: number): boolean {
    const next = this.text.slice(end, end + LOOKAHEAD).replace(/^[^\S\n]+/, "");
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
