import { oneLine } from "../../lib/text.ts";
import { inert } from "../../models/inert.ts";
import type { DirectorField, Mood } from "../../story/fragments/fragment.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import { currentRequest } from "../../story/message.ts";
import { describe } from "../prompt/expand.ts";
import type { Parameter, Schema } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { requestFor, type StateInScene, shapeNow } from "../state/request.ts";
import type { Work } from "../work.ts";
import { type Casting, directorChooses, needsReply } from "./plan.ts";
import { fieldShape, moodsShape, planShape } from "./tool.ts";

/** One argument of `direct_scene`, and what the Director is to put in it. */
export interface Ask extends Parameter {
  label: string;
  text: string;
}

const CUE = "a cue: one short sentence on what they do or want, not their words.";

function planAsk({ snapshot, entry }: Work, settled: Casting | undefined): Ask {
  const { cast, scene, history } = snapshot;
  const ask = (schema: Schema, ...lines: string[]) => ({
    key: "speaking_plan",
    label: "",
    text: lines.join("\n"),
    schema,
    required: true,
  });
  const [only] = settled?.plan ?? [];
  if (only) {
    return ask(planShape([only.name], 1, 1), `${only.name} alone replies now. Give them ${CUE}`);
  }

  const names = cast.filter(({ muted }) => !muted).map(({ name }) => name);
  const needed = needsReply(snapshot, entry.occasion);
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

function moodsAsk(snapshot: Snapshot, moods: readonly InScene<Mood>[]): Ask {
  const lines = moods.map((mood) => {
    const on = snapshot.ledger.moods.includes(mood.id) ? " (on now)" : "";
    return `- ${mood.id}${on}: ${oneLine(describe(mood, snapshot))}`;
  });
  const text = ["the ids of the moods that fit this moment, or [] if none does.", ...lines];
  const schema = moodsShape(moods.map(({ id }) => id));
  return { key: "moods", label: "", text: text.join("\n"), schema };
}

function fieldAsk(snapshot: Snapshot, field: InScene<DirectorField>): Ask {
  const shape = field.type === "array" ? "A list of short texts." : "One short text.";
  const text = `${describe(field, snapshot)}\n${shape} ${field.required ? "Required." : "Leave it out if it does not apply."}`;
  const { id: key, label, required } = field;
  return { key, label, text, schema: fieldShape(field), required };
}

function valueAsk(snapshot: Snapshot, value: StateInScene): Ask {
  const need = value.required ? "Required." : "Leave it out if it stays the same.";
  const text = `${requestFor(snapshot, snapshot.state, value)} ${need}`;
  const { id: key, label, required } = value;
  return { key, label, text, schema: shapeNow(snapshot, value), required };
}

interface Agenda {
  /** The speakers, where the Director has no say in them. */
  settled: Casting | undefined;
  moods: readonly InScene<Mood>[];
  fields: readonly InScene<DirectorField>[];
  kept: readonly StateInScene[];
  decisions: string;
}

/** What each of the Director's calls asks for. */
export function callsFor(work: Work, { settled, moods, fields, kept, decisions }: Agenda): Ask[][] {
  const { snapshot, entry } = work;
  const general = [
    planAsk(work, settled),
    ...(moods.length > 0 ? [moodsAsk(snapshot, moods)] : []),
  ];
  const own = [
    ...fields.map((field) => fieldAsk(snapshot, field)),
    ...kept.filter(({ mode }) => mode === "value").map((value) => valueAsk(snapshot, value)),
  ];
  const calls = snapshot.server.individual
    ? [general, ...own.map((ask) => [ask])]
    : [[...general, ...own]];
  // A call that could only confirm the speaker is not worth making. A new take does want a new cue.
  const recue = entry.occasion.kind === "retake" && directorChooses(snapshot);
  return settled && calls[0]?.length === 1 && !decisions && !recue ? calls.slice(1) : calls;
}
