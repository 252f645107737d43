import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import type { Tree } from "../../storage/tree.ts";
import type { SkipRecord } from "../../story/exchange.ts";
import {
  NO_PINS,
  type Pin,
  type PinnedPost,
  pinnedIn,
  type ScenePins,
  whySetAside,
  withBranch,
} from "../../story/memory/pins.ts";
import type { Scene } from "../../story/scene.ts";

/** `ScenePins.branch` is saved anew once the story is this many messages past it. */
const BRANCH_SAVED_EVERY = 50;

const DAMAGED: SkipRecord = {
  subject: "Pins",
  code: "unreadable",
  text: "They cannot be read, and are left out. Ask the host to repair the database.",
};

/** The pins, with their `branch` worked out for the one that ends at `leaf`. */
export async function pinsAt(tree: Tree, all: ScenePins, leaf: number): Promise<ScenePins> {
  if (all.pins.length === 0) return { ...all, branch: { leaf, has: [] } };
  const { fork, entering } = await tree.between(all.branch.leaf, leaf);
  const had = all.branch.has.filter((id) => id <= fork);
  const has = new Set([...had, ...entering.map(({ id }) => id)]);
  return withBranch(all, leaf, (id) => has.has(id));
}

/** A scene's pins as they stand at `leaf`. Do not call it inside a change to the scene. */
export async function readPins(store: Store, scene: Scene, leaf = scene.head): Promise<ScenePins> {
  const read = async () => (await store.pins.get(scene.id)) ?? NO_PINS;
  const tree = store.tree(scene.id);
  const { pins, branch } = await read();
  if (pins.length > 0 && Math.abs(leaf - branch.leaf) > BRANCH_SAVED_EVERY) {
    // The scene's queue keeps this from overwriting a new pin. The scene itself does not change.
    await store.changeScene(scene.id, async (now) => {
      await store.pins.set(scene.id, await pinsAt(tree, await read(), leaf));
      return now;
    });
  }
  return pinsAt(tree, await read(), leaf);
}

/** Remember's pins among these, each with its message, unless what it points to has gone. */
export async function pinnedPosts(store: Store, scene: Scene, pins: readonly Pin[]) {
  const own = pins.filter((pin) => pin.kind === "post");
  await store.messages.preload(own.map(({ message }) => [scene.id, message]));
  const posts: PinnedPost[] = [];
  for (const pin of own) {
    const message = await store.tree(scene.id).find(pin.message).catch(unlessUnreadable);
    if (message && pinnedIn(message, pin)) posts.push({ pin, message });
  }
  return posts;
}

/** The pins that may be recalled or found on the branch that ends at `leaf`. */
export async function pinsInForce(store: Store, scene: Scene, leaf = scene.head) {
  const all = await readPins(store, scene, leaf).catch(unlessUnreadable);
  const { pins, branch } = all ?? NO_PINS;
  const inForce = pins.filter((it) => branch.has.includes(it.message) && !whySetAside(it, scene));
  return {
    typedPins: inForce.filter((pin) => pin.kind === "typed"),
    postPins: await pinnedPosts(store, scene, inForce),
    unreadable: all ? [] : [DAMAGED],
  };
}
