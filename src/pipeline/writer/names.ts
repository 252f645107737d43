import { defuse } from "../../models/defuse.ts";
import { isNarrator } from "../../story/card.ts";
import { type CastMember, castMemberNames } from "../../story/cast.ts";
import { isReply, isRound } from "../../story/message.ts";
import { recentLines } from "../../story/players.ts";
import type { SpeakerNames } from "../cleaning/labels.ts";
import { ANY_PLAYER, currentMacros } from "../prompt/expand.ts";
import type { Snapshot } from "../snapshot.ts";
import { withoutNamesakes, withoutOutsiders } from "./passers-by.ts";

/** The names of the cast and the players, past ones too, and those who have only whispered. */
export function everyName(snapshot: Snapshot, except?: CastMember): string[] {
  const { cast, history, players, whispers } = snapshot;
  const names = new Set([
    ...cast.flatMap(castMemberNames),
    ...[...players, ...whispers].map(({ name }) => name),
    ...history.filter(isRound).flatMap(({ lines }) => lines.map(({ name }) => name)),
    ...history
      .filter(isReply)
      .flatMap(({ speaker: { id, name } }) => (id === except?.id ? [] : name)),
  ]);
  return [...names];
}

/** Prompts give a name such as "<Unknown>" defused, so a model may write it either way. */
const bothWays = (names: readonly string[]) => [...new Set([...names, ...names.map(defuse)])];

/** Every label that the model has seen at the start of a line, or that cards have taught it. */
export function speakerNamesFor(whole: Snapshot, member: CastMember): SpeakerNames {
  const narrates = isNarrator(member.card);
  const snapshot = narrates ? withoutOutsiders(whole) : withoutNamesakes(whole, member);
  const { cast, history } = snapshot;
  const speaker = bothWays(castMemberNames(member));
  const anyPlayer = [ANY_PLAYER, currentMacros(snapshot).user, "Player", "User", "{{user}}"];
  const others = bothWays([
    ...anyPlayer,
    ...(narrates ? ["You"] : []),
    ...everyName(snapshot, member),
  ]);
  return {
    speaker,
    others: others.filter((name) => !speaker.includes(name)),
    characters: bothWays([
      ...cast.flatMap(castMemberNames),
      ...history.filter(isReply).map((it) => it.speaker.name),
    ]),
    said: recentLines(history).map(({ text }) => text),
  };
}
