import { unlessUnreadable } from "../../storage/records.ts";
import { isOpen } from "../../story/scene.ts";
import type { Playhouse } from "../playhouse.ts";

/**
 * Ends the scenes that a channel's deletion has left without a place. Its threads go with it
 * unannounced, so every scene whose channel is not `known` to be there is looked into.
 */
export async function endVanished(
  { store, inbox }: Playhouse,
  serverId: string,
  known: (channelId: string) => boolean,
): Promise<void> {
  for (const id of (await store.servers.get(serverId))?.sceneIds ?? []) {
    const scene = await store.scenes.require(id).catch(unlessUnreadable);
    if (scene && isOpen(scene) && !known(scene.channelId)) inbox.doubt(scene.channelId);
  }
}
