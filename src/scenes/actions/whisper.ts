import type { Store } from "../../storage/store.ts";
import type { CastMember } from "../../story/cast.ts";
import { withWhisper } from "../../story/whispers.ts";
import type { Actor } from "../access.ts";
import { playingAs } from "../personas.ts";
import { changeOpenScene } from "../status.ts";

export async function whisper(
  store: Store,
  sceneId: string,
  actor: Actor,
  to: CastMember,
  text: string,
) {
  await changeOpenScene(store, sceneId, async (scene, tx) => {
    const { name } = await playingAs(tx, scene, actor);
    const told = { authorId: actor.id, name, characterId: to.id, text };
    await tx.whispers.set(sceneId, withWhisper((await tx.whispers.get(sceneId)) ?? [], told));
    return scene;
  });
}
