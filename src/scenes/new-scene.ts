import { Refusal } from "../lib/refusal.ts";
import { newId } from "../servers/library/servers.ts";
import { isStorageFault } from "../storage/faults.ts";
import { unlessUnreadable } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";

// A new scene may take many writes, and is part of its server only once the server lists it. Until
// then it is noted in `unfinishedScenes`, so that what it has written can always be found.

/** The collections that a scene writes to before it is listed. */
const WRITTEN = ["scenes", "messages", "exchanges", "hidden", "whispers", "pins"] as const;

/** Commands are refused while a server is being erased, or what they made would be half erased. */
export async function assertNotErasing(store: Store, serverId: string): Promise<void> {
  if (await store.erasures.get([serverId, "server"]).catch(unlessUnreadable)) {
    throw new Refusal("This server's data is being erased. Try again when that is done.");
  }
}

/** Deletes what was written of a scene, unless its server lists it, and then the note. */
async function settle(store: Store, key: string): Promise<void> {
  const [serverId = "", id = ""] = key.split("/");
  const listed = await store.servers.get(serverId).then(
    (server) => server?.sceneIds.includes(id),
    // A server's record that cannot be read may list it.
    (error: unknown) => unlessUnreadable(error) ?? true,
  );
  for (const kind of listed ? [] : WRITTEN) {
    await store[kind].deleteMany([id, ...(await store[kind].keys({ under: id }))]);
  }
  await store.unfinishedScenes.delete(key);
}

/** Runs `write`, which saves a scene with this id and then lists it. If it does not, nothing stays. */
export function withNewScene<T>(store: Store, serverId: string, write: (id: string) => Promise<T>) {
  const id = newId();
  const key = `${serverId}/${id}`;
  return store.serverQueue.run(`unfinished/${key}`, async () => {
    await store.unfinishedScenes.set(key, true);
    try {
      // An erasure that begins after this check finds the note, and waits.
      await assertNotErasing(store, serverId);
      return await write(id);
    } finally {
      // After a storage fault the note stays, and the next sweep tries again.
      await settle(store, key).catch((error) => isStorageFault(error) || Promise.reject(error));
    }
  });
}

/** Waits for the new scenes that a server is writing, and deletes what others have left behind. */
export async function settleNewScenes(store: Store, serverId: string): Promise<void> {
  for (const key of await store.unfinishedScenes.keys({ under: serverId })) {
    await store.serverQueue.run(`unfinished/${key}`, () => settle(store, key));
  }
}
