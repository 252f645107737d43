import { isPostgres, sqlitePath } from "./address.ts";
import { claimFile } from "./engines/sqlite-lock.ts";
import { type Claim, UNSHARDED } from "./session.ts";

/** Claims these shards of a database for this process. A SQLite file is claimed whole. */
export async function claimDatabase(url: string, shards = UNSHARDED): Promise<Claim> {
  if (!isPostgres(url)) return claimFile(sqlitePath(url));
  return (await import("./engines/postgres-lock.ts")).claimShards(url, shards);
}
