import { defuse } from "../../models/defuse.ts";
import { isNarrator } from "../../story/card.ts";
import type { CastMember } from "../../story/cast.ts";
import { isRound } from "../../story/message.ts";
import type { Snapshot } from "../snapshot.ts";
import { section } from "./text.ts";

/** Whose turns the latest round holds: its player's, if they wrote in it, and then the cast's. */
function latestTurns({ scene: { initiative }, recent, cast }: Snapshot) {
  const round = recent.findLast(isRound);
  const move = initiative?.moves.find((it) => it.round === round?.id);
  const playerId = move && initiative?.order[move.from]?.id;
  const player = round?.lines.findLast(({ authorId }) => authorId === playerId)?.name;
  const speakers = move?.speakerIds.flatMap((id) => cast.find((it) => it.id === id) ?? []) ?? [];
  return { player, speakers: speakers.filter(({ card }) => !isNarrator(card)) };
}

/** Under initiative, tells the Writer of `speaker`'s reply, or else the Director, whose turn it is. */
export function turnSection(snapshot: Snapshot, speaker?: CastMember): string {
  if (!snapshot.scene.initiative) return "";
  const { player, speakers } = latestTurns(snapshot);
  const own = speaker && !isNarrator(speaker.card) ? speaker.name : player;
  const names = (speaker ? [own] : [player, ...speakers.map(({ name }) => name)]).filter(
    (it) => it !== undefined,
  );
  const whose =
    names.length > 0 ? `It is ${names.map((it) => `${defuse(it)}'s turn`).join(", then ")}. ` : "";
  return section("Initiative", `${whose}Nobody acts out of turn.`);
}
