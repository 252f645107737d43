import { Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import type { Store } from "../../storage/store.ts";
import { withId, withoutId } from "../../story/roster.ts";
import type { Scene, SceneSettings } from "../../story/scene.ts";
import { type Actor, authorize } from "../access.ts";
import type { Exchanges } from "../exchange/exchanges.ts";
import { changeOpenScene } from "../status.ts";

/** An exchange that is running finishes. Nothing that players write from now on is story. */
export function pauseScene(store: Store, id: string): Promise<Scene> {
  return changeOpenScene(store, id, (scene) => {
    if (scene.status === "paused") {
      throw new Refusal("The scene is already paused. Go on with `/scene resume`.");
    }
    return { ...scene, status: "paused" };
  });
}

export function resumeScene(store: Store, id: string): Promise<Scene> {
  return changeOpenScene(store, id, (scene) => {
    if (scene.status === "playing") throw new Refusal("The scene is not paused. Just write.");
    return { ...scene, status: "playing" };
  });
}

export async function endScene(store: Store, exchanges: Exchanges, id: string): Promise<void> {
  await changeOpenScene(store, id, (scene) => ({ ...scene, status: "ended" }));
  await exchanges.stop(id);
  await store.changeScene(id, (scene) => ({ ...scene, underway: null }));
}

export function configureScene(
  store: Store,
  id: string,
  actor: Actor,
  change: Partial<Pick<Scene, "title" | "premise">>,
  settings: Partial<SceneSettings> = {},
): Promise<Scene> {
  return changeOpenScene(store, id, (scene) => {
    const title = oneLine(change.title ?? "") || scene.title;
    const authorsNoteBy = settings.note === undefined ? scene.authorsNoteBy : actor.id;
    return {
      ...scene,
      ...change,
      title,
      settings: { ...scene.settings, ...settings },
      authorsNoteBy,
    };
  });
}

/** Sets the owner's private note for the next exchange. An empty one takes it back. */
export const setNote = (store: Store, id: string, actor: Actor, note: string): Promise<Scene> =>
  store.changeScene(id, (scene) => ({ ...scene, note, noteBy: actor.id }));

/** Sets whether an owner or co-owner is sent the Inspector after each exchange. */
export function setFollowing(store: Store, id: string, actor: Actor, on: boolean): Promise<Scene> {
  return store.changeScene(id, (scene) => {
    // They may have lost the scene since their command arrived.
    authorize("owner", actor, scene);
    return { ...scene, followerIds: (on ? withId : withoutId)(scene.followerIds, actor.id) };
  });
}

export async function attachLorebook(store: Store, sceneId: string, id: string, on: boolean) {
  await store.changeScene(sceneId, (scene) => {
    const others = scene.lorebooks.filter((it) => it !== id);
    return { ...scene, lorebooks: on ? [...others, id] : others };
  });
}

/** With `on` undefined, the scene follows the server or the card again. */
export function switchFragment(
  store: Store,
  sceneId: string,
  key: string,
  on: boolean | undefined,
) {
  return changeOpenScene(store, sceneId, (scene) => {
    const { [key]: _, ...others } = scene.fragments;
    return { ...scene, fragments: on === undefined ? others : { ...others, [key]: on } };
  });
}
