import type { Logger } from "pino";
import type { Clock } from "./clock.ts";

/**
 * Background work that nobody awaits. Its faults are logged here, and shutting down waits for it.
 * It is open until `close`, and then closing: running tasks finish, and no timer starts one.
 */
export class Tasks {
  readonly #log: Logger;
  readonly #clock: Clock;
  readonly #running = new Set<Promise<void>>();
  readonly #timers = new Set<() => void>();
  readonly #closing = new AbortController();
  /** Aborted when Troupe shuts down. */
  readonly closing = this.#closing.signal;

  constructor(log: Logger, clock: Clock) {
    this.#log = log;
    this.#clock = clock;
  }

  /** `what` completes "Could not …" in the log. The returned promise never rejects. */
  run(what: string, task: () => Promise<unknown>): Promise<void> {
    const running = task()
      .catch((err: unknown) => this.#log.error({ err }, `Could not ${what}`))
      .then(() => void this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  /** Runs a task in `ms`, unless Troupe shuts down first. Returns a function that cancels it. */
  runAfter(ms: number, what: string, task: () => Promise<unknown>): () => void {
    if (this.closing.aborted) return () => {};
    const cancel = this.#clock.after(ms, () => {
      this.#timers.delete(cancel);
      void this.run(what, task);
    });
    this.#timers.add(cancel);
    return () => {
      if (this.#timers.delete(cancel)) cancel();
    };
  }

  close(): void {
    this.#closing.abort();
    for (const cancel of this.#timers) cancel();
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
