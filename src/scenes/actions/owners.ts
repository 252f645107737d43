import { Refusal } from "../../lib/refusal.ts";
import type { Store } from "../../storage/store.ts";
import { CO_OWNER_LIMIT, mentionAll, withOwners } from "../../story/owners.ts";
import { withId, withoutId } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { type Actor, authorize } from "../access.ts";
import { changeOpenScene } from "../status.ts";

// Changes to who owns a scene. Each checks access inside its change, since the owner may have
// changed since the command arrived.

function assertNotOwner({ ownerId }: Scene, memberId: string): void {
  if (memberId !== ownerId) return;
  throw new Refusal(`<@${ownerId}> already owns this scene. Name someone else as \`member\`.`);
}

/** The former owner keeps nothing. Co-owners stay. */
export function handOver(store: Store, id: string, actor: Actor, ownerId: string): Promise<Scene> {
  return changeOpenScene(store, id, (scene) => {
    authorize("soleOwnerOrManager", actor, scene);
    assertNotOwner(scene, ownerId);
    return withOwners(scene, { ownerId });
  });
}

export function addCoOwner(store: Store, id: string, actor: Actor, memberId: string) {
  return changeOpenScene(store, id, (scene) => {
    const { coOwnerIds } = scene;
    authorize("soleOwnerOrManager", actor, scene);
    assertNotOwner(scene, memberId);
    if (coOwnerIds.includes(memberId)) throw new Refusal(`<@${memberId}> is already a co-owner.`);
    if (coOwnerIds.length >= CO_OWNER_LIMIT) {
      throw new Refusal(
        `A scene has at most ${CO_OWNER_LIMIT} co-owners, and this one has ${mentionAll(coOwnerIds)}. Take a share back with \`share:false\` first.`,
      );
    }
    return withOwners(scene, { coOwnerIds: withId(coOwnerIds, memberId) });
  });
}

/** A co-owner may do this only to themselves. */
export function removeCoOwner(store: Store, id: string, actor: Actor, memberId: string) {
  return changeOpenScene(store, id, (scene) => {
    if (memberId !== actor.id) authorize("soleOwnerOrManager", actor, scene);
    if (!scene.coOwnerIds.includes(memberId)) {
      throw new Refusal(
        memberId === scene.ownerId
          ? `<@${memberId}> is the owner. Name a co-owner as \`member\`, or hand the scene over by leaving \`share\` out.`
          : `<@${memberId}> is not a co-owner. \`/scene show\` lists them.`,
      );
    }
    return withOwners(scene, { coOwnerIds: withoutId(scene.coOwnerIds, memberId) });
  });
}
