import type Keyv from "keyv";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { FORMAT } from "./format.ts";
import { namesUnder } from "./upkeep.ts";

/** Roughly how many characters of parsed records stay in memory. */
const CACHE_SIZE = 32_000_000;

const envelope = z.object({ format: z.literal(FORMAT), data: z.unknown() });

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

/** Records of one kind. What they return is shared with the cache: copy it, never change it. */
export interface Collection<T> {
  get(key: Key): Promise<T | undefined>;
  /** For a record that another one points to, whose absence is damage. */
  require(key: Key): Promise<T>;
  /** Reads many in one trip, so that `get` finds them in memory. */
  preload(keys: readonly Key[]): Promise<void>;
  isLoaded(key: Key): boolean;
  set(key: Key, value: T): Promise<void>;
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

  constructor(keyv: Keyv) {
    this.#keyv = keyv;
  }

  collection<T>(kind: string, schema: z.ZodType<T>): Collection<T> {
    const keyv = this.#keyv;
    const cache = this.#cache;
    const named = (key: Key) => [kind, key].flat().join("/");

    const parse = (stored: unknown) => {
      if (stored === undefined) return { value: undefined };
      const record = schema.safeParse(envelope.safeParse(stored).data?.data);
      return record.success ? { value: record.data } : undefined;
    };
    // A write that finished while the read was under way is newer than what was read.
    const remember = (name: string, entry: { value: unknown }) => {
      if (!cache.has(name)) cache.set(name, entry);
      return cache.get(name) ?? entry;
    };
    const get = async (key: Key) => {
      const name = named(key);
      const entry = cache.get(name) ?? parse(await keyv.get(name));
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
      isLoaded: (key) => cache.has(named(key)),
      async set(key, value) {
        await keyv.set(named(key), { format: FORMAT, data: value });
        cache.set(named(key), { value });
      },
      async delete(key) {
        await keyv.delete(named(key));
        cache.set(named(key), { value: undefined });
      },
    };
  }
}
