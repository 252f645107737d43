import { fragmentsOf } from "../servers/library/authoring.ts";
import { setupOf } from "../servers/library/setups.ts";
import type { Store } from "../storage/store.ts";
import type { CastMember } from "../story/cast.ts";
import type { Fragment } from "../story/fragments/fragment.ts";
import { fragmentsInScene, type SceneFragments } from "../story/fragments/in-scene.ts";
import type { Scene } from "../story/scene.ts";
import { castOf } from "./cast.ts";

export async function fragmentsIn(
  store: Store,
  scene: Scene,
  cast?: readonly CastMember[],
): Promise<SceneFragments> {
  const own = await fragmentsOf(store, scene.serverId);
  const members = cast ?? (await castOf(store, scene));
  const setup = await setupOf(store, scene);
  return fragmentsInScene(own, members, setup?.fragments ?? [], scene.fragments);
}

/** The server's fragments and the scene's. A new one that shared an id would hide one, or be hidden. */
export const fragmentsAround = async (
  store: Store,
  serverId: string,
  scene: Scene | undefined,
): Promise<readonly Fragment[]> =>
  scene ? (await fragmentsIn(store, scene)).defined : fragmentsOf(store, serverId);
