import type { Store } from "../../storage/store.ts";
import type { LinkedStory, OtherScene } from "../../story/memory/linked-story.ts";
import { castIdsOf, type Scene } from "../../story/scene.ts";
import { linkedScenes } from "../campaign/linked.ts";
import type { ChannelAudiences } from "../ports.ts";
import { pinsInForce } from "./pins.ts";

export const asOtherScene = ({ id, head, title }: Scene): OtherScene => ({
  sceneId: id,
  leaf: head,
  title,
});

export async function linkedStoryOf(store: Store, scene: Scene): Promise<LinkedStory> {
  const { typedPins, postPins } = await pinsInForce(store, scene);
  return { from: asOtherScene(scene), castIds: castIdsOf(scene), typedPins, postPins };
}

/** A member who is using a command in a scene. */
export interface SceneViewer {
  store: Store;
  audiences: ChannelAudiences;
  scene: Scene;
  actor: { id: string };
}

/** The other scenes that a member may be shown in this one: those that reach it, and that they can see. */
export async function scenesShownTo({ store, audiences, scene, actor }: SceneViewer) {
  const linked = await linkedScenes({ store, channelSync: { audiences } }, scene);
  const sees = await Promise.all(linked.map((it) => audiences.maySee(actor.id, it.channelId)));
  return linked.filter((_, at) => sees[at]);
}
