import type { Playhouse } from "../scenes/playhouse.ts";
import { GRACE_DAYS } from "../story/erasure.ts";
import { DAY_MS } from "../story/limits.ts";
import { eraseServer, resumeErasure } from "./erase.ts";

const SWEEP_MS = 3_600_000;

/** Where the bot is, as far as this process knows. */
export interface Whereabouts {
  /** False for a server on another process's shard. */
  answersFor(serverId: string): boolean;
  /** True during an outage too. */
  isOn(serverId: string): boolean;
}

/** Starts or stops a server's countdown. Resolves with when it started, if it is running. */
export function notePresence({ store, clock, log }: Playhouse, bot: Whereabouts, id: string) {
  // Read now: by its turn in the queue, the bot may have been removed again.
  const present = bot.isOn(id);
  return store.serverQueue.run(id, async () => {
    const since = await store.departures.get(id);
    if (present) {
      if (since !== undefined) await store.departures.delete(id);
      return undefined;
    }
    if (since === undefined) {
      await store.departures.set(id, clock.now());
      log.info({ server: id }, `Removed from a server. Its data goes in ${GRACE_DAYS} days.`);
    }
    return since ?? clock.now();
  });
}

async function sweep(house: Playhouse, bot: Whereabouts): Promise<void> {
  const { store, clock, tasks, closing } = house;
  const each = async (what: string, keys: string[], work: (key: string) => Promise<unknown>) => {
    for (const key of keys) {
      if (closing.aborted || !bot.answersFor(key.replace(/\/.*/, ""))) continue;
      await tasks.run(what, () =>
        work(key).catch((error: unknown) => closing.aborted || Promise.reject(error)),
      );
    }
  };
  await each("finish an erasure", await store.erasures.keys(), (key) => resumeErasure(house, key));

  const absent = (await store.servers.keys()).filter((id) => !bot.isOn(id));
  const watched = new Set([...absent, ...(await store.departures.keys())]);
  await each("erase a server that removed the bot", [...watched], async (id) => {
    const since = await notePresence(house, bot, id);
    const due = since !== undefined && clock.now() - since >= GRACE_DAYS * DAY_MS;
    if (due) await eraseServer(house, id, true);
  });
  if (!closing.aborted) await house.erasing.rebuildIfOwed();
}

/** Now and every hour, in the background: finishes erasures, and erases servers whose time is up. */
export function keepSweeping(house: Playhouse, bot: Whereabouts): void {
  const { clock, tasks, closing } = house;
  let cancel = () => {};
  const again = () =>
    void tasks.run("sweep old data", () =>
      sweep(house, bot).finally(() => {
        if (!closing.aborted) cancel = clock.after(SWEEP_MS, again);
      }),
    );
  closing.addEventListener("abort", () => cancel());
  again();
}
