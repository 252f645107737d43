import type { Tool, WriteEvent } from "../model.ts";
import {
  ANSWER_WRAPPERS,
  anyOf,
  beginningsOf,
  CALL_STARTS,
  MESSAGE_ENDS,
  REASONING_TAGS,
} from "../template-marks.ts";
import { HEADER_STARTS, MESSAGE_END, openingOf, readHeader, STRIPPED_FINAL } from "./harmony.ts";
import { WrittenCalls } from "./written-calls.ts";

type ProseEvent = Exclude<WriteEvent, { type: "done" }>;

const CLOSERS = [...REASONING_TAGS.values(), STRIPPED_FINAL];

/** Finds the first of these marks, or else the start of one at the very end of the text. */
const finderOf = (marks: readonly string[]) =>
  new RegExp(`(?<mark>${anyOf(marks)})|(?:${anyOf(beginningsOf(marks))})?$`, "i");

const MARKS = [
  ...[...REASONING_TAGS].flat(),
  ...ANSWER_WRAPPERS,
  ...CALL_STARTS,
  ...MESSAGE_ENDS,
  ...HEADER_STARTS,
];
const NEXT_MARK = finderOf(MARKS);
/** Only for stripped Harmony: waiting for "assistantfinal" would hold back every last "a". */
const NEXT_MARK_IF_STRIPPED = finderOf([...MARKS, STRIPPED_FINAL]);

/**
 * Takes inline reasoning and tool calls out of streamed text, wherever the stream is cut. States:
 * - start: too little has come to tell whether the reply opens with a Harmony header;
 * - header: inside such a header;
 * - body, with nothing `#awaited`: prose, which is passed on;
 * - body, with closers `#awaited`: reasoning, which is dropped;
 * - `calledTool`: a tool call has begun, and nothing more is passed on.
 */
export class ThinkFilter {
  calledTool = false;
  /** Whether reasoning has ended that no tag had opened. */
  openerWasMissing = false;
  /** Whether reasoning has ended, even if it was blank. */
  hasThought = false;
  /** Whether any reasoning but whitespace has been taken out, closed or not. */
  sawReasoning = false;
  /** Whether reasoning was taken out after the prose had begun. */
  thoughtInProse = false;
  readonly #calls: WrittenCalls | undefined;
  #unread = "";
  #state: "start" | "header" | "body" = "start";
  /** The closers of the reasoning that is open, outermost first. */
  #awaited: string[] = [];
  /** Prose that has been read, and not yet passed on. */
  #prose = "";
  #hasProse = false;
  #hasShown = false;
  #mustDiscard = false;
  /** Set after a stray closer: if more prose comes, what came before was reasoning or a first try. */
  #replacesProse = false;

  /** Without `tools`, a tool call passes as prose. */
  constructor(tools?: readonly Tool[]) {
    this.#calls = tools && new WrittenCalls(tools);
  }

  push(text: string): Generator<ProseEvent> {
    return this.#pass(text, false);
  }

  end(): Generator<ProseEvent> {
    return this.#pass("", true);
  }

  *#pass(text: string, finished: boolean): Generator<ProseEvent> {
    if (this.calledTool) return;
    this.#unread += text;
    for (let goesOn = true; goesOn && !this.calledTool; ) {
      if (this.#state === "start") goesOn = this.#readStart(finished);
      else if (this.#state === "header") goesOn = this.#readHeader(finished);
      else goesOn = this.#readBody(finished);
    }
    const prose = this.#calls?.push(this.#prose, finished) ?? this.#prose;
    this.calledTool ||= this.#calls?.found ?? false;
    this.#prose = "";
    if (this.#mustDiscard) yield { type: "discard" };
    this.#mustDiscard = false;
    this.#hasShown ||= prose !== "";
    if (prose) yield { type: "text", text: prose };
  }

  // The three `#read` methods return false when they need more text.

  #readStart(finished: boolean): boolean {
    this.#unread = this.#unread.trimStart();
    const opening = openingOf(this.#unread);
    if (!opening && !finished) return false;
    if (opening === "stripped") this.#awaited = [STRIPPED_FINAL];
    this.#state = opening === "header" ? "header" : "body";
    return true;
  }

  #readHeader(finished: boolean): boolean {
    const header = readHeader(this.#unread, finished);
    if (!header) return false;
    this.#unread = this.#unread.slice(header.length);
    this.#state = "body";
    if (header.message === "call" && this.#calls) this.calledTool = true;
    else if (header.message === "reasoning") this.#awaited = [MESSAGE_END];
    else if (this.#hasProse || this.#isThinking) this.#close();
    else this.hasThought = true;
    return true;
  }

  #readBody(finished: boolean): boolean {
    const finder = this.#awaited[0] === STRIPPED_FINAL ? NEXT_MARK_IF_STRIPPED : NEXT_MARK;
    const match = finder.exec(this.#unread);
    const written = match?.groups?.mark;
    this.#take(this.#unread.slice(0, match?.index));
    this.#unread = this.#unread.slice(match?.index);
    if (written === undefined) {
      // A lone bracket at the end is prose. Anything longer is a mark that was cut off.
      if (finished && this.#unread.length === 1) this.#take(this.#unread);
      return false;
    }
    if (HEADER_STARTS.includes(written.toLowerCase())) this.#state = "header";
    else {
      this.#unread = this.#unread.slice(written.length);
      this.#handleMark(written);
    }
    return true;
  }

  #handleMark(written: string): void {
    const mark = written.toLowerCase();
    const closer = REASONING_TAGS.get(mark);
    if (closer) {
      if (!this.#awaited.includes(closer)) this.#awaited.push(closer);
    } else if (CLOSERS.includes(mark) || this.#awaited.includes(mark)) this.#close(mark);
    else if (this.#isThinking) return;
    else if (MESSAGE_ENDS.includes(mark)) this.#replacesProse = false;
    else if (CALL_STARTS.includes(mark) && this.#calls) this.calledTool = true;
    else if (!(ANSWER_WRAPPERS.includes(mark) && this.hasThought)) this.#take(written);
  }

  #close(closer = ""): void {
    if (this.#isThinking) {
      // A closer that matches no opener closes them all: models mix up `<think>` and `<thinking>`.
      this.#awaited.length = Math.max(0, this.#awaited.indexOf(closer));
    } else if (this.hasThought) {
      this.#replacesProse = true;
    } else {
      // Some templates put the opener in the prompt, so all that came before was reasoning.
      this.openerWasMissing = true;
      this.#discard();
    }
    this.hasThought ||= !this.#isThinking;
  }

  #take(text: string): void {
    const isBlank = text.trim() === "";
    if (this.#isThinking) {
      this.sawReasoning ||= !isBlank;
      this.thoughtInProse ||= this.#hasProse && !isBlank;
      return;
    }
    if (this.#replacesProse && isBlank) return;
    if (this.#replacesProse) this.#discard();
    this.#prose += this.#hasProse ? text : text.trimStart();
    this.#hasProse ||= !isBlank;
  }

  #discard(): void {
    this.sawReasoning ||= this.#hasProse;
    this.#mustDiscard ||= this.#hasShown;
    this.#prose = "";
    this.thoughtInProse = false;
    this.#hasProse = false;
    this.#hasShown = false;
    this.#replacesProse = false;
    this.#calls?.forget();
  }

  get #isThinking(): boolean {
    return this.#awaited.length > 0;
  }
}

export function withoutReasoning(text: string): string {
  const filter = new ThinkFilter();
  return [...filter.push(text), ...filter.end()]
    .reduce((prose, event) => (event.type === "text" ? prose + event.text : ""), "")
    .trimEnd();
}
