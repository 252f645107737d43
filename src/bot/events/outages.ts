import { type Client, Events } from "discord.js";
import type { Logger } from "pino";

/** Logs the start and the end of a gateway outage. A single reconnection is not an outage. */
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
