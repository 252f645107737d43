import { Refusal } from "../../lib/refusal.ts";
import { changeServer, newId } from "../../servers/library/servers.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import { hiddenPageKeys, type Message } from "../../story/message.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import type { Actor } from "../access.ts";
import type { Exchanges } from "../exchange/exchanges.ts";
import { whispersIn } from "../lookups.ts";
import { assertVacant, scenesOn } from "../status.ts";

// Scenes that are not being played: checkpoints, and those that have ended.

/** The scenes that someone owns, or all of a server's for a manager. Newest first. */
export async function scenesOf(store: Store, serverId: string, actor: Actor): Promise<Scene[]> {
  const scenes = (await scenesOn(store, serverId)).reverse();
  return scenes.filter(({ ownerId }) => actor.manager || ownerId === actor.id);
}

/** Copies keep their ids, so that every pointer to a message or an exchange holds in the copy. */
async function copyBranch(tx: Transaction, scene: Scene, copyId: string): Promise<void> {
  const { store } = tx;
  let child: Message | undefined;
  for await (const message of store.tree(scene.id).ancestry(scene.head)) {
    const children = child ? [child.id] : [];
    await tx.tree.put({ ...message, children, next: child?.id ?? null });
    const exchange =
      "exchange" in message && (await store.exchanges.get([scene.id, message.exchange ?? 0]));
    if (exchange) await tx.exchanges.set([copyId, exchange.id], exchange);
    for (const key of hiddenPageKeys(scene.id, message)) {
      await tx.hidden.set(key.with(0, copyId), await store.hidden.require(key));
      await tx.saveSoFar();
    }
    child = message;
  }
}

/** Saves the active branch, with its state and that state's history, as a scene of its own. */
export function checkpoint(store: Store, exchanges: Exchanges, sceneId: string, title: string) {
  return exchanges.occupy(sceneId, async (scene) => {
    const copy: Scene = {
      ...scene,
      id: newId(),
      title,
      status: "saved",
      lastMessage: scene.head,
      arrivals: [],
      called: false,
      leftBehind: [],
      heldCorrections: [],
      underway: null,
      following: false,
    };
    await store.addScene(copy, async (_, tx) => {
      await copyBranch(tx, scene, copy.id);
      await tx.whispers.set(copy.id, await whispersIn(store, scene));
      return copy;
    });
    await changeServer(store, scene.serverId, (it) => ({
      ...it,
      sceneIds: [...it.sceneIds, copy.id],
    }));
    return copy;
  });
}

/** Puts a saved or ended scene in play in a channel. */
export function openScene(store: Store, saved: Scene, channelId: string, ownerId: string) {
  return store.serverQueue.run(saved.serverId, async () => {
    await assertVacant(store, channelId);
    return store.changeScene(saved.id, async (scene, tx) => {
      if (isOpen(scene)) {
        throw new Refusal(
          `That scene is being played in <#${scene.channelId}>. End it there first.`,
        );
      }
      await tx.channels.set(channelId, scene.id);
      const following = scene.following && ownerId === scene.ownerId;
      const run = scene.run + 1;
      return { ...scene, channelId, ownerId, following, run, status: "playing", arrivals: [] };
    });
  });
}
