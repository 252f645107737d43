import type { Clock } from "../../lib/clock.ts";
import type { Ending, Usage, WriteEvent } from "../../models/chat.ts";
import type { Speaker } from "../../story/message.ts";
import { withoutLoop } from "../../story/prose/loops.ts";
import { cleanReply } from "../cleaning/clean.ts";
import type { SpeakerNames } from "../cleaning/labels.ts";
import type { Pass } from "../events.ts";
import type { FlawFinder } from "./flaws.ts";
import type { InstructionFinder } from "./instructions.ts";

/**
 * How much must be written, or how long must pass, between two looks at a draft. A look reads all of
 * it, so one for every word would take most of a busy host's CPU. Until as many characters are
 * shown, every piece gets a look, so that first words never wait.
 */
const LOOK_EVERY = { characters: 200, ms: 500 };

/** What a draft is checked by. */
export interface DraftChecks {
  who: SpeakerNames;
  flaws: FlawFinder;
  instructions: InstructionFinder;
}

/** One try at a reply while it streams: what the model has written, and what the table sees of it. */
export class StreamedDraft {
  raw = "";
  shown = "";
  /** Empty unless the stream was read to its end. */
  ending: { usage?: Usage } & Partial<Ending> = {};
  readonly #speaker: Speaker;
  readonly #checks: DraftChecks;
  readonly #clock: Clock;
  #lastLook = { raw: "", at: 0 };

  constructor(speaker: Speaker, checks: DraftChecks, clock: Clock) {
    this.#speaker = speaker;
    this.#checks = checks;
    this.#clock = clock;
  }

  /** Starts afresh. Leaves the stream, which cancels its request, once the rest is of no use. */
  async *read(stream: AsyncIterable<WriteEvent>): Pass<void> {
    this.raw = "";
    this.ending = {};
    yield* this.show("");
    try {
      for await (const event of stream) {
        if (event.type === "done") {
          this.ending = event;
          continue;
        }
        this.raw = event.type === "text" ? this.raw + event.text : "";
        if (this.#isDueALook() && (yield* this.#look()) === "enough") return;
      }
    } catch (error) {
      // A stream that breaks off has lost nothing if the reply had already ended.
      if (this.raw === this.#lastLook.raw || (yield* this.#look()) === "more") throw error;
    }
  }

  #isDueALook(): boolean {
    return (
      this.shown.length < LOOK_EVERY.characters ||
      Math.abs(this.raw.length - this.#lastLook.raw.length) >= LOOK_EVERY.characters ||
      this.#clock.now() - this.#lastLook.at >= LOOK_EVERY.ms
    );
  }

  /** Shows what is fit to be seen so far, and says whether more of the stream could be of use. */
  async *#look(): Pass<"enough" | "more"> {
    const { who, flaws, instructions } = this.#checks;
    this.#lastLook = { raw: this.raw, at: this.#clock.now() };
    if (withoutLoop(this.raw) !== undefined) return "enough";
    const { kept, copied } = instructions.before(this.raw, false);
    if (copied) return "enough";
    const { text, cut } = cleanReply(kept, who, false);
    const heldBack = !this.shown && flaws.looksFlawed(text);
    if (!heldBack) yield* this.show(text);
    return (cut && text) || flaws.isSurelyFlawed(text) ? "enough" : "more";
  }

  /** Empty text takes the draft down. */
  async *show(text: string): Pass<void> {
    if (text === this.shown) return;
    this.shown = text;
    yield { type: "draft", speaker: this.#speaker, text };
  }
}
