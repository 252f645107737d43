import { currentRequest } from "../../story/message.ts";
import { playersSection } from "../prompt/players.ts";
import { inert, instructions } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { DIRECT_SCENE } from "./tool.ts";

function planRequest({ cast, scene, history }: Snapshot): string {
  const names = cast.filter(({ muted }) => !muted).map(({ name }) => name);
  const replies = currentRequest(history).flatMap((line) => {
    const target = cast.find(({ id }) => id === line.replyTo);
    return target ? [`${inert(line.name)} is replying to ${target.name}.`] : [];
  });
  return [
    `speaking_plan: who replies now, in order. Choose at most ${scene.settings.maxReplies} from: ${names.join(", ")}.`,
    "Whoever was spoken to goes first. Add another only if they have a reason to react.",
    "Give each a cue: one short sentence on what they do or want, not their words.",
    "Use [] only if the players are talking among themselves and nobody would react.",
    ...new Set(replies),
  ].join("\n");
}

export function directorTask(snapshot: Snapshot): string {
  return instructions(
    playersSection(snapshot),
    `You are the Director. Write no story. Call ${DIRECT_SCENE} with:`,
    planRequest(snapshot),
  );
}
