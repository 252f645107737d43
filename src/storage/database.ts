import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import KeyvSqlite from "@keyv/sqlite";
import Keyv from "keyv";
import { Refusal } from "../story/refusal.ts";

/** Damage reads as null, which no record is. It must neither look missing nor fail a whole batch. */
function deserialize(text: string) {
  try {
    return { value: JSON.parse(text).value ?? null };
  } catch {
    return { value: null };
  }
}

export async function openDatabase(url: string): Promise<Keyv> {
  const path = url.replace(/^sqlite:\/\//, "");
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const store = new KeyvSqlite({ uri: url, busyTimeout: 5000 });
    // The first query rejects with the same error; unheard, the event would end the process.
    store.on("error", () => {});
    await store.query("PRAGMA journal_mode=WAL");
    await store.query("PRAGMA secure_delete=ON");
    return new Keyv({
      store,
      serialize: JSON.stringify,
      deserialize,
      // Otherwise a failed read looks like a missing record, and the next write erases it.
      throwOnErrors: true,
    });
  } catch (cause) {
    const code = cause instanceof Error && "code" in cause ? ` (${cause.code})` : "";
    throw new Refusal(
      `The database at ${path} cannot be opened${code}; point DATABASE_URL at a Troupe database or a new file in a writable folder.`,
      { cause },
    );
  }
}
