import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { isPostgres, sqlitePath } from "../../src/storage/address.ts";
import { postgresSession } from "../../src/storage/engines/postgres.ts";
import { sqliteSession } from "../../src/storage/engines/sqlite.ts";
import { withSession } from "../../src/storage/session.ts";

/** A server on which tests may create databases. `.ci/with-postgres` provides one. */
export const POSTGRES = process.env.TEST_POSTGRES_URL;

/** Runs SQL on either kind of database, without Troupe's checks. */
export const sqlOn = (url, statement, ...values) =>
  withSession(isPostgres(url) ? postgresSession(url) : sqliteSession(sqlitePath(url)), (session) =>
    session.query(statement, values),
  );

export const contentsOf = async (url) =>
  Object.fromEntries((await sqlOn(url, "SELECT * FROM keyv")).map((it) => [it.key, it.value]));

/** An empty database. Ask for it before whatever uses it, so that it is dropped afterwards. */
export async function newPostgres(options = "") {
  const name = `troupe_${randomUUID().replaceAll("-", "")}`;
  await sqlOn(POSTGRES, `CREATE DATABASE ${name} ${options}`);
  onTestFinished(() => sqlOn(POSTGRES, `DROP DATABASE ${name} WITH (FORCE)`));
  return Object.assign(new URL(POSTGRES), { pathname: name }).href;
}

export async function newFile(name = "troupe.db") {
  const folder = await mkdtemp(join(tmpdir(), "troupe-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  return join(folder, name);
}

export const ENGINES = [
  { engine: "SQLite", skip: false, newDatabase: async () => `sqlite://${await newFile()}` },
  { engine: "Postgres", skip: !POSTGRES, newDatabase: newPostgres },
];

/** Breaks every connection to a database, as a restart of its server would. */
export const cutOff = (url) =>
  sqlOn(
    POSTGRES,
    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1",
    new URL(url).pathname.slice(1),
  );
