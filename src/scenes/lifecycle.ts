import { Refusal } from "../lib/refusal.ts";
import { oneLine } from "../lib/text.ts";
import { unlessUnreadable } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import { isOpen, type Scene, type SceneSettings } from "../story/scene.ts";
import type { Playhouse } from "./playhouse.ts";

/** The scene that a channel hosts now, playing or paused. An unreadable one leaves it free. */
export async function sceneIn(store: Store, channelId: string): Promise<Scene | undefined> {
  const id = await store.channels.get(channelId);
  const scene =
    id === undefined ? undefined : await store.scenes.require(id).catch(unlessUnreadable);
  return scene && isOpen(scene) && scene.channelId === channelId ? scene : undefined;
}

export async function assertReadable(store: Store, channelId: string): Promise<void> {
  const id = await store.channels.get(channelId);
  if (id === undefined || (await store.scenes.require(id).catch(unlessUnreadable))) return;
  throw new Refusal(
    "This channel's scene is damaged or comes from a newer Troupe, and is kept as it is for the host. To play on, start another with `/scene start`.",
  );
}

export async function assertVacant(store: Store, channelId: string): Promise<void> {
  if (await sceneIn(store, channelId)) {
    throw new Refusal(
      "This channel already has a scene. Its owner can finish it with `/scene end`, or you can use a thread.",
    );
  }
}

export function assertOpen(scene: Scene): void {
  if (!isOpen(scene)) {
    throw new Refusal("That scene has ended. Its owner can bring it back with `/scene open`.");
  }
}

export function assertPlaying(scene: Scene): void {
  assertOpen(scene);
  if (scene.status === "paused") {
    throw new Refusal("The scene is paused. Its owner can go on with `/scene resume`.");
  }
}

/** An exchange that is running finishes; nothing that players write from now on is story. */
export function pauseScene({ store }: Playhouse, id: string): Promise<Scene> {
  return store.changeScene(id, (scene) => {
    assertOpen(scene);
    if (scene.status === "paused") {
      throw new Refusal("The scene is already paused. Go on with `/scene resume`.");
    }
    return { ...scene, status: "paused" };
  });
}

export async function resumeScene({ store, rounds }: Playhouse, id: string): Promise<void> {
  await store.changeScene(id, (scene) => {
    assertOpen(scene);
    if (scene.status === "playing") throw new Refusal("The scene is not paused. Just write.");
    return { ...scene, status: "playing" };
  });
  await rounds.review(id);
}

export async function endScene({ store, stage, exchanges }: Playhouse, id: string): Promise<void> {
  await store.changeScene(id, (scene) => {
    assertOpen(scene);
    return { ...scene, status: "ended" };
  });
  await exchanges.stop(id);
  await store.changeScene(id, (scene) => ({ ...scene, underway: null }));
  void stage.show(id);
}

export async function configureScene(
  { store, rounds }: Playhouse,
  id: string,
  change: Partial<Pick<Scene, "title" | "premise" | "ownerId">>,
  settings: Partial<SceneSettings> = {},
): Promise<Scene> {
  const scene = await store.changeScene(id, (now) => {
    assertOpen(now);
    const title = oneLine(change.title ?? "") || now.title;
    const following = now.following && (change.ownerId ?? now.ownerId) === now.ownerId;
    return { ...now, ...change, title, following, settings: { ...now.settings, ...settings } };
  });
  await rounds.review(id);
  return scene;
}
