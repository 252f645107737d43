import KeyvSqlite from "@keyv/sqlite";
import type Keyv from "keyv";
import { z } from "zod";

// SQL that erasing needs and Keyv does not offer. All of it is too slow for use in play.

const PAGE = 1000;

/** Rebuilding holds up every other query, so a larger file is not rebuilt. */
const REBUILD_LIMIT = 100 * 2 ** 20;

const rowsSchema = z.array(z.object({ key: z.string(), found: z.number() }));
const sizeSchema = z.tuple([z.object({ bytes: z.number() })]);
const checkpointSchema = z.tuple([z.object({ busy: z.number() })]);

const isSqlite = ({ store }: Keyv) => store instanceof KeyvSqlite;

function query(keyv: Keyv, sql: string, ...values: (string | number)[]): Promise<unknown> {
  return isSqlite(keyv) ? keyv.store.query(sql, ...values) : keyv.store.query(sql, values);
}

const SQLITE_PAGE = `SELECT key, EXISTS (
    SELECT 1 FROM json_each(?) AS it WHERE it.value = '' OR instr(keyv.value, it.value)
  ) AS found FROM keyv WHERE key > ? AND key < ? ORDER BY key LIMIT ?`;

// A language's collation passes over "/", and would mix one server's keys with another's.
const POSTGRES_PAGE = `SELECT key, EXISTS (
    SELECT FROM json_array_elements_text($1) AS it (text)
    WHERE it.text = '' OR strpos(keyv.value, it.text) > 0
  )::int AS found FROM public.keyv
  WHERE key COLLATE "C" > $2 AND key COLLATE "C" < $3 ORDER BY key COLLATE "C" LIMIT $4`;

/**
 * The names of the records under `path/`, without that prefix. With `holding`, only of records
 * whose stored JSON has one of those texts. That JSON may be in any older format.
 */
export async function recordNamesUnder(
  keyv: Keyv,
  path: string,
  holding: readonly string[] = [""],
) {
  const stem = `${keyv.namespace}:${path}`;
  const names: string[] = [];
  // "0" is the character after "/".
  for (let after: string | undefined = `${stem}/`; after !== undefined; ) {
    const rows = rowsSchema.parse(
      await query(
        keyv,
        isSqlite(keyv) ? SQLITE_PAGE : POSTGRES_PAGE,
        ...[JSON.stringify(holding), after, `${stem}0`, PAGE],
      ),
    );
    names.push(...rows.filter(({ found }) => found).map(({ key }) => key.slice(stem.length + 1)));
    after = rows[PAGE - 1]?.key;
  }
  return names;
}

/** Clears deleted data. `secure_delete` misses the copies left when SQLite moved a row. */
export async function rebuild(keyv: Keyv): Promise<void> {
  if (!isSqlite(keyv)) {
    // This frees dead rows for reuse. Rewriting the table would stop every shard.
    await query(keyv, "VACUUM (SKIP_LOCKED) public.keyv");
    return;
  }
  const size = "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size";
  const [{ bytes }] = sizeSchema.parse(await query(keyv, size));
  if (bytes <= REBUILD_LIMIT) await query(keyv, "VACUUM");
}

/** Empties SQLite's write-ahead log, which holds old versions of pages. Postgres needs no help. */
export async function flush(keyv: Keyv): Promise<void> {
  if (!isSqlite(keyv)) return;
  const [{ busy }] = checkpointSchema.parse(await query(keyv, "PRAGMA wal_checkpoint(TRUNCATE)"));
  if (busy) throw new Error("Another program is reading the database, so its log was not emptied");
}
