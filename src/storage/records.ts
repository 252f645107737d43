import type Keyv from "keyv";
import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { migrateRecord } from "./migrations.ts";
import { namesUnder } from "./upkeep.ts";
import { Writes } from "./writes.ts";

/** Roughly how many characters of parsed records stay in memory. */
const CACHE_SIZE = 16_000_000;

export class UnreadableRecord extends Error {
  override readonly name = "UnreadableRecord";

  constructor(key: string) {
    super(`The record ${key} is damaged or comes from a newer Troupe.`);
  }
}

export function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof UnreadableRecord)) throw error;
}

type Key = string | readonly (string | number)[];

/** The most records that wait for one commit. More are saved ahead of it. */
const BATCH_LIMIT = 200;

/** By name: records that can be read already, and are saved together or not at all. */
export type Batch = Map<string, unknown>;

/** Records of one kind. What they return is shared with the cache: copy it, never change it. */
export interface Collection<T> {
  get(key: Key): Promise<T | undefined>;
  /** For a record that another one points to, whose absence is damage. */
  require(key: Key): Promise<T>;
  /** Reads many in one trip, so that `get` finds them in memory. */
  preload(keys: readonly Key[]): Promise<void>;
  isLoaded(key: Key): boolean;
  /** The record, if it is in memory. */
  peek(key: Key): T | undefined;
  /** With a batch, it resolves at once, and the record is saved when that is. */
  set(key: Key, value: T, batch?: Batch): Promise<void>;
  /** Saves a batch with this record, which nobody reads until they are all on disk. */
  commit(key: Key, value: T, batch: Batch): Promise<void>;
  delete(key: Key): Promise<void>;
  /** Keys that start with `under`, of records whose JSON has any of `holding`. Too slow for play. */
  keys(filter?: { under?: string; holding?: readonly string[] }): Promise<string[]>;
}

/** Versioned, checked and cached records. One process owns a server, so the cache stays true. */
export class Records {
  readonly #keyv: Keyv;
  readonly #cache = new LRUCache<string, { value: unknown }>({
    maxSize: CACHE_SIZE,
    sizeCalculation: (entry, key) => 100 + key.length + JSON.stringify(entry).length,
  });

  readonly #writes: Writes;
  /** What open batches hold. */
  readonly #unsaved = new Map<string, { value: unknown }>();

  constructor(keyv: Keyv) {
    this.#keyv = keyv;
    this.#writes = new Writes(keyv);
  }

  /** Saves what `work` puts in the batch in one statement, unless it throws. */
  async together<T>(work: (batch: Batch) => Promise<T>): Promise<T> {
    const batch: Batch = new Map();
    try {
      const result = await work(batch);
      await this.#save(batch);
      return result;
    } finally {
      for (const name of batch.keys()) this.#unsaved.delete(name);
    }
  }

  async #save(batch: Batch): Promise<void> {
    if (batch.size === 0) return;
    await this.#writes.save(batch);
    for (const [name, value] of batch) {
      this.#cache.set(name, { value });
      this.#unsaved.delete(name);
    }
    batch.clear();
  }

  collection<T>(kind: string, schema: z.ZodType<T>): Collection<T> {
    const keyv = this.#keyv;
    const cache = this.#cache;
    const unsaved = this.#unsaved;
    const named = (key: Key) => `${kind}/${typeof key === "string" ? key : key.join("/")}`;
    const loaded = (name: string) => unsaved.get(name) ?? cache.get(name);

    const parse = (stored: unknown) => {
      if (stored === undefined) return { value: undefined };
      const record = schema.safeParse(migrateRecord(kind, stored));
      return record.success ? { value: record.data } : undefined;
    };
    // A write that finished while the read was under way is newer than what was read.
    const remember = (name: string, entry: { value: unknown }) => {
      if (!cache.has(name)) cache.set(name, entry);
      return cache.get(name) ?? entry;
    };
    const get = async (key: Key) => {
      const name = named(key);
      const known = loaded(name);
      if (known) return known.value as T | undefined;
      const entry = parse(await keyv.get(name));
      if (!entry) throw new UnreadableRecord(name);
      return remember(name, entry).value as T | undefined;
    };

    return {
      get,
      async require(key) {
        const value = await get(key);
        if (value === undefined) throw new UnreadableRecord(named(key));
        return value;
      },
      async preload(keys) {
        const names = keys.map(named).filter((name) => !cache.has(name));
        if (names.length === 0) return;
        const stored = await keyv.getMany(names);
        for (const [index, name] of names.entries()) {
          const entry = parse(stored[index]);
          if (entry) remember(name, entry);
        }
      },
      async keys({ under, holding } = {}) {
        const names = await namesUnder(keyv, under ? named(under) : kind, holding);
        return under ? names.map((name) => `${under}/${name}`) : names;
      },
      peek: (key) => loaded(named(key))?.value as T | undefined,
      isLoaded: (key) => loaded(named(key)) !== undefined,
      set: async (key, value, batch) => {
        const name = named(key);
        if (!batch) return this.#save(new Map([[name, value]]));
        if (batch.size >= BATCH_LIMIT) await this.#save(batch);
        batch.set(name, value);
        unsaved.set(name, { value });
      },
      commit: (key, value, batch) => this.#save(batch.set(named(key), value)),
      delete: async (key) => {
        await this.#writes.done();
        await keyv.delete(named(key));
        cache.set(named(key), { value: undefined });
      },
    };
  }
}
