import type { OnWait } from "../chat.ts";

/** A request's place at a server. */
export interface Place {
  /**
   * Resolves once all that were sent before it have ended, or one of them has timed out, since
   * then the server is stuck and not busy. Undefined if there were none.
   */
  earlier: Promise<unknown> | undefined;
  leave(timedOut?: boolean): void;
}

/**
 * Troupe's own requests to one server. Where the server says how many it answers at once, the rest
 * wait here, in order and with no time limit running.
 */
export class ServerQueue {
  /** How many requests the server says it answers at once. */
  slots = Infinity;
  #oneAtATime = false;
  readonly #sent = new Set<Promise<void>>();
  readonly #waiting = new Set<{ alone: boolean; admit(): void }>();

  /** How many requests the server has now. */
  get size(): number {
    return this.#sent.size;
  }

  /** For a server that has shown that it cannot hold as many prompts as it has slots. */
  oneAtATime(): void {
    this.#oneAtATime = true;
  }

  /** With `alone`, waits until the server has no other request. Rejects with the signal's reason. */
  enter(
    signal: AbortSignal,
    { onWait, alone = false }: { onWait?: OnWait | undefined; alone?: boolean },
  ): Promise<Place> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const admit = () => {
        signal.removeEventListener("abort", giveUp);
        resolve(this.#place());
      };
      const waiter = { alone, admit };
      const giveUp = () => {
        this.#waiting.delete(waiter);
        reject(signal.reason);
        this.#admitNext();
      };
      signal.addEventListener("abort", giveUp, { once: true });
      this.#waiting.add(waiter);
      this.#admitNext();
      if (this.#waiting.has(waiter)) onWait?.("turn");
    });
  }

  #place(): Place {
    const earlier = this.#sent.size > 0 ? Promise.all(this.#sent).catch(() => {}) : undefined;
    let end = (_timedOut: boolean) => {};
    const ended = new Promise<void>((resolve, reject) => {
      end = (timedOut) => (timedOut ? reject() : resolve());
    });
    ended.catch(() => {});
    this.#sent.add(ended);
    const leave = (timedOut = false) => {
      this.#sent.delete(ended);
      end(timedOut);
      this.#admitNext();
    };
    return { earlier, leave };
  }

  #admitNext(): void {
    for (const waiter of this.#waiting) {
      if (this.#sent.size >= (waiter.alone || this.#oneAtATime ? 1 : this.slots)) return;
      this.#waiting.delete(waiter);
      waiter.admit();
    }
  }
}
