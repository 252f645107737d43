import { isOpen } from "../../story/scene.ts";
import type { Playhouse } from "../playhouse.ts";

/** Scenes are read this many in a trip. */
const BATCH = 100;

/** What was cut off goes on at once. The rest waits for the channel's turn to be caught up. */
async function wakeScene({ store, stage, exchanges, inbox }: Playhouse, id: string) {
  const scene = await store.scenes.require(id);
  if (scene.status === "saved") return;
  const picture = await store.postedStates.get(id);
  // One that has ended may have done so in mid-reply, and nothing else will look at it again.
  if (picture?.of === "" || picture?.underway || picture?.shown !== scene.head) void stage.show(id);
  if (!isOpen(scene)) return;
  await exchanges.start(id, (now) => (now.underway && !now.underway.failure ? now : undefined));
  inbox.catchUpSoon(scene.channelId);
}

/** Picks up what a restart interrupted on one server. One broken scene leaves the rest alone. */
export async function wakeServer(house: Playhouse, serverId: string): Promise<void> {
  const { store, tasks, inbox, closing } = house;
  inbox.lostTouch(serverId);
  const ids = (await store.servers.get(serverId))?.sceneIds ?? [];
  for (let from = 0; from < ids.length && !closing.aborted; from += BATCH) {
    const batch = ids.slice(from, from + BATCH);
    await Promise.all([store.scenes.preload(batch), store.postedStates.preload(batch)]);
    for (const id of batch) await tasks.run("wake a scene", () => wakeScene(house, id));
  }
}
