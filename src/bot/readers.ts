import { PermissionFlagsBits } from "discord.js";

// Without the Server Members intent, Troupe cannot know who has which role. So two channels are
// compared for every member that there could be, whatever their roles.

const { ViewChannel: VIEW, ReadMessageHistory: HISTORY } = PermissionFlagsBits;
const READ = VIEW | HISTORY;

export interface Overwrite {
  allow: bigint;
  deny: bigint;
}

/** A role or a single member: what the server grants it, and its overwrites in the two channels. */
export interface Grants {
  base: bigint;
  from: Overwrite;
  to: Overwrite;
}

export const NO_OVERWRITE: Overwrite = { allow: 0n, deny: 0n };
const NO_GRANTS: Grants = { base: 0n, from: NO_OVERWRITE, to: NO_OVERWRITE };

/** The work grows with the cube of this. Real channels have a handful. */
const MOST_DISTINCT_GRANTS = 30;

/** One of each set of grants that differ in what they let someone read, and one that grants nothing. */
function distinct(all: readonly Grants[]): Grants[] {
  const keyOf = ({ base, from, to }: Grants) =>
    [base, from.allow, from.deny, to.allow, to.deny].map((bits) => bits & READ).join();
  return [...new Map([NO_GRANTS, ...all].map((it) => [keyOf(it), it])).values()];
}

/**
 * Three roles are enough to show a difference: one that lets its holder view the second channel,
 * one that lets them read its history, and one that shuts them out of the first.
 */
function* threesOf(roles: readonly Grants[]): Generator<Grants[]> {
  for (const [i, first] of roles.entries()) {
    for (const [j, second] of roles.slice(i).entries()) {
      for (const third of roles.slice(i + j)) yield [first, second, third];
    }
  }
}

/** Discord applies overwrites in tiers: @everyone's, the roles', the member's. Within one, allow wins. */
function permissionsIn(channel: "from" | "to", tiers: readonly (readonly Grants[])[]): bigint {
  let granted = 0n;
  for (const tier of tiers) for (const { base } of tier) granted |= base;
  for (const tier of tiers) {
    for (const it of tier) granted &= ~it[channel].deny;
    for (const it of tier) granted |= it[channel].allow;
  }
  return granted & READ;
}

/**
 * Whether anyone who could read `to` could read as much of `from`. Someone without Read Message
 * History still reads posts as they arrive. `members` are those with overwrites of their own.
 */
export function readersAreShared(
  everyone: Grants,
  roles: readonly Grants[],
  members: readonly Grants[],
): boolean {
  const [someRoles, someMembers] = [distinct(roles), distinct(members)];
  if (someRoles.length + someMembers.length > MOST_DISTINCT_GRANTS) return false;
  for (const held of threesOf(someRoles)) {
    for (const member of someMembers) {
      const tiers = [[everyone], held, [member]];
      const to = permissionsIn("to", tiers);
      if (to & VIEW && to & ~permissionsIn("from", tiers)) return false;
    }
  }
  return true;
}
