import { access, constants, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Refusal } from "../../lib/refusal.ts";
import { databaseLocation, isPostgres, sqlitePath } from "../../storage/address.ts";
import { errorCode } from "../error-code.ts";
import { type CheckResult, failure, ok } from "./result.ts";

/** Creates nothing and opens no file, so it is safe beside a running bot. */
export async function checkDatabase(databaseUrl: string): Promise<CheckResult> {
  if (isPostgres(databaseUrl)) return checkPostgres(databaseUrl);
  const file = resolve(sqlitePath(databaseUrl));
  const blocked = (why: string) =>
    failure(`The database cannot be written, as ${why}: mend that, or change DATABASE_URL.`);
  try {
    const existing = await statIfPresent(file);
    if (existing?.isDirectory()) return blocked(`${file} is a folder`);
    if (existing) await access(file, constants.R_OK | constants.W_OK);

    // SQLite keeps its journal beside the file, and missing folders are made at start.
    let folder = dirname(file);
    while (!(await statIfPresent(folder)) && folder !== dirname(folder)) folder = dirname(folder);
    await access(folder, constants.W_OK | constants.X_OK);
    return ok(`The database can be written at ${file}.`);
  } catch (error) {
    const code = errorCode(error);
    return code === "ENOTDIR"
      ? blocked(`a file stands where a folder of ${file} should be`)
      : blocked(`this user may not write ${file} or its folder (${code})`);
  }
}

async function checkPostgres(url: string): Promise<CheckResult> {
  try {
    await (await import("../../storage/engines/postgres.ts")).examinePostgres(url);
    return ok(`The database can be written at ${databaseLocation(url)}.`);
  } catch (error) {
    if (error instanceof Refusal) return failure(error.message);
    throw error;
  }
}

function statIfPresent(path: string) {
  return stat(path).catch((error: unknown) => {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  });
}
