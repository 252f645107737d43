import type { LimitFunction } from "p-limit";
import { pacer } from "../../lib/slices.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import type { KnownWords } from "../../story/memory/terms.ts";
import { VectorIndex } from "../../story/memory/vector-index.ts";
import { WordIndex } from "../../story/memory/word-index.ts";
import { ROOT } from "../../story/message.ts";

/** How many messages are read in one query. */
const PAGE = 100;

/** Filling takes seconds, and each of the dozens of steps of another scene's reply waits for one slice. */
const SLICE_MS = 1;

/** The most words whose stems are remembered while indexes are filled. */
const KNOWN_WORDS = 60_000;

/** One scene's index, which follows the store until `until` aborts. */
export class SceneIndex {
  readonly words = new WordIndex();
  readonly vectors = new VectorIndex();
  readonly sceneId: string;
  readonly until: AbortSignal;
  readonly #store: Store;
  /** The ids of the messages that have been saved since they were last read. */
  readonly #saved: Set<string>;
  #renewing: Promise<unknown> = Promise.resolve();

  constructor(store: Store, sceneId: string, until: AbortSignal) {
    this.#store = store;
    this.sceneId = sceneId;
    this.until = until;
    this.#saved = store.messages.watch(sceneId, until);
  }

  get bytes(): number {
    return this.words.bytes + this.vectors.bytes;
  }

  /** Reads every message, the newest page first. Each page waits for `inTurn`, and is followed by `onGrown`. */
  async fill(inTurn: LimitFunction, onGrown: () => void, known: KnownWords): Promise<void> {
    const { lastMessage } = await this.#store.scenes.require(this.sceneId);
    for (let last = lastMessage; last >= ROOT && !this.until.aborted; last -= PAGE) {
      if (known.size > KNOWN_WORDS) known.clear();
      await inTurn(() => this.#readPage(last, known));
      onGrown();
    }
  }

  async #readPage(last: number, known: KnownWords): Promise<void> {
    const length = Math.min(PAGE, last + 1);
    // A page goes in oldest first, as a search reads it. That halves the time that reading takes.
    const keys = Array.from({ length }, (_, at) => [this.sceneId, last - length + 1 + at]);
    const messages = this.#store.messages.uncached();
    const vectors = this.#store.vectors.uncached();
    await Promise.all([messages.preload(keys), vectors.preload(keys)]);
    const pace = pacer(SLICE_MS);
    for (const key of keys) {
      const message = await messages.get(key).catch(unlessUnreadable);
      const stored = await vectors.get(key).catch(unlessUnreadable);
      // One that `renew` has put in meanwhile is newer than this page.
      const isRenewed = message && this.words.has(message.id);
      if (message && !isRenewed) this.words.put(message, known);
      const today = stored && isRenewed ? await this.#store.messages.get(key) : message;
      if (today && stored) this.vectors.put(today, stored);
      await pace();
    }
  }

  /** Reads again the messages that have been saved. Call it before each use. */
  renew(): Promise<void> {
    const renewed = this.#renewing.then(async () => {
      const pace = pacer();
      for (const id of [...this.#saved]) {
        this.#saved.delete(id);
        const message = await this.#store.messages.get([this.sceneId, id]).catch(unlessUnreadable);
        if (message) this.words.put(message);
        if (message) this.vectors.renew(message);
        await pace();
      }
    });
    this.#renewing = renewed.catch(() => {});
    return renewed;
  }
}
