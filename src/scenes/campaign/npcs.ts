import { sameName } from "../../story/lookup.ts";
import { castIdsOf, type Scene } from "../../story/scene.ts";
import { type SceneViewer, scenesShownTo } from "../memory/other-scenes.ts";

/**
 * The character of this name whom `/cast npc` has made in another scene of the campaign. Messages
 * name their witnesses by id, so a character remembers that scene only if they keep this one.
 */
export async function npcElsewhere(
  viewer: SceneViewer,
  name: string,
): Promise<{ id: string; scene: Scene } | undefined> {
  const isHere = (id: string) => castIdsOf(viewer.scene).includes(id);
  return (await scenesShownTo(viewer))
    .flatMap((scene) =>
      scene.cast.flatMap(({ characterId: id, npc }) =>
        npc && sameName(npc.name, name) && !isHere(id) ? { id, scene } : [],
      ),
    )
    .at(-1);
}
