import { realpath } from "node:fs/promises";
import KeyvSqlite from "@keyv/sqlite";
import { Refusal } from "../story/refusal.ts";
import { faultCode } from "./faults.ts";

/** Long enough to settle a race between two starts, or to outlast a process that is exiting. */
const PATIENCE_MS = 250;

/**
 * Claims a database for this process, and resolves to its release. The claim is an open
 * transaction on a file beside it, so the system drops it when the process dies.
 */
export async function claimDatabase(url: string): Promise<() => Promise<void>> {
  const path = url.replace(/^sqlite:\/\//, "");
  const file = `${await realpath(path).catch(() => path)}.lock`;
  const lock = new KeyvSqlite({ uri: `sqlite://${file}`, busyTimeout: PATIENCE_MS });
  // The query rejects with the same error; unheard, the event would end the process.
  lock.on("error", () => {});
  try {
    await lock.query("BEGIN EXCLUSIVE");
    return () => lock.close();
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
