import type { Line } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import { type Arrival, isStory } from "./arrivals.ts";
import { sceneIn } from "./lifecycle.ts";
import { changeLine } from "./lines.ts";
import type { Playhouse } from "./playhouse.ts";

// A player's edit or deletion reaches the story on every branch. Nothing is written anew for it.

async function revise(
  { store, rounds }: Playhouse,
  { channelId, postId }: Pick<Arrival, "channelId" | "postId">,
  change: (line: Line) => Line[],
  first: (scene: Scene) => unknown,
): Promise<void> {
  const open = await sceneIn(store, channelId);
  // Posts that are not in the index yet take the same steps as their arrival did, and keep their order.
  const sceneId = open?.id ?? (await store.posts.get(postId))?.sceneId;
  if (sceneId === undefined) return;
  const changing = async (id: string) => {
    await store.changeScene(id, async (now) => {
      await first(now);
      const scene = await changeLine(store, now, postId, change);
      return scene.called && scene.arrivals.length === 0 ? { ...scene, called: false } : scene;
    });
    await rounds.review(id);
  };
  await changing(sceneId);
  // It may belong to a scene that this channel held before.
  const earlier = (await store.posts.get(postId))?.sceneId;
  if (earlier !== undefined && earlier !== sceneId) await changing(earlier);
}

/** `at` is the time of the edit. */
export function takeInEdit(house: Playhouse, edit: Arrival): Promise<void> {
  const { text, attachments, at } = edit;
  const change = (line: Line) => {
    // Events may come out of order, and an older edit must not undo a newer.
    if (at < (line.editedAt ?? 0)) return [line];
    const files = attachments.length > 0 ? attachments : undefined;
    return isStory(edit) ? [{ ...line, text, attachments: files, editedAt: at }] : [];
  };
  // Editing proxy tags into a message has PluralKit copy it after all.
  return revise(
    house,
    edit,
    change,
    () => edit.proxy || house.proxies.remember({ ...edit, at: house.clock.now() }),
  );
}

export function takeInDeletion(house: Playhouse, channelId: string, postId: string): Promise<void> {
  const { proxies, rounds, clock } = house;
  const at = clock.now();
  const awaitCopy = (scene: Scene) =>
    proxies.deleted(channelId, postId) && rounds.awaitProxy(scene, at);
  return revise(house, { channelId, postId }, () => [], awaitCopy);
}
