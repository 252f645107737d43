import type { Clock } from "../../lib/clock.ts";
import type { WaitReason } from "../../models/wait-reason.ts";
import type { BackgroundWork, ExchangeWork } from "../../scenes/ports.ts";
import { literal } from "../markdown.ts";

/** Work that ends sooner than this gets no sign, which would only flash. */
export const SIGN_AFTER_MS = 1000;

/** A waiting post. It is `heldUp` if what it waits for comes before the next exchange. */
export interface WaitSign {
  text: string;
  heldUp?: boolean;
}

// No sign names a fragment, or tells the Judge's work from the Director's, since it may be the
// owner's secret that a decision is being made at all.

export const BACKGROUND_SIGNS: Record<BackgroundWork, string> = {
  state: "-# Troupe is first noting what the last reply changed.",
  records: "-# Troupe is first copying or clearing this scene's records.",
};

/** The last line of a streamed draft, while the Editor has it. */
export const EDITING_LINE = "-# The Editor is going over this reply.";

function textOf(work: ExchangeWork): string {
  switch (work.kind) {
    // It promises no reply, since the Director may yet choose silence.
    case "thinking":
      return "-# The cast is thinking.";
    case "writing":
      return `-# ${literal(work.name)} is writing.`;
    case "editing":
      return `-# The Editor is going over ${literal(work.name)}'s reply.`;
    case "summary":
      return "-# Troupe is first summarising the story so far.";
    default:
      return BACKGROUND_SIGNS[work.kind];
  }
}

/** What the table is told of each reason, and how long it has waited by then. */
const REASONS: Record<WaitReason, { afterMs: number; text: string }> = {
  queued: {
    afterMs: 5000,
    text: "-# The model is answering other scenes first. This one is in line.",
  },
  loading: { afterMs: 5000, text: "-# The model is still loading. The story goes on once it has." },
  busy: { afterMs: 5000, text: "-# The model's server is busy. Troupe will ask it again." },
  slow: { afterMs: 30_000, text: "-# The model is still working on it." },
};

/**
 * One wait for a speaker's first words. It decides what the waiting post says. Its states:
 * - hidden: `text` is undefined, since the words may come at once.
 * - begun: `text` says what is being done, and a timer runs until the latest reason's delay has passed.
 * - explained: `text` is the reason, and a new reason replaces it at once, so the post stays true.
 * - ended: the timers are cancelled.
 */
export class FirstWordsWait {
  readonly #clock: Clock;
  readonly #since: number;
  readonly #changed: () => void;
  #cancel: (() => void) | undefined;
  readonly #cancelBegun: () => void;
  #work: ExchangeWork = { kind: "thinking" };
  #begun = false;
  #reason: WaitReason | undefined;
  text: string | undefined;

  /** `changed` is called whenever `text` changes. */
  constructor(clock: Clock, changed: () => void) {
    this.#clock = clock;
    this.#since = clock.now();
    this.#changed = changed;
    this.#cancelBegun = clock.after(SIGN_AFTER_MS, () => {
      this.#begun = true;
      this.#update();
    });
    this.explain("slow");
  }

  get isExplained(): boolean {
    return this.#reason !== undefined;
  }

  turnTo(work: ExchangeWork): void {
    this.#work = work;
    // Words have come, so whatever held them up is over.
    if (work.kind === "writing") this.explain("slow");
    this.#update();
  }

  explain(reason: WaitReason): void {
    this.#cancel?.();
    const show = () => {
      this.#reason = reason;
      this.#update();
    };
    const left = this.#reason ? 0 : this.#since + REASONS[reason].afterMs - this.#clock.now();
    if (left > 0) this.#cancel = this.#clock.after(left, show);
    else show();
  }

  end(): void {
    this.#cancel?.();
    this.#cancelBegun();
  }

  #update(): void {
    // That the model is slow says less than a sign that names its work.
    const reason = this.#reason === "slow" && this.#work.kind !== "thinking" ? null : this.#reason;
    const text = reason ? REASONS[reason].text : textOf(this.#work);
    if (!this.#begun || text === this.text) return;
    this.text = text;
    this.#changed();
  }
}
