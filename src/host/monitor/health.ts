import { type Client, Status } from "discord.js";
import type { Clock } from "../../lib/clock.ts";
import { faultCode } from "../../storage/faults.ts";

export interface HealthSources {
  client: Client;
  database: { get(key: string): Promise<unknown> };
  clock: Clock;
}

const TIMEOUT_MS = 2_000;

/** `isReady` alone stays true while a shard is reconnecting. */
export const isConnected = (client: Client): boolean =>
  client.isReady() && client.ws.shards.every(({ status }) => status === Status.Ready);

function databaseProblem({ database, clock }: HealthSources): Promise<string | undefined> {
  return new Promise((resolve) => {
    const cancel = clock.after(TIMEOUT_MS, () =>
      resolve(`The database did not answer within ${TIMEOUT_MS / 1000} seconds.`),
    );
    database
      .get("health")
      .then(
        () => resolve(undefined),
        (error) => resolve(`The database cannot be read (${faultCode(error) ?? "no code"}).`),
      )
      .finally(cancel);
  });
}

/** A sentence for each thing that keeps Troupe from playing. */
export async function healthProblems(sources: HealthSources): Promise<string[]> {
  const database = await databaseProblem(sources);
  const discord = isConnected(sources.client) ? undefined : "Discord is not connected.";
  return [discord, database].filter((problem) => problem !== undefined);
}
