import { realpath } from "node:fs/promises";
import KeyvSqlite from "@keyv/sqlite";
import { Refusal } from "../../lib/refusal.ts";
import { faultCode } from "../faults.ts";
import { type DatabaseClaim, LOCK_WAIT_MS } from "../session.ts";

/** Claims a database by holding a transaction on a file beside it, which ends with the process. */
export async function claimFile(path: string): Promise<DatabaseClaim> {
  const file = `${await realpath(path).catch(() => path)}.lock`;
  const lock = new KeyvSqlite({ uri: `sqlite://${file}`, busyTimeout: LOCK_WAIT_MS });
  // The query rejects with the same error. Without a listener, it would end the process.
  lock.on("error", () => {});
  try {
    await lock.query("BEGIN EXCLUSIVE");
    return { release: () => lock.close(), lost: new Promise(() => {}) };
  } catch (cause) {
    await lock.close().catch(() => {});
    const code = faultCode(cause);
    throw new Refusal(
      code === "SQLITE_BUSY"
        ? `Another Troupe is already using the database at ${path}: stop that one, or give this one its own DATABASE_URL.`
        : `The lock at ${file} cannot be taken (${code}): make its folder writable, or delete it while Troupe is stopped.`,
      { cause },
    );
  }
}
