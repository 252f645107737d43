import { type CastMember, castMemberNames, isPasserBy } from "../../story/cast.ts";
import { isReply, isRound, type Message } from "../../story/message.ts";
import { nameWords } from "../../story/names.ts";
import { readAlike } from "../../story/new-names.ts";
import type { Snapshot } from "../snapshot.ts";

// A reply is cut at the name of anyone else who has spoken. These leave out whoever should not count.

/** The snapshot without the replies of those who are not in the cast, whom a narrator may voice. */
export function withoutOutsiders(snapshot: Snapshot): Snapshot {
  const names = snapshot.cast.map(({ name }) => name);
  const history = snapshot.history.filter((it) => !isReply(it) || names.includes(it.speaker.name));
  return { ...snapshot, history };
}

const passerByIn = (message: Message): string | undefined =>
  isReply(message) && isPasserBy(message.speaker) ? message.speaker.name : undefined;

const shareAWord = (a: string, b: string) =>
  readAlike(a, b) || nameWords(a).some((word) => nameWords(b).includes(word));

/**
 * The snapshot without the passers-by who share a word of their name with `member` or a player.
 * Beside a passer-by "Mira", the label "Mira:" must still mean Mira Vane.
 */
export function withoutNamesakes(snapshot: Snapshot, member: CastMember): Snapshot {
  const { history, players } = snapshot;
  const passersBy = new Set(history.flatMap((message) => passerByIn(message) ?? []));
  if (passersBy.size === 0) return snapshot;
  const authors = [...players, ...history.filter(isRound).flatMap(({ lines }) => lines)];
  const people = [...new Set([...castMemberNames(member), ...authors.map(({ name }) => name)])];
  const ignored = new Set<string | undefined>(
    [...passersBy].filter((name) => people.some((other) => shareAWord(name, other))),
  );
  return { ...snapshot, history: history.filter((message) => !ignored.has(passerByIn(message))) };
}
