import type { OnWait } from "../../models/model.ts";

/** Lets only so many calls run at once. Those that wait are let in by server, round-robin. */
export class FairSemaphore {
  #free: number;
  /** By server, in the order that they will be served. */
  readonly #waiting = new Map<string, Set<() => void>>();

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  /** Resolves with what ends the turn, to be called once. Rejects with the signal's reason. */
  take(serverId: string, signal: AbortSignal, onWait?: OnWait): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const line = this.#waiting.get(serverId) ?? new Set();
      const enter = () => {
        signal.removeEventListener("abort", giveUp);
        resolve(() => {
          this.#free++;
          this.#letIn();
        });
      };
      const giveUp = () => {
        line.delete(enter);
        if (line.size === 0) this.#waiting.delete(serverId);
        reject(signal.reason);
      };
      signal.addEventListener("abort", giveUp, { once: true });
      this.#waiting.set(serverId, line.add(enter));
      this.#letIn();
      if (line.has(enter)) onWait?.("queued");
    });
  }

  #letIn(): void {
    const [next] = this.#waiting;
    if (!next || this.#free === 0) return;
    const [serverId, line] = next;
    const [enter] = line;
    if (!enter) return;
    line.delete(enter);
    this.#waiting.delete(serverId);
    if (line.size > 0) this.#waiting.set(serverId, line);
    this.#free--;
    enter();
  }
}
