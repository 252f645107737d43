import { setImmediate } from "node:timers/promises";
import type Keyv from "keyv";
import { STORAGE_FORMAT } from "./migrations.ts";

/** A group this large takes no more, which keeps a statement within what SQLite allows. */
const GROUP_LIMIT = 500;

interface Group {
  records: Map<string, unknown>;
  saved: Promise<unknown>;
}

/**
 * Saves records in the order given. Those that come while the disk is busy go together in the next
 * statement, so that a busy bot syncs no more often than its disk can. Such a group is open until
 * the one before it is done, then being written, and then saved or failed as a whole.
 */
export class GroupCommit {
  readonly #keyv: Keyv;
  #open: Group | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(keyv: Keyv) {
    this.#keyv = keyv;
  }

  /** Resolves once all of these records are on disk. If it rejects, none is. */
  async save(records: Iterable<readonly [name: string, data: unknown]>): Promise<void> {
    const open = this.#open;
    const group = open && open.records.size < GROUP_LIMIT ? open : this.#nextGroup();
    for (const [name, data] of records) group.records.set(name, data);
    await group.saved;
  }

  /** Resolves once what has been given so far is saved or has failed. */
  async done(): Promise<void> {
    await this.#last;
  }

  #nextGroup(): Group {
    const records = new Map<string, unknown>();
    const saved = this.#last.then(async () => {
      // Lets the writes that the same event caused join this group.
      await setImmediate();
      if (this.#open?.records === records) this.#open = undefined;
      return this.#keyv.setMany(
        Array.from(records, ([key, data]) => ({ key, value: { format: STORAGE_FORMAT, data } })),
      );
    });
    this.#last = saved.catch(() => {});
    this.#open = { records, saved };
    return this.#open;
  }
}
