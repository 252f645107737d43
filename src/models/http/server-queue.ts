import { EventEmitter, once } from "node:events";
import type { WaitReason } from "../wait-reason.ts";

/** The reason with which `whileIdle` is aborted. */
export const SERVER_IN_USE = new Error("The model's server is wanted for a real call");

/** Held by a request from when it may be sent until it ends. */
interface QueueSlot {
  /**
   * Resolves once the requests sent before this one have ended, or one has timed out (the server is
   * then stuck, not busy). Undefined if there were none.
   */
  earlier: Promise<unknown> | undefined;
  leave(timedOut?: boolean): void;
}

/**
 * Keeps Troupe's requests to one server within its slots. A request is:
 * - waiting: in `#waiting`, in order, with no time limit running, until admitted or aborted;
 * - sent: in `#sent`, holding a slot;
 * - ended: it has called `leave`.
 * The queue admits `slots` requests at once until `oneAtATime` is set, and one from then on.
 */
export class ServerQueue {
  /** How many requests the server says it answers at once. */
  slots = Infinity;
  /** Whether it answers, or caches, only one prompt at a time. Scenes then take turns. */
  hasOneSlot = false;
  /** For a server whose slots share a context too small for several prompts. */
  oneAtATime = false;
  readonly #sent = new Set<Promise<void>>();
  readonly #waiting = new Set<{ alone: boolean; admit(): void }>();
  /** The requests, and the pieces of work between two requests, that keep the server from being idle. */
  readonly #uses = new Set<object>();
  readonly #events = new EventEmitter<{ idle: [] }>();
  #idle = new AbortController();

  get size(): number {
    return this.#sent.size;
  }

  /** Aborted as soon as the server is in use, or already if it is now. Warming goes by it. */
  get whileIdle(): AbortSignal {
    return this.#idle.signal;
  }

  async untilIdle(signal: AbortSignal): Promise<void> {
    if (this.#uses.size > 0) await once(this.#events, "idle", { signal });
  }

  /** Counts the server as in use, until the function that this returns is called. */
  use(): () => void {
    const use = {};
    this.#uses.add(use);
    this.#idle.abort(SERVER_IN_USE);
    return () => {
      if (!this.#uses.delete(use) || this.#uses.size > 0) return;
      this.#idle = new AbortController();
      this.#events.emit("idle");
    };
  }

  /** With `alone`, waits until the server has no other request. Rejects with the signal's reason. */
  enter(
    signal: AbortSignal,
    { onWait, alone = false }: { onWait?: (reason: WaitReason) => void; alone?: boolean },
  ): Promise<QueueSlot> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const endUse = this.use();
      const admit = () => {
        signal.removeEventListener("abort", giveUp);
        resolve(this.#takeSlot(endUse));
      };
      const waiter = { alone, admit };
      const giveUp = () => {
        this.#waiting.delete(waiter);
        endUse();
        reject(signal.reason);
        this.#admitNext();
      };
      signal.addEventListener("abort", giveUp, { once: true });
      this.#waiting.add(waiter);
      this.#admitNext();
      if (this.#waiting.has(waiter)) onWait?.("queued");
    });
  }

  #takeSlot(endUse: () => void): QueueSlot {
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
      endUse();
      this.#admitNext();
    };
    return { earlier, leave };
  }

  #admitNext(): void {
    for (const waiter of this.#waiting) {
      if (this.#sent.size >= (waiter.alone || this.oneAtATime ? 1 : this.slots)) return;
      this.#waiting.delete(waiter);
      waiter.admit();
    }
  }
}
