import type Keyv from "keyv";
import type { z } from "zod";
import { batchesOf } from "../lib/batches.ts";
import { GroupCommit } from "./group-commit.ts";
import { migrateRecord } from "./migrations.ts";
import { type CachedRecord, RecordCache } from "./record-cache.ts";
import { ownersUnder, recordNamesUnder } from "./upkeep.ts";

/** The most records that one statement deletes. */
const DELETE_BATCH = 500;

/** A statement is copied several times on its way, so one in bulk takes about this many characters. */
const BULK_CHARACTERS = 1_000_000;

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

/** All the records of one kind. What it returns is shared with the cache: copy it, never change it. */
export interface Collection<T> {
  kind: string;
  get(key: Key): Promise<T | undefined>;
  /** For a record that another one points to, so that its absence is damage. */
  require(key: Key): Promise<T>;
  /** Reads many in one query, so that `get` finds them in memory. */
  preload(keys: readonly Key[]): Promise<void>;
  isLoaded(key: Key): boolean;
  /** Keys that start with `under`, of records whose JSON has any of `holding`. Too slow for play. */
  keys(filter?: { under?: string; holding?: readonly string[] }): Promise<string[]>;
  /** The ids that its keys start with, each once. Too slow for play. */
  owners(): Promise<string[]>;
  set(key: Key, value: T): Promise<void>;
  /** Saves many in one statement, and past the cache. */
  setMany(records: readonly (readonly [Key, T])[]): Promise<void>;
  delete(key: Key): Promise<void>;
  /** For records that nothing reads any more. It deletes them in batches, not all at once. */
  deleteMany(keys: readonly Key[]): Promise<void>;
  /** Reads past the cache, so that a long read leaves it alone. It keeps only its last `preload`. */
  uncached(): ReadableCollection<T>;
  /** Gathers the keys under `under`, without that start, that are saved until `until` aborts. */
  watch(under: string, until: AbortSignal): Set<string>;
}

export type ReadableCollection<T> = Pick<Collection<T>, "get" | "require" | "preload" | "isLoaded">;
export type WritableCollection<T> = ReadableCollection<T> & Pick<Collection<T>, "set">;

const nameOf = (kind: string, key: Key) =>
  `${kind}/${typeof key === "string" ? key : key.join("/")}`;

/** Versioned, checked and cached records. One process owns a server, so the cache stays true. */
export class Records {
  readonly #keyv: Keyv;
  readonly #writes: GroupCommit;
  readonly #watchers = new Set<(savedName: string) => void>();
  readonly #cache = new RecordCache();

  constructor(keyv: Keyv) {
    this.#keyv = keyv;
    this.#writes = new GroupCommit(keyv);
  }

  /**
   * Saves records, by name, in one statement. Nobody can read them until they are on disk. With
   * `inBulk`, they do not push others out of the cache.
   */
  async save(records: ReadonlyMap<string, unknown>, inBulk = false): Promise<void> {
    await this.#writes.save(records);
    for (const [name, value] of records) {
      if (!inBulk || this.#cache.has(name)) this.#cache.set(name, { value });
      for (const watcher of this.#watchers) watcher(name);
    }
  }

  collection<T>(kind: string, schema: z.ZodType<T>): Collection<T> {
    const keyv = this.#keyv;
    const cache = this.#cache;
    const named = (key: Key) => nameOf(kind, key);

    const parse = (stored: unknown) => {
      if (stored === undefined) return { value: undefined };
      const record = schema.safeParse(migrateRecord(kind, stored));
      return record.success ? { value: record.data } : undefined;
    };
    // A write that finished while the read was under way is newer than what was read.
    const remember = (name: string, entry: CachedRecord) => {
      if (!cache.has(name)) cache.set(name, entry);
      return cache.get(name) ?? entry;
    };
    const get = async (key: Key) => {
      const name = named(key);
      const entry = cache.get(name) ?? parse(await keyv.get(name));
      if (!entry) throw new UnreadableRecord(name);
      return remember(name, entry).value as T | undefined;
    };
    const required = (read: Collection<T>["get"]) => async (key: Key) => {
      const value = await read(key);
      if (value === undefined) throw new UnreadableRecord(named(key));
      return value;
    };
    const uncached = (): ReadableCollection<T> => {
      let loaded = new Map<string, unknown>();
      const read = async (key: Key) => {
        const name = named(key);
        const entry = parse(loaded.has(name) ? loaded.get(name) : await keyv.get(name));
        if (!entry) throw new UnreadableRecord(name);
        return entry.value;
      };
      const preload = async (keys: readonly Key[]) => {
        const names = keys.map(named);
        const stored = await keyv.getMany(names);
        loaded = new Map(names.map((name, index) => [name, stored[index]]));
      };
      const isLoaded = (key: Key) => loaded.has(named(key));
      return { get: read, require: required(read), preload, isLoaded };
    };

    return {
      kind,
      get,
      require: required(get),
      uncached,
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
        const names = await recordNamesUnder(keyv, under ? named(under) : kind, holding);
        return under ? names.map((name) => `${under}/${name}`) : names;
      },
      owners: () => ownersUnder(keyv, kind),
      isLoaded: (key) => cache.has(named(key)),
      set: (key, value) => this.save(new Map([[named(key), value]])),
      setMany: async (records) => {
        const byName = new Map(records.map(([key, value]) => [named(key), value]));
        if (byName.size > 0) await this.save(byName, true);
      },
      delete: async (key) => {
        await this.#writes.done();
        await keyv.delete(named(key));
        cache.set(named(key), { value: undefined });
      },
      deleteMany: async (keys) => {
        await this.#writes.done();
        for (const names of batchesOf(keys.map(named), DELETE_BATCH)) {
          await keyv.deleteMany(names);
          for (const name of names) cache.delete(name);
        }
      },
      watch: (under, until) => {
        const start = `${named(under)}/`;
        const saved = new Set<string>();
        const watcher = (name: string) =>
          name.startsWith(start) && saved.add(name.slice(start.length));
        this.#watchers.add(watcher);
        until.addEventListener("abort", () => this.#watchers.delete(watcher));
        return saved;
      },
    };
  }
}

/** Writes that are held back, to be saved together or not at all. */
export class WriteBatch {
  readonly #records: Records;
  readonly #limit: number;
  readonly #inBulk: boolean;
  readonly #unsaved = new Map<string, unknown>();
  #characters = 0;
  /** Whether anything has been set through it. */
  used = false;

  /** When it holds `limit` records, it saves those before it takes another, `inBulk` or not. */
  constructor(records: Records, limit: number, inBulk = false) {
    this.#inBulk = inBulk;
    this.#limit = limit;
    this.#records = records;
  }

  /** The collection as the batch sees it: with what has been set so far, which nobody else sees. */
  view<T>(collection: Collection<T>): WritableCollection<T> {
    const unsaved = (key: Key) => this.#unsaved.get(nameOf(collection.kind, key)) as T | undefined;
    return {
      get: async (key) => unsaved(key) ?? collection.get(key),
      require: async (key) => unsaved(key) ?? collection.require(key),
      preload: collection.preload,
      isLoaded: (key) => unsaved(key) !== undefined || collection.isLoaded(key),
      set: async (key, value) => {
        const isFull = this.#unsaved.size >= this.#limit || this.#characters >= BULK_CHARACTERS;
        if (isFull) await this.save(this.#inBulk);
        if (this.#inBulk) this.#characters += JSON.stringify(value).length;
        this.#unsaved.set(nameOf(collection.kind, key), value);
        this.used = true;
      },
    };
  }

  async save(inBulk = false): Promise<void> {
    if (this.#unsaved.size > 0) await this.#records.save(this.#unsaved, inBulk);
    this.#unsaved.clear();
    this.#characters = 0;
  }
}
