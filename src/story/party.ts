import { z } from "zod";
import { groupBy } from "../lib/groups.ts";
import { isImported, isRound, type Message, type PlayerLine, ROOT } from "./message.ts";
import { ACTIVE_ROUNDS, recentLines } from "./players.ts";

// The party is the players' characters who belong to the story, however long they have been silent.
// The scene keeps a list of them, so that nothing has to read its whole history to find them. Those of
// a member who has gone stay on that list, and are in the party again if the member comes back.

/** A search for players' lines goes back this many messages at most. */
export const SEARCH_LIMIT = 100;

const entrySchema = z.object({
  memberId: z.string(),
  name: z.string(),
  proxied: z.boolean(),
  /** The ids of their first and latest rounds. An entry without them was added by the owner. */
  rounds: z.object({ first: z.number(), latest: z.number() }).optional(),
});

export const partyListSchema = z.array(entrySchema);

export type PartyEntry = z.infer<typeof entrySchema>;

/** A round, closed or still open. */
interface RoundOfLines {
  id: number;
  lines: readonly PlayerLine[];
}

/** A member has one character of their own, whatever its name, and one for each name that they proxy as. */
const isAuthorOf = ({ memberId, name, proxied, rounds }: PartyEntry, line: PlayerLine) =>
  rounds !== undefined &&
  memberId === line.authorId &&
  (line.proxied ? proxied && name === line.name : !proxied);

/** The list with the round's authors in it, each under the name that they wrote it in. */
export function withAuthors(list: readonly PartyEntry[], { id, lines }: RoundOfLines) {
  const party = [...list];
  for (const line of lines) {
    const at = party.findIndex((entry) => isAuthorOf(entry, line));
    const rounds = { first: party[at]?.rounds?.first ?? id, latest: id };
    const entry = { memberId: line.authorId, name: line.name, proxied: !!line.proxied, rounds };
    party[at === -1 ? party.length : at] = entry;
  }
  return party;
}

const writtenHere = ({ id, lines }: RoundOfLines): RoundOfLines => ({
  id,
  lines: lines.filter((line) => !isImported(line)),
});

/**
 * The stored list, checked against the end of a branch. Whoever joined in its last rounds and has no
 * line there never did: it was deleted, undone, or swapped for a proxy bot's copy. A scene from an
 * earlier release has no list, and gets one from its latest messages.
 */
export function checkedList(stored: readonly PartyEntry[] | undefined, branch: readonly Message[]) {
  const rounds = branch.slice(-SEARCH_LIMIT).filter(isRound).map(writtenHere);
  if (!stored) return rounds.reduce<PartyEntry[]>(withAuthors, []);
  const last = rounds.slice(-ACTIVE_ROUNDS);
  const from = (last.length === ACTIVE_ROUNDS ? last[0] : branch.at(-SEARCH_LIMIT))?.id ?? ROOT;
  const lines = last.flatMap((round) => round.lines);
  const kept = stored.filter(
    (it) => !it.rounds || it.rounds.first < from || lines.some((line) => isAuthorOf(it, line)),
  );
  // Those who are listed keep their entry, since `/persona` may have renamed it since they wrote.
  const isUnlisted = (line: PlayerLine) => !kept.some((it) => isAuthorOf(it, line));
  return last
    .map(({ id, lines }) => ({ id, lines: lines.filter(isUnlisted) }))
    .reduce(withAuthors, kept);
}

export interface PartyMember {
  /** The member's id. An imported player, or a proxy whose sender is unknown, fails `isKnownMember`. */
  id: string;
  name: string;
  proxied: boolean;
  /** The id of the latest round that they wrote in, or `ROOT` if they have yet to write. */
  latest: number;
  /** They wrote in one of the last rounds, or in the open one. */
  active: boolean;
}

/** Of one or more of the party, whoever wrote last. */
export const lastToWrite = (members: readonly PartyMember[]): PartyMember =>
  members.reduce((a, b) => (b.latest >= a.latest ? b : a));

/** Each name once. Several members may proxy as one character, who is then whoever wrote last. */
export const distinctCharacters = (party: readonly PartyMember[]): PartyMember[] =>
  [...groupBy(party, ({ name }) => name).values()].map(lastToWrite);

/**
 * The party at the end of a branch, in the order in which its members came, so that prompts read the
 * same whoever writes. The active go by the name on their latest line, which the model reads too.
 * A character whom several members play is there once for each of them.
 */
export function partyAt(
  stored: readonly PartyEntry[] | undefined,
  branch: readonly Message[],
  isPresent: (memberId: string) => boolean,
  open?: RoundOfLines,
): PartyMember[] {
  const lately = new Set(recentLines(branch));
  const rounds = [
    ...branch
      .filter(isRound)
      .slice(-ACTIVE_ROUNDS)
      .map(({ id, lines }) => ({ id, lines: lines.filter((line) => lately.has(line)) })),
    ...(open ? [open] : []),
  ];
  const lines = rounds.flatMap((round) => round.lines);
  const list = rounds.reduce(withAuthors, checkedList(stored, branch));
  const asMember = (entry: PartyEntry): PartyMember => ({
    id: entry.memberId,
    name: entry.name,
    proxied: entry.proxied,
    latest: entry.rounds?.latest ?? ROOT,
    active: lines.some((line) => isAuthorOf(entry, line)),
  });
  return [...groupBy(list, ({ memberId }) => memberId)]
    .filter(([memberId]) => isPresent(memberId))
    .flatMap(([, own]) => {
      // The owner's entry for a member only stands in until they have written.
      const written = own.filter((it) => it.rounds);
      return distinctCharacters((written.length > 0 ? written : own).map(asMember));
    });
}

/**
 * Those of the party whom a prompt names, in the party's order: all who wrote in the latest round,
 * and then up to `limit` the active, those whom the owner added, and whoever wrote most recently.
 */
export function foremost(party: readonly PartyMember[], added: readonly string[], limit: number) {
  const newest = Math.max(...party.map(({ active, latest }) => (active ? latest : ROOT)));
  const rank = ({ id, active }: PartyMember) => (active ? 2 : Number(added.includes(id)));
  const ranked = party.toSorted((a, b) => rank(b) - rank(a) || b.latest - a.latest);
  return party.filter((it) => (it.active && it.latest === newest) || ranked.indexOf(it) < limit);
}
