import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../lib/refusal.ts";
import { placeOf } from "../address.ts";
import type { Claim, Session, Shards } from "../session.ts";
import { explain, LOCKS, postgresSession, tryLock } from "./postgres.ts";

const RETRY_MS = 1000;

/** Without these, the locks of a machine that lost power would stand for two hours. */
const KEEPALIVES =
  "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3";

/** Resolves with what stands in the way, if anything does. */
async function lockShards(session: Session, { ids, count }: Shards): Promise<string | undefined> {
  await session.query(KEEPALIVES);
  if (!(await tryLock(session, "lock_shared", LOCKS.database, 0))) {
    return "is restoring a backup: wait for it to finish";
  }
  // Under different counts, different shards hold the same servers.
  await session.query("SELECT pg_advisory_lock_shared($1, $2)", [LOCKS.count, count]);
  const others = await session.query(
    `SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = $1 AND objid <> $2
     AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
    [LOCKS.count, count],
  );
  if (others.length > 0)
    return "has a different SHARD_COUNT: stop every process before changing it";
  for (const id of ids) {
    if (await tryLock(session, "lock", LOCKS.shard, id)) continue;
    return `is already running shard ${id}: stop that one, or give this one other SHARDS`;
  }
  return undefined;
}

/**
 * Holds an advisory lock for each shard. Locks end with their connection, so they are taken again
 * when it breaks. `troupe_claim` then tells whether anyone came between, and left the cache stale.
 */
export async function claimShards(url: string, shards: Shards): Promise<Claim> {
  const holder = randomUUID();
  const { ids, count } = shards;
  const released = new AbortController();
  let session = await postgresSession(url).catch((error: unknown) => explain(url, error));
  try {
    const obstacle = await lockShards(session, shards);
    if (obstacle) throw new Refusal(`Another Troupe on ${placeOf(url)} ${obstacle}.`);
    await session.query("DELETE FROM public.troupe_claim WHERE total <> $1 OR shard = ANY($2)", [
      count,
      ids,
    ]);
    await session.query("INSERT INTO public.troupe_claim SELECT unnest($1::int[]), $2, $3", [
      ids,
      count,
      holder,
    ]);
  } catch (error) {
    await session.close();
    explain(url, error);
  }

  async function retake(): Promise<"held" | "lost" | "later"> {
    session = await postgresSession(url);
    const obstacle = await lockShards(session, shards);
    const ours = await session.query("SELECT FROM public.troupe_claim WHERE holder = $1", [holder]);
    if (ours.length < ids.length) return "lost";
    // The obstacle may be our own old connection, which the server has yet to miss.
    return obstacle || released.signal.aborted ? "later" : "held";
  }

  async function watch(lose: (error: Error) => void): Promise<void> {
    for (await session.ended; !released.signal.aborted; await session.ended) {
      const outcome = await retake().catch(() => "later");
      if (outcome === "held") continue;
      await session.close();
      if (outcome === "lost") {
        const what = `Another Troupe took over ${placeOf(url)} while this one was cut off from it`;
        return lose(new Refusal(`${what}: start this one again if it should still run.`));
      }
      await sleep(RETRY_MS, undefined, { signal: released.signal }).catch(() => {});
    }
  }

  return {
    lost: new Promise((lose) => void watch(lose)),
    release() {
      released.abort();
      return session.close();
    },
  };
}
