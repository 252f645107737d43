import { quoted, Refusal } from "../../lib/refusal.ts";
import type { Character } from "../../servers/library/characters.ts";
import type { Store } from "../../storage/store.ts";
import type { CastMember } from "../../story/cast.ts";
import { sameName } from "../../story/lookup.ts";
import { CAST_LIMIT, type CastRole, type Scene } from "../../story/scene.ts";
import { castOf, roleFor } from "../cast.ts";

function changeCast(
  store: Store,
  sceneId: string,
  change: (cast: CastRole[], members: CastMember[]) => CastRole[],
) {
  return store.changeScene(sceneId, async (scene) => {
    const members = await castOf(store, scene);
    const undeleted = scene.cast.filter((role) =>
      members.some(({ id }) => id === role.characterId),
    );
    return { ...scene, cast: change(undeleted, members) };
  });
}

export function addToCast(store: Store, sceneId: string, character: Character): Promise<Scene> {
  return changeCast(store, sceneId, (cast, members) => {
    if (members.some(({ name }) => sameName(name, character.card.name))) {
      throw new Refusal(
        `${quoted(character.card.name)} is already in this scene. \`/cast speak\` gives them the floor.`,
      );
    }
    if (cast.length >= CAST_LIMIT) {
      throw new Refusal(`A cast holds ${CAST_LIMIT}. Make room with \`/cast remove\`.`);
    }
    return [...cast, roleFor(character)];
  });
}

export function removeFromCast(store: Store, sceneId: string, id: string): Promise<Scene> {
  return changeCast(store, sceneId, (cast) => cast.filter((role) => role.characterId !== id));
}

export function changeRole(store: Store, sceneId: string, id: string, change: Partial<CastRole>) {
  return changeCast(store, sceneId, (cast) =>
    cast.map((role) => (role.characterId === id ? { ...role, ...change } : role)),
  );
}

/** `position` counts from 1. Past the end means last. */
export function moveInCast(store: Store, sceneId: string, id: string, position: number) {
  return changeCast(store, sceneId, (cast) =>
    cast
      .filter((role) => role.characterId !== id)
      .toSpliced(position - 1, 0, ...cast.filter((role) => role.characterId === id)),
  );
}
