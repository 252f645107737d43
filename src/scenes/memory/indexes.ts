import pLimit from "p-limit";
import { sleep } from "../../lib/clock.ts";
import { groupBy } from "../../lib/groups.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import type { KnownWords } from "../../story/memory/terms.ts";
import { SceneIndex } from "./scene-index.ts";

/**
 * The bytes that indexes may take together. Those of the largest story, which is a scene or a campaign,
 * are not counted and stay, since they would take longest to build again. Those in use stay too.
 */
const INDEX_BYTES = 24 * 2 ** 20;

/** What the vectors of a campaign's scenes may take together: twice as much as one scene's. */
const CAMPAIGN_VECTOR_BYTES = 48 * 2 ** 20;

export const INDEX_IDLE_MS = 30 * 60_000;

/** How long an index that is still being built holds searches up, from the first that waits for it. */
export const INDEX_WAIT_MS = 6000;

interface Entry {
  sceneId: string;
  index: SceneIndex;
  /** The same for the indexes that were last wanted together, which stay or go together. */
  story: string;
  /** Resolves when the index is full, or has been dropped. */
  filled: Promise<void>;
  /** When searches stop waiting for that. The first one sets it. */
  waitUntil?: number;
  /** How many searches are using it. */
  users: number;
  dropped: AbortController;
  cancelEviction(): void;
}

const bytesOf = (entries: readonly Entry[]) => entries.reduce((sum, it) => sum + it.index.bytes, 0);

/** The scene that has the most vectors gives up its oldest. */
function limitVectors(story: readonly Entry[]): void {
  const all = story.map(({ index }) => index.vectors);
  while (all.reduce((sum, { bytes }) => sum + bytes, 0) > CAMPAIGN_VECTOR_BYTES)
    all.reduce((most, it) => (it.bytes > most.bytes ? it : most)).dropOldest();
}

/** The process's indexes: built when wanted, bounded in bytes, and dropped when idle. */
export class SceneIndexes {
  readonly #services: CoreServices;
  /** By scene, the one that was wanted longest ago first. */
  readonly #entries = new Map<string, Entry>();
  /** One page is read at a time, so that many indexes at once hold other scenes up no more than one. */
  readonly #inTurn = pLimit(1);
  /** Shared by the indexes that are being filled, since a campaign's scenes have much the same words. */
  readonly #known: KnownWords = new Map();
  #filling = 0;

  constructor(services: CoreServices) {
    this.#services = services;
  }

  has(sceneId: string): boolean {
    return this.#entries.has(sceneId);
  }

  /** Starts building the indexes of scenes that are searched together, or keeps them for longer. */
  want(...sceneIds: string[]): Entry[] {
    const [story = ""] = sceneIds.toSorted();
    return sceneIds.map((sceneId) => this.#want(sceneId, story));
  }

  #want(sceneId: string, story: string): Entry {
    const entry = this.#entries.get(sceneId) ?? this.#build(sceneId);
    entry.story = story;
    this.#entries.delete(sceneId);
    this.#entries.set(sceneId, entry);
    entry.cancelEviction();
    const evict = async () => this.drop(sceneId);
    entry.cancelEviction = this.#services.tasks.runAfter(INDEX_IDLE_MS, "drop an index", evict);
    return entry;
  }

  /** Runs `work` on the indexes once they are full, or after one short wait on their newest parts. */
  async use<T>(
    sceneIds: readonly string[],
    signal: AbortSignal,
    work: (indexes: SceneIndex[]) => Promise<T>,
  ) {
    const entries = this.want(...sceneIds);
    for (const entry of entries) entry.users++;
    try {
      await this.#waitFor(entries, signal);
      for (const { index } of entries) await index.renew();
      return await work(entries.map(({ index }) => index));
    } finally {
      for (const entry of entries) entry.users--;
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

  async #waitFor(entries: readonly Entry[], signal: AbortSignal): Promise<void> {
    const { clock } = this.#services;
    const now = clock.now();
    for (const entry of entries) entry.waitUntil ??= now + INDEX_WAIT_MS;
    const awaited = entries.filter(({ waitUntil = now }) => waitUntil > now);
    if (awaited.length === 0) return;
    const left = Math.max(...awaited.map(({ waitUntil = now }) => waitUntil)) - now;
    const filled = Promise.all(awaited.map((entry) => entry.filled));
    const done = new AbortController();
    const timeUp = sleep(clock, left, AbortSignal.any([signal, done.signal])).catch(() => {});
    await Promise.race([filled, timeUp]).finally(() => done.abort());
  }

  #build(sceneId: string): Entry {
    const { store, tasks } = this.#services;
    const dropped = new AbortController();
    const index = new SceneIndex(store, sceneId, dropped.signal);
    const afterPage = () => (tasks.closing.aborted ? dropped.abort() : this.#keepToBound());
    const filled = tasks.run("index a scene", async () => {
      this.#filling++;
      try {
        await index.fill(this.#inTurn, afterPage, this.#known);
      } catch (error) {
        if (dropped.signal.aborted) return;
        // The next search starts afresh.
        this.drop(sceneId);
        throw error;
      } finally {
        // They are people's words, so they are kept no longer than they are of use.
        if (--this.#filling === 0 || dropped.signal.aborted) this.#known.clear();
      }
    });
    return { sceneId, story: sceneId, index, filled, dropped, users: 0, cancelEviction: () => {} };
  }

  #keepToBound(): void {
    const all = [...this.#entries.values()];
    const stories = [...groupBy(all, ({ story }) => story).values()];
    for (const story of stories) limitVectors(story);
    const [largest] = stories.toSorted((a, b) => bytesOf(b) - bytesOf(a));
    const counted = stories.filter((it) => it !== largest);
    let bytes = bytesOf(counted.flat());
    for (const story of counted) {
      if (bytes <= INDEX_BYTES) return;
      if (story.some((entry) => entry.users > 0 || entry === all.at(-1))) continue;
      bytes -= bytesOf(story);
      for (const { sceneId } of story) this.drop(sceneId);
    }
  }
}
