import { type CastMember, castMemberNames, NARRATOR } from "../../story/cast.ts";
import { isReply, isRound, type Message } from "../../story/message.ts";
import { nameWords } from "../../story/names.ts";
import { readAlike } from "../../story/new-names.ts";
import type { Snapshot } from "../snapshot.ts";

/** The name that the owner made up for a post, with `/narrate as:`. */
function passerByIn(message: Message): string | undefined {
  if (!isReply(message) || !message.narrated) return undefined;
  const { id, name } = message.speaker;
  return id === NARRATOR.id && name !== NARRATOR.name ? name : undefined;
}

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
