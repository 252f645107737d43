import { Refusal } from "../../lib/refusal.ts";
import { changeServer, newId, serverOf } from "../../servers/library/servers.ts";
import type { Store } from "../../storage/store.ts";
import { hiddenKeys, type Message } from "../../story/message.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import type { Actor } from "../access.ts";
import { assertVacant } from "../lifecycle.ts";
import type { Playhouse } from "../playhouse.ts";

// Scenes that are not being played: checkpoints, and those that have ended.

/** The scenes that someone owns, or all of a server's for a manager. Newest first. */
export async function scenesOf(store: Store, serverId: string, actor: Actor): Promise<Scene[]> {
  const { sceneIds } = await serverOf(store, serverId);
  await store.scenes.preload(sceneIds);
  const read = await Promise.allSettled(
    sceneIds.toReversed().map((id) => store.scenes.require(id)),
  );
  return read
    .flatMap((result) => (result.status === "fulfilled" ? [result.value] : []))
    .filter(({ ownerId }) => actor.manager || ownerId === actor.id);
}

/** Messages keep their ids, so that all which points at one still holds. */
async function copyBranch(store: Store, scene: Scene, copyId: string): Promise<void> {
  let child: Message | undefined;
  for await (const message of store.tree(scene.id).ancestry(scene.head)) {
    const children = child ? [child.id] : [];
    await store.tree(copyId).put({ ...message, children, next: child?.id ?? null });
    const exchange =
      "exchange" in message && (await store.exchanges.get([scene.id, message.exchange ?? 0]));
    if (exchange) await store.exchanges.set([copyId, exchange.id], exchange);
    for (const key of hiddenKeys(scene.id, message)) {
      await store.hidden.set(key.with(0, copyId), await store.hidden.require(key));
    }
    child = message;
  }
}

/** Saves the active branch, with its state and that state's history, as a scene of its own. */
export function checkpoint(
  { store, exchanges }: Playhouse,
  sceneId: string,
  title: string,
): Promise<Scene> {
  return exchanges.occupy(sceneId, async (scene) => {
    const fresh = {
      arrivals: [],
      called: false,
      leftBehind: [],
      heldCorrections: [],
      underway: null,
      following: false,
    };
    const copy: Scene = {
      ...scene,
      ...fresh,
      id: newId(),
      title,
      status: "saved",
      lastMessage: scene.head,
    };
    await copyBranch(store, scene, copy.id);
    await store.whispers.set(copy.id, (await store.whispers.get(scene.id)) ?? []);
    await store.scenes.set(copy.id, copy);
    await changeServer(store, scene.serverId, (it) => ({
      ...it,
      sceneIds: [...it.sceneIds, copy.id],
    }));
    return copy;
  });
}

/** Puts a saved or ended scene in play in a channel. The caller shows it once the table is told. */
export async function openScene(store: Store, shelved: Scene, channelId: string, ownerId: string) {
  await changeServer(store, shelved.serverId, async (server) => {
    await assertVacant(store, channelId);
    await store.changeScene(shelved.id, async (scene) => {
      if (isOpen(scene)) {
        throw new Refusal(
          `That scene is being played in <#${scene.channelId}>. End it there first.`,
        );
      }
      await store.channels.set(channelId, scene.id);
      const following = scene.following && ownerId === scene.ownerId;
      return {
        ...scene,
        channelId,
        ownerId,
        following,
        status: "playing",
        run: scene.run + 1,
        arrivals: [],
      };
    });
    return server;
  });
  return store.scenes.require(shelved.id);
}
