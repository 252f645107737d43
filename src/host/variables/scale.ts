import { z } from "zod";
import { Refusal } from "../../lib/refusal.ts";
import { isPostgres } from "../../storage/address.ts";
import type { Shards } from "../../storage/session.ts";

const MOST_SHARDS = 4096;

function isDatabase(url: string): boolean {
  if (!isPostgres(url)) return /^sqlite:\/\/.*[^/\\]$/.test(url);
  if (!URL.canParse(url)) return false;
  // An unescaped / ? or # in a password would put part of it where it can be shown.
  const { host, pathname, search, hash } = new URL(url);
  return host !== "" && /^\/[^/@]+$/.test(pathname) && !search.includes("@") && hash === "";
}

/** Reads a list such as "0,2-3". Undefined if any part is not an id or a rising range. */
function readIds(text: string): number[] | undefined {
  const ids = new Set<number>();
  for (const part of text.split(",")) {
    const [, from, to = from] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(part) ?? [];
    if (!(Number(from) <= Number(to) && Number(to) < MOST_SHARDS)) return undefined;
    for (let id = Number(from); id <= Number(to); id++) ids.add(id);
  }
  return [...ids].sort((a, b) => a - b);
}

const wholeNumber = (rule: string, least: number, most = Infinity) =>
  z.string().transform(Number).pipe(z.int(rule).min(least, rule).max(most, rule));

export const scaleVariables = {
  DATABASE_URL: z
    .string()
    .refine(
      isDatabase,
      "must name a SQLite file, such as sqlite://data/troupe.db, or a Postgres database, such as postgres://user:password@host/troupe with any symbols in the password percent-encoded.",
    )
    .prefault("sqlite://data/troupe.db")
    .describe("The SQLite file that holds everything, or postgres://user:password@host/name."),
  SHARDS: z
    .string()
    .transform(readIds)
    .pipe(z.array(z.number(), "must be shard ids, such as 0,1 or 0-3."))
    .optional()
    .describe("The shards that this process runs, such as 0,1 or 0-3. Without it, all."),
  SHARD_COUNT: wholeNumber(`must be a whole number from 1 to ${MOST_SHARDS}.`, 1, MOST_SHARDS)
    .optional()
    .describe("How many shards the bot has, in all processes together. Without it, one."),
  DISCORD_REQUESTS_PER_SECOND: wholeNumber("must be a whole number above 1.", 2)
    .prefault("50")
    .describe("What this process may send to Discord. Processes share the bot's limit of 50."),
};

type Values = z.output<z.ZodObject<typeof scaleVariables>>;

export function shardsFrom({ SHARDS, SHARD_COUNT, DATABASE_URL }: Values): Shards {
  if (SHARDS && !SHARD_COUNT) {
    throw new Refusal("SHARD_COUNT is not set: SHARDS needs it to share out servers.");
  }
  const count = SHARD_COUNT ?? 1;
  const ids = SHARDS ?? Array.from({ length: count }, (_, id) => id);
  if (ids.some((id) => id >= count)) {
    throw new Refusal(`SHARDS must be below SHARD_COUNT: they run from 0 to ${count - 1}.`);
  }
  if (ids.length < count && !isPostgres(DATABASE_URL)) {
    throw new Refusal(
      "SHARDS leaves shards to other processes, which cannot share SQLite: remove SHARDS, or point DATABASE_URL at Postgres.",
    );
  }
  return { ids, count };
}
