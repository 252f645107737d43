import { EventEmitter, once } from "node:events";
import { Refusal } from "../lib/refusal.ts";
import type { BackgroundWork } from "./ports.ts";

/** The abort reason that leaves an exchange to be run again. Any other reason stops it for good. */
export const SHUTDOWN = new Error("Troupe is shutting down");

export class SceneBusy extends Refusal {
  constructor(why = "A reply is being written. Try again when it is done, or use `/reply stop`.") {
    super(why);
  }
}

/**
 * What a slot is held for:
 * - replies: an exchange has more to write, so a command is refused.
 * - finishing: its last reply is being saved and posted.
 * - any other: work that the table does not see. Commands wait for this, and for finishing.
 */
export type SlotWork = "replies" | "finishing" | BackgroundWork;

/** The right to do long work on a scene, such as an exchange or a checkpoint. A scene has one. */
export class WorkSlot extends AbortController {
  readonly #changed: () => void;
  work: SlotWork;
  release = () => {};
  readonly released = new Promise<void>((resolve) => {
    this.release = resolve;
  });

  constructor(work: SlotWork, changed: () => void) {
    super();
    this.work = work;
    this.#changed = changed;
  }

  setWork(work: SlotWork): void {
    this.work = work;
    this.#changed();
  }
}

interface WaitingCommand {
  asksForReply: boolean;
  stopped: boolean;
  done: Promise<void>;
}

interface SlotEvents {
  /** A round may now be answered: the slot has been released, or whatever kept it back has ended. */
  free: [sceneId: string];
  /** The background work that a round or a command now waits for, if any. */
  heldUp: [sceneId: string, work: BackgroundWork | undefined];
}

/**
 * Tracks each scene's slot, and who waits for it. Its states:
 * - free: `take` may be called.
 * - taken: work is running. Commands that wait for it go first, in order, and then a due round.
 * - barred: an interruption keeps it from being taken, whether or not it is taken now.
 */
export class WorkSlots {
  readonly events = new EventEmitter<SlotEvents>();
  readonly #closing: AbortSignal;
  readonly #taken = new Map<string, WorkSlot>();
  readonly #bars = new Set<{ sceneId: string }>();
  /** The work that runs beside the slots. */
  readonly #beside = new Set<{ sceneId: string; stop: AbortController }>();
  readonly #commands = new Map<string, WaitingCommand[]>();
  readonly #dueRounds = new Set<string>();
  /** By scene: what `heldUp` last said. */
  readonly #heldUp = new Map<string, BackgroundWork>();

  constructor(closing: AbortSignal) {
    this.#closing = closing;
    closing.addEventListener("abort", () => {
      for (const slot of this.#taken.values()) slot.abort(SHUTDOWN);
      for (const { stop } of this.#beside) stop.abort(SHUTDOWN);
    });
  }

  get(sceneId: string): WorkSlot | undefined {
    return this.#taken.get(sceneId);
  }

  isFree(sceneId: string): boolean {
    return !this.#closing.aborted && !this.#taken.has(sceneId) && !this.#isBarred(sceneId);
  }

  #isBarred(sceneId: string): boolean {
    return [...this.#bars].some((bar) => bar.sceneId === sceneId);
  }

  hasWaitingCommands(sceneId: string): boolean {
    return this.#commands.has(sceneId);
  }

  /** The refusal for a command that finds the slot not free. */
  refusal(sceneId: string): SceneBusy {
    if (this.#closing.aborted) return new SceneBusy("Troupe is restarting. Try again soon.");
    if (this.get(sceneId)?.work === "replies") return new SceneBusy();
    return new SceneBusy(
      "Troupe is busy with another change to this scene. Try again in a moment.",
    );
  }

  /** Call it in the same change to the scene as `isFree`, so that nobody else can come between. */
  take(sceneId: string, work: SlotWork): WorkSlot {
    const slot = new WorkSlot(work, () => this.#review(sceneId));
    if (this.#closing.aborted) slot.abort(SHUTDOWN);
    this.#taken.set(sceneId, slot);
    this.#review(sceneId);
    return slot;
  }

  release(sceneId: string): void {
    this.#taken.get(sceneId)?.release();
    this.#taken.delete(sceneId);
    this.#review(sceneId);
    this.events.emit("free", sceneId);
  }

  /** Says whether the scene has a round that is due, and would be answered if the slot were free. */
  setRoundWaiting(sceneId: string, waiting: boolean): void {
    if (waiting) this.#dueRounds.add(sceneId);
    else this.#dueRounds.delete(sceneId);
    this.#review(sceneId);
  }

  /** Refuses a command that could only wait to find a reply being written. */
  assertWorthWaiting(sceneId: string): void {
    if (this.get(sceneId)?.work === "replies") throw new SceneBusy();
    if (this.#commands.get(sceneId)?.some((it) => it.asksForReply && !it.stopped)) {
      throw new SceneBusy(
        "Someone has already asked for a reply, which is next. Try again when it is done, or use `/reply stop`.",
      );
    }
  }

  /** Runs a command once the slot's work and earlier commands are done. No round comes between. */
  async runWhenFree<T>(
    sceneId: string,
    asksForReply: boolean,
    command: () => Promise<T>,
  ): Promise<T> {
    this.assertWorthWaiting(sceneId);
    const ahead = this.#commands.get(sceneId) ?? [];
    let leave = () => {};
    const done = new Promise<void>((resolve) => {
      leave = resolve;
    });
    const waiting = { asksForReply, stopped: false, done };
    this.#commands.set(sceneId, [...ahead, waiting]);
    this.#review(sceneId);
    try {
      await ahead.at(-1)?.done;
      const slot = this.get(sceneId);
      if (slot?.work !== "replies") await slot?.released;
      if (waiting.stopped) throw new Refusal("That was stopped before it began.");
      return await command();
    } finally {
      const behind = this.#commands.get(sceneId)?.filter((it) => it !== waiting) ?? [];
      if (behind.length > 0) this.#commands.set(sceneId, behind);
      else this.#commands.delete(sceneId);
      leave();
      this.#review(sceneId);
      if (behind.length === 0) this.events.emit("free", sceneId);
    }
  }

  /** Calls off the waiting command that asks for a reply. False if there is none. */
  stopWaitingReply(sceneId: string): boolean {
    const asking = this.#commands.get(sceneId)?.find((it) => it.asksForReply && !it.stopped);
    if (asking) asking.stopped = true;
    return asking !== undefined;
  }

  /** Runs work that takes no slot, once the scene is not barred. An interruption or shutdown aborts it. */
  async runUntilInterrupted<T>(sceneId: string, work: (signal: AbortSignal) => Promise<T>) {
    while (this.#isBarred(sceneId)) await once(this.events, "free");
    const running = { sceneId, stop: new AbortController() };
    if (this.#closing.aborted) running.stop.abort(SHUTDOWN);
    this.#beside.add(running);
    return work(running.stop.signal).finally(() => this.#beside.delete(running));
  }

  async barWhile(sceneId: string, work: () => Promise<void>): Promise<void> {
    const bar = { sceneId };
    this.#bars.add(bar);
    for (const it of this.#beside) if (it.sceneId === sceneId) it.stop.abort();
    await work().finally(() => {
      this.#bars.delete(bar);
      this.events.emit("free", sceneId);
    });
  }

  /** If anybody waits for the slot, its work is reported as holding them up. */
  #review(sceneId: string): void {
    const isWanted = this.#dueRounds.has(sceneId) || this.#commands.has(sceneId);
    const slot = isWanted ? this.get(sceneId) : undefined;
    const work = slot?.work;
    const heldUp = work === "replies" || work === "finishing" ? undefined : work;
    if (heldUp === this.#heldUp.get(sceneId)) return;
    if (heldUp) this.#heldUp.set(sceneId, heldUp);
    else this.#heldUp.delete(sceneId);
    this.events.emit("heldUp", sceneId, heldUp);
  }
}
