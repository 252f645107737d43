import { Refusal } from "../lib/refusal.ts";
import type { Playhouse } from "../scenes/playhouse.ts";
import { charge, usageOn } from "../servers/limits/usage.ts";
import type { Store } from "../storage/store.ts";
import type { Erasure } from "../story/erasure.ts";
import { dayOf } from "../story/limits.ts";
import { isOpen } from "../story/scene.ts";
import { eraseInScene, survey } from "./erase-in-scene.ts";
import { keysOf, kindsBy, SHARES } from "./inventory.ts";
import { Reader, sceneIdsOf } from "./reader.ts";

// An erasure is recorded before it begins and struck off when it is done, and every step of one can
// be done twice. So whatever stops it, `resumeErasure` finishes it.

type Job<K> = Extract<Erasure, { kind: K }>;

const keyOf = (serverId: string, job: Erasure) =>
  `${serverId}/${job.kind === "member" ? job.memberId : job.kind}`;

/** One at a time on each server. */
const inTurn = <T>(store: Store, serverId: string, work: () => Promise<T>) =>
  store.serverQueue.run(`erasure/${serverId}`, work);

const union = (a: readonly string[], b: readonly string[]) => [...new Set([...a, ...b])];

async function removeMember(
  house: Playhouse,
  serverId: string,
  job: Job<"member">,
  reader: Reader,
) {
  const { store, inbox, closing } = house;
  const done = new Set<string>();
  // A checkpoint may be made meanwhile, of a scene whose turn has not come.
  for (;;) {
    const sceneIds = (await sceneIdsOf(store, serverId, reader)).filter((id) => !done.has(id));
    if (sceneIds.length === 0) break;
    for (const id of sceneIds) {
      closing.throwIfAborted();
      const scene = await reader.attempt(store.scenes.get(id));
      if (scene && isOpen(scene)) await inbox.disown(scene.channelId, job.memberId, job.commandId);
      job = { ...job, names: union(job.names, (await survey(store, id, job, reader))?.own ?? []) };
    }
    await store.erasures.set(keyOf(serverId, job), job);
    for (const id of sceneIds) {
      closing.throwIfAborted();
      await eraseInScene(house, id, job, reader);
      done.add(id);
    }
  }
  await reader.attempt(house.limits.carryOver(serverId, job.memberId));
  for (const { erase } of SHARES) await reader.attempt(erase(store, serverId, job.memberId));
  house.leftovers.dropCaches(job.memberId);
}

async function closeScene(house: Playhouse, id: string, departed: boolean): Promise<void> {
  const { exchanges, stage, rounds, proxies, followers } = house;
  await exchanges.interrupt(id, (scene) => ({
    ...scene,
    // Ending takes its signs and controls out of the channel. Nothing is posted for a saved scene.
    status: isOpen(scene) && !departed ? "ended" : "saved",
    arrivals: [],
    underway: null,
  }));
  await stage.show(id);
  for (const memory of [rounds, proxies, followers]) memory.forget(id);
}

/** Deletes by key, so that a record goes whether or not it can be read. */
async function removeServer(house: Playhouse, serverId: string, job: Job<"server">) {
  const { store, closing } = house;
  const reader = new Reader();
  const sceneIds = union(job.sceneIds, await sceneIdsOf(store, serverId, reader));
  await store.erasures.set(keyOf(serverId, job), { ...job, sceneIds });
  for (const id of sceneIds) await reader.attempt(closeScene(house, id, job.departed));

  const hashes = (await store.portraits.keys({ under: serverId })).flatMap(hashIn);
  if (hashes.length > 0) await record(store, serverId, { kind: "avatars", hashes });

  // Each goes before what it points to.
  for (const kind of kindsBy("pointer")) {
    const holding = sceneIds.map((id) => `"${id}"`);
    for (const key of await store[kind].keys({ holding })) await store[kind].delete(key);
  }
  const owned = [
    ...kindsBy("server").map((kind) => ({ kind, id: serverId })),
    ...sceneIds.flatMap((id) => kindsBy("scene").map((kind) => ({ kind, id }))),
  ];
  for (const { kind, id } of owned) {
    for (const key of await keysOf(store, kind, id)) {
      closing.throwIfAborted();
      await store[kind].delete(key);
    }
  }
  await store.departures.delete(serverId);
  const unfinished = await store.erasures.keys({ under: serverId, holding: ['"kind":"member"'] });
  for (const key of unfinished) await store.erasures.delete(key);
  house.leftovers.dropCaches();
}

const hashIn = (portraitKey: string) => portraitKey.split("/")[1] ?? [];

/** Servers that have the same picture share its emoji. */
async function removeAvatars({ store, leftovers }: Playhouse, { hashes }: Job<"avatars">) {
  const inUse = new Set((await store.portraits.keys()).flatMap(hashIn));
  await leftovers.dropAvatars(hashes.filter((hash) => !inUse.has(hash)));
}

/** One that is unfinished knows more than a new one, so it stands. */
async function record(store: Store, serverId: string, job: Erasure): Promise<string> {
  const key = keyOf(serverId, job);
  const earlier = await store.erasures.get(key);
  if (!earlier) await store.erasures.set(key, job);
  else if (earlier.kind === "avatars" && job.kind === "avatars") {
    await store.erasures.set(key, { ...job, hashes: union(earlier.hashes, job.hashes) });
  }
  return key;
}

/** Resolves with how many records could not be read, and were left as they are. */
export function resumeErasure(house: Playhouse, key: string): Promise<number> {
  const { store, log } = house;
  const [serverId = ""] = key.split("/");
  return inTurn(store, serverId, async () => {
    const job = await store.erasures.get(key);
    if (!job) return 0;
    const reader = new Reader();
    if (job.kind === "member") await removeMember(house, serverId, job, reader);
    else if (job.kind === "server") await removeServer(house, serverId, job);
    else await removeAvatars(house, job);

    if (job.kind !== "avatars") await house.erasing.rebuildSoon();
    await store.flush();
    // Damage does not keep it open: each new try would take what the member has written since.
    for (const damage of reader.damage) log.warn(`An erasure passed over a record. ${damage}`);
    await store.erasures.delete(key);
    await store.flush();
    return reader.damage.size;
  });
}

async function begin(house: Playhouse, serverId: string, job: Erasure): Promise<number> {
  const key = await record(house.store, serverId, job);
  return resumeErasure(house, key).catch((cause: unknown) => {
    if (!house.closing.aborted) house.log.error({ err: cause }, "An erasure was interrupted");
    throw new Refusal("Erasing was interrupted. Troupe has noted it, and will finish by itself.", {
      cause,
    });
  });
}

/** Resolves with how many records could not be read, and so may still hold something of theirs. */
export function eraseMember(
  house: Playhouse,
  serverId: string,
  memberId: string,
  commandId: string,
): Promise<number> {
  house.erasing.admit(serverId, memberId);
  return begin(house, serverId, { kind: "member", memberId, names: [], commandId });
}

/** `departed` means that the bot is no longer on the server. */
export async function eraseServer(house: Playhouse, serverId: string, departed = false) {
  if (!departed) house.erasing.admit(serverId);
  const day = dayOf(house.clock.now());
  const spent = await new Reader().attempt(usageOn(house.store, serverId, day));
  await begin(house, serverId, { kind: "server", sceneIds: [], departed });
  // Today's total names nobody, and without it erasing would renew the budget that the host pays for.
  if (spent?.tokens && !departed) {
    await charge(house.store, serverId, { day, tokens: spent.tokens, payers: [] });
  }
  await house.tasks.run("delete avatars", () => resumeErasure(house, `${serverId}/avatars`));
}

/** What was made during an erasure would be half erased. */
export async function assertNotErasing(store: Store, serverId: string): Promise<void> {
  if (await new Reader().attempt(store.erasures.get([serverId, "server"]))) {
    throw new Refusal("This server's data is being erased. Try again when that is done.");
  }
}
