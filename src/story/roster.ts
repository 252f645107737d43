import { z } from "zod";

/**
 * Who may play in a scene, and who has passed in the open round. The lists hold member ids. A
 * member is `removed`, uninvited (while `closed`), has `left`, or else is present.
 */
export const rosterSchema = z.object({
  /** When closed, only the owner and the invited are part of the story. */
  closed: z.boolean().default(false),
  invited: z.array(z.string()).default([]),
  /** Kept out by the owner. */
  removed: z.array(z.string()).default([]),
  /** Gone by their own choice, until they write again. */
  left: z.array(z.string()).default([]),
  passed: z.array(z.string()).default([]),
  /** Those whom rounds wait for although they have not written, and for how many more rounds. */
  expected: z.array(z.object({ id: z.string(), rounds: z.number() })).default([]),
});

export type Roster = z.infer<typeof rosterSchema>;

export const withId = (ids: readonly string[], id: string): string[] => [...new Set([...ids, id])];
export const withoutId = (ids: readonly string[], id: string): string[] =>
  ids.filter((it) => it !== id);

type Owners = { ownerId: string; coOwnerIds: readonly string[] };
type Table = Owners & { roster: Roster };

/** Whether a member has the owner's commands and Inspector, as the owner or a co-owner. */
export const isOwner = ({ ownerId, coOwnerIds }: Owners, id: string): boolean =>
  id === ownerId || coOwnerIds.includes(id);

export function mayPlay(table: Table, id: string): boolean {
  if (isOwner(table, id)) return true;
  const { roster } = table;
  return !roster.removed.includes(id) && (!roster.closed || roster.invited.includes(id));
}

/** The author of a dice bot's roll that could not be traced to a member. That is no player. */
export const UNKNOWN_ROLLER = "dice-bot";

export const isPresent = (scene: Table, id: string): boolean =>
  id !== UNKNOWN_ROLLER && mayPlay(scene, id) && !scene.roster.left.includes(id);
