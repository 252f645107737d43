import type { Store } from "../../storage/store.ts";
import { isRound, ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";

async function firstLineOf(store: Store, scene: Scene) {
  for await (const message of store.tree(scene.id).onward(scene, ROOT)) {
    if (isRound(message) && message.lines[0]) return message.lines[0];
  }
  return undefined;
}

/**
 * Whether one scene is a copy of the other, or both are copies of a third. Checkpoints and scene
 * files keep the seed. A SillyTavern chat has none, but keeps when it began and when each post was made.
 */
export async function areCopies(store: Store, a: Scene, b: Scene): Promise<boolean> {
  if (a.seed === b.seed) return true;
  if (a.startedAt !== b.startedAt) return false;
  const [one, other] = await Promise.all([firstLineOf(store, a), firstLineOf(store, b)]);
  return !!one && one.at === other?.at && one.name === other.name;
}
