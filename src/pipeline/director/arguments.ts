import { oneLine } from "../../lib/text.ts";
import { inert } from "../../models/inert.ts";
import type { DirectorField, Mood } from "../../story/fragments/fragment.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import { currentRequest } from "../../story/message.ts";
import type { PassContext } from "../context.ts";
import { descriptionOf } from "../prompt/expand.ts";
import type { Parameter, Schema } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { currentShapeOf, type StateInScene, stateRequestFor } from "../state/request.ts";
import { directorChooses, needsReply, type SpeakerChoice } from "./plan.ts";
import { FIELD_TYPES, moodsShape, planShape } from "./tool.ts";

/** One argument of `direct_scene`, and what the Director is to put in it. */
export interface DirectorArgument extends Parameter {
  label: string;
  text: string;
}

const CUE = "a cue: one short sentence on what they do or want, not their words.";

function planArgument(
  { snapshot, start }: PassContext,
  fixed: SpeakerChoice | undefined,
): DirectorArgument {
  const { cast, scene, history } = snapshot;
  const ask = (schema: Schema, ...lines: string[]) => ({
    key: "speaking_plan",
    label: "",
    text: lines.join("\n"),
    schema,
    required: true,
  });
  const [only] = fixed?.plan ?? [];
  if (only) {
    return ask(planShape([only.name], 1, 1), `${only.name} alone replies now. Give them ${CUE}`);
  }

  const names = cast.filter(({ muted }) => !muted).map(({ name }) => name);
  const needed = needsReply(snapshot, start.occasion);
  const replies = currentRequest(history).flatMap((line) => {
    const target = cast.find(({ id }) => id === line.replyTo);
    return target ? [`${inert(line.name)} is replying to ${target.name}.`] : [];
  });
  return ask(
    planShape(names, scene.settings.maxReplies, needed ? 1 : 0),
    `who replies now, in order. Choose at most ${scene.settings.maxReplies} from: ${names.join(", ")}.`,
    "Whoever was spoken to goes first. Add another only if they have a reason to react.",
    `Give each ${CUE}`,
    needed
      ? "The players are waiting for a reply, so choose at least one."
      : "Use [] only if the players are talking among themselves and nobody would react.",
    ...new Set(replies),
  );
}

function moodsArgument(snapshot: Snapshot, moods: readonly InScene<Mood>[]): DirectorArgument {
  const lines = moods.map((mood) => {
    const on = snapshot.cooldowns.moods.includes(mood.id) ? " (on now)" : "";
    return `- ${mood.id}${on}: ${oneLine(descriptionOf(mood, snapshot))}`;
  });
  const text = ["the ids of the moods that fit this moment, or [] if none does.", ...lines];
  const schema = moodsShape(moods.map(({ id }) => id));
  return { key: "moods", label: "", text: text.join("\n"), schema };
}

function fieldArgument(snapshot: Snapshot, field: InScene<DirectorField>): DirectorArgument {
  const { schema, wording } = FIELD_TYPES[field.type];
  const text = `${descriptionOf(field, snapshot)}\n${wording} ${field.required ? "Required." : "Leave it out if it does not apply."}`;
  const { id: key, label, required } = field;
  return { key, label, text, schema, required };
}

function valueArgument(snapshot: Snapshot, value: StateInScene): DirectorArgument {
  const need = value.required ? "Required." : "Leave it out if it stays the same.";
  const text = `${stateRequestFor(snapshot, snapshot.state, value)} ${need}`;
  const { id: key, label, required } = value;
  return { key, label, text, schema: currentShapeOf(snapshot, value), required };
}

interface DirectorInputs {
  /** The speakers, if the Director does not choose them. */
  fixed: SpeakerChoice | undefined;
  moods: readonly InScene<Mood>[];
  fields: readonly InScene<DirectorField>[];
  kept: readonly StateInScene[];
  decisions: string;
}

/** What each of the Director's calls asks for. */
export function directorCalls(
  context: PassContext,
  { fixed, moods, fields, kept, decisions }: DirectorInputs,
): DirectorArgument[][] {
  const { snapshot, start } = context;
  const general = [
    planArgument(context, fixed),
    ...(moods.length > 0 ? [moodsArgument(snapshot, moods)] : []),
  ];
  const own = [
    ...fields.map((field) => fieldArgument(snapshot, field)),
    ...kept.filter(({ mode }) => mode === "value").map((value) => valueArgument(snapshot, value)),
  ];
  const calls = snapshot.server.individual
    ? [general, ...own.map((ask) => [ask])]
    : [[...general, ...own]];
  // A call that could only confirm a fixed speaker is skipped, unless a new take needs a new cue.
  const recue = start.occasion.kind === "retake" && directorChooses(snapshot);
  return fixed && calls[0]?.length === 1 && !decisions && !recue ? calls.slice(1) : calls;
}
