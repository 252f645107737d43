import type { Store } from "../../storage/store.ts";
import { withId, withoutId } from "../../story/roster.ts";
import { changeOpenScene } from "../status.ts";

/** Sets whether a member is pinged when this scene waits for them. */
export const setNotified = (store: Store, sceneId: string, memberId: string, on: boolean) =>
  changeOpenScene(store, sceneId, (scene) => ({
    ...scene,
    notified: (on ? withId : withoutId)(scene.notified, memberId),
  }));
