import { listOf } from "../lib/text.ts";
import { isOwner, withoutId } from "./roster.ts";
import { mentionOwner, NO_OWNER, type Scene } from "./scene.ts";

/** Few enough for one sentence to name everyone who can read a whisper. */
export const CO_OWNER_LIMIT = 5;

const ownerIdsOf = ({ ownerId, coOwnerIds }: Scene) =>
  withoutId([ownerId, ...coOwnerIds], NO_OWNER);

export const mentionAll = (ids: readonly string[]): string => listOf(ids.map((id) => `<@${id}>`));

/** Everyone who has the owner's commands and Inspector: "@Ana, @Ben and @Cy", or "nobody". */
export const mentionOwners = (scene: Scene): string => mentionAll(ownerIdsOf(scene)) || "nobody";

/** The same as a sentence's subject: "the scene's owner, @Ana," or "the scene's owners, @Ana and @Ben,". */
export function theOwners(scene: Scene): string {
  const several = ownerIdsOf(scene).length > 1;
  return `the scene's ${several ? "owners" : "owner"}, ${mentionOwners(scene)},`;
}

/** "owned by @Ana", or "owned by @Ana, shared with @Ben". */
export function ownedBy(scene: Scene): string {
  const shared = scene.coOwnerIds.length > 0 ? `, shared with ${mentionAll(scene.coOwnerIds)}` : "";
  return `owned by ${mentionOwner(scene)}${shared}`;
}

/** The scene with other owners. Whoever is no longer one of them stops following the Inspector. */
export function withOwners(
  scene: Scene,
  {
    ownerId = scene.ownerId,
    coOwnerIds = scene.coOwnerIds,
  }: Partial<Pick<Scene, "ownerId" | "coOwnerIds">>,
): Scene {
  const owners = { ownerId, coOwnerIds: withoutId(coOwnerIds, ownerId) };
  const followerIds = scene.followerIds.filter((id) => isOwner(owners, id));
  const formerOwnerIds = [...scene.formerOwnerIds, ...ownerIdsOf(scene)].filter(
    (id) => !isOwner(owners, id),
  );
  return { ...scene, ...owners, followerIds, formerOwnerIds };
}

/** Whether a member may have written notes or corrections, which do not record their author. */
export const wasEverOwner = (scene: Scene, id: string): boolean =>
  isOwner(scene, id) || scene.formerOwnerIds.includes(id);

/** Which of the scene's lists of owners holds a member, for their export. */
export function sharedRoleOf({ coOwnerIds, formerOwnerIds }: Scene, id: string) {
  if (coOwnerIds.includes(id)) return "co-owner";
  return formerOwnerIds.includes(id) ? "former owner" : undefined;
}
