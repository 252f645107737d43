import { setupOf } from "../content/setups/index.ts";
import { fragmentsOf } from "../servers/library/authoring.ts";
import type { Store } from "../storage/store.ts";
import type { Member } from "../story/cast.ts";
import { fragmentsInScene, type SceneFragments } from "../story/fragments/in-scene.ts";
import type { Scene } from "../story/scene.ts";
import { castOf } from "./cast.ts";
import { assertOpen } from "./lifecycle.ts";

export async function fragmentsIn(
  store: Store,
  scene: Scene,
  cast?: readonly Member[],
): Promise<SceneFragments> {
  const own = await fragmentsOf(store, scene.serverId);
  const members = cast ?? (await castOf(store, scene));
  return fragmentsInScene(own, members, setupOf(scene)?.fragments ?? [], scene.fragments);
}

/** With `on` undefined, the scene follows the server or the card again. */
export function switchInScene(store: Store, sceneId: string, key: string, on: boolean | undefined) {
  return store.changeScene(sceneId, (scene) => {
    assertOpen(scene);
    const { [key]: _, ...others } = scene.fragments;
    return { ...scene, fragments: on === undefined ? others : { ...others, [key]: on } };
  });
}
