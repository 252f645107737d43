import type { OnWait } from "../../models/model.ts";

/**
 * Lets only so many calls run at once. A call is waiting, until it is admitted or aborted, and then
 * running, until it frees its slot. Servers are admitted round-robin, so that none starves others.
 */
export class FairSemaphore {
  #free: number;
  /** The waiting calls by server, with the server to be admitted next first. */
  readonly #waiting = new Map<string, Set<() => void>>();

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  /** Resolves with a function to call once, which frees the slot. Rejects on an abort. */
  take(serverId: string, signal: AbortSignal, onWait?: OnWait): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const calls = this.#waiting.get(serverId) ?? new Set();
      const admit = () => {
        signal.removeEventListener("abort", giveUp);
        resolve(() => {
          this.#free++;
          this.#admitNext();
        });
      };
      const giveUp = () => {
        calls.delete(admit);
        if (calls.size === 0) this.#waiting.delete(serverId);
        reject(signal.reason);
      };
      signal.addEventListener("abort", giveUp, { once: true });
      this.#waiting.set(serverId, calls.add(admit));
      this.#admitNext();
      if (calls.has(admit)) onWait?.("queued");
    });
  }

  #admitNext(): void {
    const [next] = this.#waiting;
    if (!next || this.#free === 0) return;
    const [serverId, calls] = next;
    const [admit] = calls;
    if (!admit) return;
    calls.delete(admit);
    this.#waiting.delete(serverId);
    if (calls.size > 0) this.#waiting.set(serverId, calls);
    this.#free--;
    admit();
  }
}
