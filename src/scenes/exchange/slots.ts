import { EventEmitter } from "node:events";
import { Refusal } from "../../lib/refusal.ts";

/** The abort reason that leaves an exchange to be run again. Any other reason stops it for good. */
export const SHUTDOWN = new Error("Troupe is shutting down");

export class SceneBusy extends Refusal {
  constructor() {
    super("A reply is being written. Try again when it is done, or use `/reply stop`.");
  }
}

/** The right to do long work on a scene, such as an exchange or a checkpoint. A scene has one. */
export class WorkSlot extends AbortController {
  /** No more replies are coming, so the slot will soon be free and is worth waiting for. */
  windingDown = false;
  release = () => {};
  readonly released = new Promise<void>((resolve) => {
    this.release = resolve;
  });
}

/**
 * Tracks each scene's slot. Its states:
 * - free: `take` may be called.
 * - taken: work is running, and whoever asks for more is refused with `SceneBusy`.
 * - winding down: still taken, but whoever asks for more waits for it.
 * - barred: an interruption keeps it from being taken, whether or not it is taken now.
 */
export class WorkSlots {
  /** `free` is emitted when a scene's slot has been released, or is no longer barred. */
  readonly events = new EventEmitter<{ free: [sceneId: string] }>();
  readonly #closing: AbortSignal;
  readonly #taken = new Map<string, WorkSlot>();
  readonly #bars = new Set<{ sceneId: string }>();

  constructor(closing: AbortSignal) {
    this.#closing = closing;
    closing.addEventListener("abort", () => {
      for (const slot of this.#taken.values()) slot.abort(SHUTDOWN);
    });
  }

  get(sceneId: string): WorkSlot | undefined {
    return this.#taken.get(sceneId);
  }

  isFree(sceneId: string): boolean {
    const barred = [...this.#bars].some((bar) => bar.sceneId === sceneId);
    return !this.#closing.aborted && !this.#taken.has(sceneId) && !barred;
  }

  /** Call it in the same change to the scene as `isFree`, so that nobody else can come between. */
  take(sceneId: string): WorkSlot {
    const slot = new WorkSlot();
    if (this.#closing.aborted) slot.abort(SHUTDOWN);
    this.#taken.set(sceneId, slot);
    return slot;
  }

  release(sceneId: string): void {
    this.#taken.get(sceneId)?.release();
    this.#taken.delete(sceneId);
    this.events.emit("free", sceneId);
  }

  async barWhile(sceneId: string, work: () => Promise<void>): Promise<void> {
    const bar = { sceneId };
    this.#bars.add(bar);
    await work().finally(() => {
      this.#bars.delete(bar);
      this.events.emit("free", sceneId);
    });
  }
}
