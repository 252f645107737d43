import type { Clock } from "../../lib/clock.ts";
import type { WaitReason } from "../../models/wait-reason.ts";

/** Each reason's status post, and how long the table waits for first words before it is posted. */
export const WAITING_POSTS: Record<WaitReason, { afterMs: number; text: string }> = {
  queued: {
    afterMs: 5000,
    text: "-# The model is answering other scenes first. This one is in line.",
  },
  loading: { afterMs: 5000, text: "-# The model is still loading. The story goes on once it has." },
  busy: { afterMs: 5000, text: "-# The model's server is busy. Troupe will ask it again." },
  slow: { afterMs: 30_000, text: "-# The model is still working on it." },
};

/**
 * One wait for a speaker's first words. It decides when the reason is worth a post. Its states:
 * - hidden: `shown` is undefined, and a timer runs until the latest reason's delay has passed.
 * - shown: `shown` is the reason, and a new reason replaces it at once, so the post stays true.
 * - ended: the timer is cancelled.
 */
export class FirstWordsWait {
  readonly #clock: Clock;
  readonly #since: number;
  readonly #changed: () => void;
  #cancel: (() => void) | undefined;
  shown: WaitReason | undefined;

  /** `changed` is called whenever `shown` changes. */
  constructor(clock: Clock, changed: () => void) {
    this.#clock = clock;
    this.#since = clock.now();
    this.#changed = changed;
    this.explain("slow");
  }

  explain(reason: WaitReason): void {
    this.end();
    const left = this.shown ? 0 : this.#since + WAITING_POSTS[reason].afterMs - this.#clock.now();
    if (left > 0) this.#cancel = this.#clock.after(left, () => this.#show(reason));
    else this.#show(reason);
  }

  end(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #show(reason: WaitReason): void {
    if (reason === this.shown) return;
    this.shown = reason;
    this.#changed();
  }
}
