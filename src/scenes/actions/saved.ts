import { Refusal } from "../../lib/refusal.ts";
import type { Store } from "../../storage/store.ts";
import { withOwners } from "../../story/owners.ts";
import { isOwner } from "../../story/roster.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import type { Actor } from "../access.ts";
import { assertVacant, scenesOn } from "../status.ts";

// Scenes that are not being played: checkpoints, and those that have ended.

/** The scenes that someone owns or co-owns, or all of a server's for a manager. Newest first. */
export async function scenesOf(store: Store, serverId: string, actor: Actor): Promise<Scene[]> {
  const scenes = (await scenesOn(store, serverId)).reverse();
  return scenes.filter((scene) => actor.manager || isOwner(scene, actor.id));
}

/** Puts a saved or ended scene in play in a channel. An opener who is not among its owners takes it over. */
export function openScene(store: Store, saved: Scene, channelId: string, openerId: string) {
  return store.serverQueue.run(saved.serverId, async () => {
    await assertVacant(store, channelId);
    if (!(await store.servers.get(saved.serverId))?.sceneIds.includes(saved.id)) {
      throw new Refusal("That scene has been deleted. See `/scene list`.");
    }
    return store.changeScene(saved.id, async (scene, tx) => {
      if (isOpen(scene)) {
        throw new Refusal(
          `That scene is being played in <#${scene.channelId}>. End it there first.`,
        );
      }
      await tx.channels.set(channelId, scene.id);
      const owned = isOwner(scene, openerId) ? scene : withOwners(scene, { ownerId: openerId });
      const run = scene.run + 1;
      return { ...owned, channelId, run, status: "playing", arrivals: [] };
    });
  });
}
