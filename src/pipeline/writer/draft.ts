import type { Ending, Usage, WriteEvent } from "../../models/chat.ts";
import type { Speaker } from "../../story/message.ts";
import { withoutLoop } from "../../story/prose/loops.ts";
import type { Pass } from "../events.ts";
import { cleanReply } from "./clean.ts";
import type { FlawFinder } from "./flaws.ts";
import type { InstructionFinder } from "./instructions.ts";
import type { Voices } from "./labels.ts";

/** One try at a reply while it streams: what the model has written, and what the table sees of it. */
export class Draft {
  raw = "";
  shown = "";
  /** Empty unless the stream was read to its end. */
  ending: { usage?: Usage } & Partial<Ending> = {};
  readonly #speaker: Speaker;
  readonly #who: Voices;
  readonly #flaws: FlawFinder;
  readonly #instructions: InstructionFinder;

  constructor(speaker: Speaker, who: Voices, flaws: FlawFinder, instructions: InstructionFinder) {
    this.#instructions = instructions;
    this.#speaker = speaker;
    this.#who = who;
    this.#flaws = flaws;
  }

  /** Starts afresh. Leaves the stream, which cancels its request, once the rest is of no use. */
  async *read(stream: AsyncIterable<WriteEvent>): Pass<void> {
    this.raw = "";
    this.ending = {};
    yield* this.show("");
    for await (const event of stream) {
      if (event.type === "done") {
        this.ending = event;
        continue;
      }
      this.raw = event.type === "text" ? this.raw + event.text : "";
      if (withoutLoop(this.raw) !== undefined) return;
      const { kept, copied } = this.#instructions.before(this.raw, false);
      if (copied) return;
      const { text, cut } = cleanReply(kept, this.#who, false);
      const heldBack = !this.shown && this.#flaws.doubts(text);
      if (!heldBack) yield* this.show(text);
      if ((cut && text) || this.#flaws.rulesOut(text)) return;
    }
  }

  /** Empty text takes the draft down. */
  async *show(text: string): Pass<void> {
    if (text === this.shown) return;
    this.shown = text;
    yield { type: "draft", speaker: this.#speaker, text };
  }
}
