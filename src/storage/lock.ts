import { realpath } from "node:fs/promises";
import KeyvSqlite from "@keyv/sqlite";
import { Refusal } from "../lib/refusal.ts";
import { isPostgres, sqlitePath } from "./address.ts";
import { faultCode } from "./faults.ts";
import { type Claim, UNSHARDED } from "./session.ts";

/** Long enough to settle a race between two starts, or to outlast a process that is exiting. */
const PATIENCE_MS = 250;

/** Claims these shards of a database for this process. A SQLite file is claimed whole. */
export async function claimDatabase(url: string, shards = UNSHARDED): Promise<Claim> {
  if (!isPostgres(url)) return claimFile(sqlitePath(url));
  return (await import("./engines/postgres-lock.ts")).claimShards(url, shards);
}

/** The claim is an open transaction on a file beside it, which ends when the process dies. */
async function claimFile(path: string): Promise<Claim> {
  const file = `${await realpath(path).catch(() => path)}.lock`;
  const lock = new KeyvSqlite({ uri: `sqlite://${file}`, busyTimeout: PATIENCE_MS });
  // The query rejects with the same error; unheard, the event would end the process.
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
