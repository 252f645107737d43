import type { Logger } from "pino";

/** Work that nobody awaits. Its faults are logged here, and shutting down waits for it. */
export class Tasks {
  readonly #log: Logger;
  readonly #running = new Set<Promise<void>>();

  constructor(log: Logger) {
    this.#log = log;
  }

  /** The returned promise never rejects. */
  run(what: string, task: () => Promise<unknown>): Promise<void> {
    const running = task()
      .catch((err: unknown) => this.#log.error({ err }, `Could not ${what}`))
      .then(() => void this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
