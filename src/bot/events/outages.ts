import { type Client, Events } from "discord.js";
import type { Logger } from "pino";

/**
 * Logs gateway outages. A shard is connected (no `tries`), reconnecting (one try, which is not
 * logged), or in an outage (two or more) until it is back.
 */
export function reportOutages(client: Client, log: Logger): void {
  const tries = new Map<number, number>();
  client.on(Events.ShardReconnecting, (shard) => {
    const count = (tries.get(shard) ?? 0) + 1;
    tries.set(shard, count);
    if (count === 2) log.warn({ shard }, "Discord cannot be reached. Troupe keeps trying.");
  });
  const back = (shard: number) => {
    if ((tries.get(shard) ?? 0) >= 2) log.info({ shard }, "Discord is back.");
    tries.delete(shard);
  };
  client.on(Events.ShardResume, back).on(Events.ShardReady, back);
}
