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

/** Those of the scene's two notes that a member set. One from a file or an earlier release is the owner's. */
export function notesBy(scene: Scene, id: string): { note?: string; authorsNote?: string } {
  const { ownerId, noteBy = ownerId, authorsNoteBy = ownerId } = scene;
  return {
    ...(noteBy === id && { note: scene.note }),
    ...(authorsNoteBy === id && { authorsNote: scene.settings.note }),
  };
}

/** Whether exchanges and held corrections, which name no author, may have a member's words as an owner. */
export const wasEverOwner = (scene: Scene, id: string): boolean =>
  isOwner(scene, id) || scene.formerOwnerIds.includes(id);

/** What kind of owner a member is or was, for their export. */
export function ownerRoleOf({ ownerId, coOwnerIds, formerOwnerIds }: Scene, id: string) {
  if (id === ownerId) return "owner";
  if (coOwnerIds.includes(id)) return "co-owner";
  return formerOwnerIds.includes(id) ? "former owner" : undefined;
}
