import type { WriteEvent } from "./chat.ts";

type ProseEvent = Exclude<WriteEvent, { type: "done" }>;

const OPENERS = ["<think>", "<thinking>", "[think]"];
const CLOSERS = ["</think>", "</thinking>", "[/think]"];
/** How a tool call looks when the server, told to allow none, passes it on as text. */
const CALLS = ["<tool_call>", "[tool_calls]"];

/** Takes inline reasoning out of streamed text, wherever the stream happens to be cut. */
export class ThinkFilter {
  /** Whether the model began a tool call in its text. Nothing after that is passed on. */
  calledTool = false;
  /** Whether reasoning has ended that no tag had opened. */
  openerWasMissing = false;
  hasThought = false;
  readonly #tags: string[];
  readonly #anyTag: RegExp;
  #held = "";
  #thinking = false;
  #hasShown = false;

  constructor({ stopAtCalls = false } = {}) {
    this.#tags = [...OPENERS, ...CLOSERS, ...(stopAtCalls ? CALLS : [])];
    this.#anyTag = new RegExp(this.#tags.join("|").replace(/[[\]]/g, "\\$&"), "i");
  }

  *push(text: string): Generator<ProseEvent> {
    let rest = this.#held + text;
    this.#held = "";
    while (!this.calledTool) {
      const match = this.#anyTag.exec(rest);
      if (!match) {
        const cut = this.#startOfPartialTag(rest);
        this.#held = rest.slice(cut);
        return yield* this.#show(rest.slice(0, cut));
      }
      const tag = match[0].toLowerCase();
      const closes = CLOSERS.includes(tag);
      // Some templates put the opener in the prompt, so all that came before was reasoning.
      if (closes && !this.#thinking && !this.hasThought) {
        this.openerWasMissing = true;
        if (this.#hasShown) yield { type: "discard" };
        this.#hasShown = false;
      } else {
        yield* this.#show(rest.slice(0, match.index));
      }
      if (CALLS.includes(tag)) this.calledTool = !this.#thinking;
      else this.#thinking = !closes;
      this.hasThought ||= closes;
      rest = rest.slice(match.index + tag.length);
    }
  }

  /** A lone bracket at the end is prose. Anything longer is a tag that was cut off. */
  *end(): Generator<ProseEvent> {
    if (this.#held.length === 1) yield* this.#show(this.#held);
  }

  *#show(text: string): Generator<ProseEvent> {
    const shown = this.#hasShown ? text : text.trimStart();
    if (this.#thinking || shown === "") return;
    this.#hasShown = true;
    yield { type: "text", text: shown };
  }

  #startOfPartialTag(text: string): number {
    const start = Math.max(text.lastIndexOf("<"), text.lastIndexOf("["));
    const ending = text.slice(start).toLowerCase();
    return start !== -1 && this.#tags.some((tag) => tag.startsWith(ending)) ? start : text.length;
  }
}

export function withoutReasoning(text: string): string {
  const filter = new ThinkFilter();
  return [...filter.push(text), ...filter.end()]
    .reduce((prose, event) => (event.type === "text" ? prose + event.text : ""), "")
    .trimEnd();
}
