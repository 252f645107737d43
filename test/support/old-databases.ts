import { readdirSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { isPostgres, sqlitePath } from "../../src/storage/address.ts";
import { restore } from "../../src/storage/backup.ts";
import { contentsOf, newFile, sqlOn } from "./postgres.ts";

const FOLDER = join(import.meta.dirname, "..", "fixtures");

/** The formats that have a frozen database. */
export const FROZEN = readdirSync(FOLDER)
  .flatMap((name) => /^format-(\d+)\.db$/.exec(name)?.[1] ?? [])
  .map(Number);

export async function copyOfFixture(format) {
  const file = await newFile();
  await copyFile(join(FOLDER, `format-${format}.db`), file);
  return file;
}

/** Makes a new database into one that a release of that format left behind. */
export async function oldDatabase(format, url) {
  const file = await copyOfFixture(format);
  if (isPostgres(url)) {
    await restore(url, file, { replace: false, progress() {} });
    await sqlOn(url, "UPDATE troupe_format SET format = $1", format);
  } else {
    await copyFile(file, sqlitePath(url));
  }
  return url;
}

export async function markerOf(url) {
  const sql = isPostgres(url) ? "SELECT format FROM troupe_format" : "PRAGMA user_version";
  return Object.values((await sqlOn(url, sql))[0])[0];
}

/** Each record's `{ format, data }` as it is on disk, by name. */
export const storedIn = async (url) =>
  Object.fromEntries(
    Object.entries(await contentsOf(url)).map(([key, text]) => [
      key.replace("keyv:", ""),
      JSON.parse(text).value,
    ]),
  );
