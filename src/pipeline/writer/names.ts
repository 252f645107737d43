import { type CastMember, castMemberNames } from "../../story/cast.ts";
import { isReply, isRound } from "../../story/message.ts";
import { recentLines } from "../../story/players.ts";
import type { SpeakerNames } from "../cleaning/labels.ts";
import { ANY_PLAYER, currentMacros } from "../prompt/expand.ts";
import type { Snapshot } from "../snapshot.ts";

/** The names of the cast and the players, past ones too. */
export function everyName({ cast, history, players }: Snapshot, except?: CastMember): string[] {
  const names = new Set([
    ...cast.flatMap(castMemberNames),
    ...players.map(({ name }) => name),
    ...history.filter(isRound).flatMap(({ lines }) => lines.map(({ name }) => name)),
    ...history
      .filter(isReply)
      .flatMap(({ speaker: { id, name } }) => (id === except?.id ? [] : name)),
  ]);
  return [...names];
}

/** Every label that the model has seen at the start of a line, or that cards have taught it. */
export function speakerNamesFor(snapshot: Snapshot, member: CastMember): SpeakerNames {
  const speaker = castMemberNames(member);
  const anyPlayer = [ANY_PLAYER, currentMacros(snapshot).user, "Player", "User", "{{user}}"];
  const others = [...anyPlayer, ...everyName(snapshot, member)];
  const { cast, history } = snapshot;
  return {
    speaker,
    others: others.filter((name) => !speaker.includes(name)),
    characters: [
      ...cast.flatMap(castMemberNames),
      ...history.filter(isReply).map((it) => it.speaker.name),
    ],
    said: recentLines(history).map(({ text }) => text),
  };
}
