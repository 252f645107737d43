import type { Clock } from "../../lib/clock.ts";
import type { Draft } from "../../scenes/ports.ts";
import type { FirstWordsWait } from "./waiting.ts";

/** `editing` is not among these, since it outlasts the draft's edits. */
const SHORT_TIMERS = ["expecting", "waiting", "pause"] as const;
type Timer = (typeof SHORT_TIMERS)[number] | "editing";

/**
 * What is going on in one scene's channel. Its states:
 * - idle: it has no entry.
 * - expecting: a round has just closed, and nothing is shown until words come or the timer ends.
 * - waiting: the typing indicator shows, until `wait` puts up a post that takes its place.
 * - drafting: `draft` is shown in place of the saved scene, and `pause` spaces out its edits.
 * - editing: the same, and once the `editing` timer ends, the draft says that the Editor has it.
 * - retrying: a sync has failed, and `pause` is the wait for the next try.
 */
export class Activity {
  /** Replies are posted one at a time, in order. This resolves when the last is done. */
  queue = Promise.resolve();
  /** A sync that has not started yet. It will see every change so far, so one is enough. */
  queuedSync: Promise<void> | undefined;
  draft: Draft | undefined;
  isEditingShown = false;
  wait: FirstWordsWait | undefined;
  /** Gives up a typing request that is still unanswered. */
  stopTyping: (() => void) | undefined;
  readonly #clock: Clock;
  /** The running timers, each with the function that cancels it. */
  readonly #timers = new Map<Timer, () => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get isIdle(): boolean {
    return !this.draft && !SHORT_TIMERS.some((timer) => this.isRunning(timer));
  }

  isRunning(timer: Timer): boolean {
    return this.#timers.has(timer);
  }

  startTimer(timer: Timer, ms: number, then: () => void): void {
    this.#cancel(timer);
    const cancel = this.#clock.after(ms, () => {
      this.#timers.delete(timer);
      then();
    });
    this.#timers.set(timer, cancel);
  }

  endWait(): void {
    this.wait?.end();
    this.wait = undefined;
  }

  cancelTimers(): void {
    this.endWait();
    this.stopTyping?.();
    for (const timer of SHORT_TIMERS) this.#cancel(timer);
  }

  dropDraft(): void {
    this.draft = undefined;
    this.isEditingShown = false;
    this.#cancel("editing");
    this.cancelTimers();
  }

  #cancel(timer: Timer): void {
    this.#timers.get(timer)?.();
    this.#timers.delete(timer);
  }
}
