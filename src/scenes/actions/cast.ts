import { quoted, Refusal } from "../../lib/refusal.ts";
import type { Character } from "../../servers/library/characters.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import type { CastMember } from "../../story/cast.ts";
import { sameName } from "../../story/lookup.ts";
import { CAST_LIMIT, type CastRole, type Scene } from "../../story/scene.ts";
import { castOf, roleFor } from "../cast.ts";
import { withNewcomers } from "./presence.ts";

export type CastChange = (cast: CastRole[], members: CastMember[]) => CastRole[];

/** The scene's cast after a change, and without any character who has been deleted. */
export async function changedCast(store: Store, scene: Scene, change: CastChange) {
  const members = await castOf(store, scene);
  const undeleted = scene.cast.filter((role) => members.some(({ id }) => id === role.characterId));
  return change(undeleted, members);
}

export const withCast = async (tx: Transaction, scene: Scene, change: CastChange): Promise<Scene> =>
  withNewcomers(tx, scene, { ...scene, cast: await changedCast(tx.store, scene, change) });

export const changeCast = (store: Store, sceneId: string, change: CastChange): Promise<Scene> =>
  store.changeScene(sceneId, (scene, tx) => withCast(tx, scene, change));

export const alreadyInScene = (name: string): Refusal =>
  new Refusal(`${quoted(name)} is already in this scene. \`/cast speak\` gives them the floor.`);

export function withNewRole(cast: readonly CastRole[], role: CastRole): CastRole[] {
  if (cast.length < CAST_LIMIT) return [...cast, role];
  throw new Refusal(`A cast holds ${CAST_LIMIT}. Make room with \`/cast remove\`.`);
}

export function addToCast(store: Store, sceneId: string, character: Character): Promise<Scene> {
  return changeCast(store, sceneId, (cast, members) => {
    if (
      members.some(({ id, name }) => id === character.id || sameName(name, character.card.name))
    ) {
      throw alreadyInScene(character.card.name);
    }
    return withNewRole(cast, roleFor(character));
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
