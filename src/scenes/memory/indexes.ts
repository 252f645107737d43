import pLimit from "p-limit";
import { sleep } from "../../lib/clock.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import { SceneIndex } from "./scene-index.ts";

/**
 * The bytes that indexes may take together. The largest is not counted and stays,
 * since it would take longest to build again. Those in use stay too.
 */
const INDEX_BYTES = 24 * 2 ** 20;

export const INDEX_IDLE_MS = 30 * 60_000;

/** How long an index that is still being built holds searches up, from the first that waits for it. */
export const INDEX_WAIT_MS = 6000;

interface Entry {
  index: SceneIndex;
  /** Resolves when the index is full, or has been dropped. */
  filled: Promise<void>;
  /** When searches stop waiting for that. The first one sets it. */
  waitUntil?: number;
  /** How many searches are using it. */
  users: number;
  dropped: AbortController;
  cancelEviction(): void;
}

/** The process's indexes: built when wanted, bounded in bytes, and dropped when idle. */
export class SceneIndexes {
  readonly #services: CoreServices;
  /** By scene, the one that was wanted longest ago first. */
  readonly #entries = new Map<string, Entry>();
  /** One page is read at a time, so that many indexes at once hold other scenes up no more than one. */
  readonly #inTurn = pLimit(1);

  constructor(services: CoreServices) {
    this.#services = services;
  }

  has(sceneId: string): boolean {
    return this.#entries.has(sceneId);
  }

  /** Starts building a scene's index, or keeps the one that it has for longer. */
  want(sceneId: string): Entry {
    const entry = this.#entries.get(sceneId) ?? this.#build(sceneId);
    this.#entries.delete(sceneId);
    this.#entries.set(sceneId, entry);
    entry.cancelEviction();
    const evict = async () => this.drop(sceneId);
    entry.cancelEviction = this.#services.tasks.runAfter(INDEX_IDLE_MS, "drop an index", evict);
    return entry;
  }

  /** Runs `work` on the index once it is full, or after a short wait on the newest part of it. */
  async use<T>(sceneId: string, signal: AbortSignal, work: (index: SceneIndex) => Promise<T>) {
    const entry = this.want(sceneId);
    entry.users++;
    try {
      await this.#waitFor(entry, signal);
      await entry.index.renew();
      return await work(entry.index);
    } finally {
      entry.users--;
      this.#keepToBound();
    }
  }

  /** Brings a scene's index up to date, if it has one, without waiting for the next search. */
  renew(sceneId: string): void {
    const index = this.#entries.get(sceneId)?.index;
    if (index) void this.#services.tasks.run("renew an index", () => index.renew());
  }

  drop(sceneId: string): void {
    const entry = this.#entries.get(sceneId);
    entry?.dropped.abort();
    entry?.cancelEviction();
    this.#entries.delete(sceneId);
  }

  async #waitFor(entry: Entry, signal: AbortSignal): Promise<void> {
    const { clock } = this.#services;
    entry.waitUntil ??= clock.now() + INDEX_WAIT_MS;
    const left = entry.waitUntil - clock.now();
    if (left <= 0) return;
    const done = new AbortController();
    const timeUp = sleep(clock, left, AbortSignal.any([signal, done.signal])).catch(() => {});
    await Promise.race([entry.filled, timeUp]).finally(() => done.abort());
  }

  #build(sceneId: string): Entry {
    const { store, tasks } = this.#services;
    const dropped = new AbortController();
    const index = new SceneIndex(store, sceneId, dropped.signal);
    const afterPage = () => (tasks.closing.aborted ? dropped.abort() : this.#keepToBound());
    const filled = tasks.run("index a scene", () =>
      index.fill(this.#inTurn, afterPage).catch((error: unknown) => {
        if (dropped.signal.aborted) return;
        // The next search starts afresh.
        this.drop(sceneId);
        throw error;
      }),
    );
    return { index, filled, dropped, users: 0, cancelEviction: () => {} };
  }

  #keepToBound(): void {
    const all = [...this.#entries];
    const [largest] = all.toSorted(([, a], [, b]) => b.index.bytes - a.index.bytes);
    const counted = all.filter((it) => it !== largest);
    const [wantedLast] = all.at(-1) ?? [];
    let bytes = counted.reduce((sum, [, { index }]) => sum + index.bytes, 0);
    for (const [sceneId, { index, users }] of counted) {
      if (bytes <= INDEX_BYTES) return;
      if (users > 0 || sceneId === wantedLast) continue;
      bytes -= index.bytes;
      this.drop(sceneId);
    }
  }
}
