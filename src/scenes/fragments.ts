import type { Store } from "../storage/store.ts";
import type { Member } from "../story/cast.ts";
import type { Fragment } from "../story/fragments/fragment.ts";
import { fragmentsInScene, type SceneFragments } from "../story/fragments/in-scene.ts";
import { STARTER_FRAGMENTS } from "../story/fragments/starters.ts";
import type { Scene } from "../story/scene.ts";
import { castOf } from "./cast.ts";
import { assertOpen } from "./lifecycle.ts";

/** A server's own fragments, in run order. */
export async function fragmentsOf(store: Store, serverId: string): Promise<readonly Fragment[]> {
  return (await store.fragments.get(serverId)) ?? STARTER_FRAGMENTS;
}

export async function fragmentsIn(
  store: Store,
  scene: Scene,
  cast?: readonly Member[],
): Promise<SceneFragments> {
  const own = await fragmentsOf(store, scene.serverId);
  return fragmentsInScene(own, cast ?? (await castOf(store, scene)), scene);
}

/** With `on` undefined, the scene follows the server or the card again. */
export function switchInScene(store: Store, sceneId: string, key: string, on: boolean | undefined) {
  return store.changeScene(sceneId, (scene) => {
    assertOpen(scene);
    const { [key]: _, ...others } = scene.fragments;
    return { ...scene, fragments: on === undefined ? others : { ...others, [key]: on } };
  });
}
