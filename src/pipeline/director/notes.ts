import { bullets, oneLine } from "../../lib/text.ts";
import type { Direction, FragmentNote } from "../../story/exchange.ts";
import type { DirectorField, Mood } from "../../story/fragments/fragment.ts";
import { type InScene, ofType } from "../../story/fragments/in-scene.ts";
import { sameName } from "../../story/lookup.ts";
import type { ToolArguments } from "../agent.ts";
import { excerpt, missingRequired, type Pass, skipped } from "../events.ts";
import { asText, asTexts } from "../lenient.ts";
import { descriptionOf, expandFor, fragmentHeading } from "../prompt/expand.ts";
import { type Parameter, subsetSchema } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { FIELD_SHAPES } from "../tools.ts";

export function moodsParameter(snapshot: Snapshot, moods: readonly InScene<Mood>[]): Parameter {
  const offers = moods.map((mood) => {
    const on = snapshot.cooldowns.moods.includes(mood.id) ? " (on now)" : "";
    return `${mood.id}${on}: ${oneLine(descriptionOf(mood, snapshot))}`;
  });
  const text = `any of\n${bullets(offers)}`;
  return { key: "moods", text, schema: subsetSchema(moods.map(({ id }) => id)) };
}

/** The moods that the Director chose. If it gave no answer, the current moods stay on. */
async function* chosenMoods(
  { cooldowns }: Snapshot,
  offered: readonly InScene<Mood>[],
  answer: unknown,
): Pass<InScene<Mood>[]> {
  if (answer === undefined || answer === null) {
    return offered.filter(({ id }) => cooldowns.moods.includes(id));
  }
  const find = (name: string) =>
    offered.find(({ id }) => sameName(id, name)) ??
    offered.find(({ label }) => sameName(label, name));
  const names = asTexts(answer).flatMap((name) => (find(name) ? name : asTexts(name.split(","))));
  for (const name of names.filter((it) => !find(it))) {
    const text = `The Director chose ${excerpt(name, 80)}, which was not on offer.`;
    yield skipped("Moods", "unknown_mood", text);
  }
  return offered.filter((mood) => names.some((name) => find(name) === mood));
}

export async function* readMoods(
  snapshot: Snapshot,
  offered: readonly InScene<Mood>[],
  answer: unknown,
): Pass<Pick<Direction, "moods" | "droppedMoods">> {
  const on = yield* chosenMoods(snapshot, offered, answer);
  const dropped = ofType(snapshot.fragments, "mood").filter(
    (mood) => mood.enabled && snapshot.cooldowns.moods.includes(mood.id) && !on.includes(mood),
  );
  const note = (mood: InScene<Mood>, text: string): FragmentNote => ({
    id: mood.id,
    heading: mood.label,
    text: expandFor(mood, text, snapshot),
  });
  return {
    moods: on.map((mood) => note(mood, mood.promptText)),
    droppedMoods: dropped.map((mood) => note(mood, mood.negativePrompt)),
  };
}

/** For each type of Director field: how to read it. */
const READERS = {
  string: asText,
  array: (answer: unknown) => bullets(asTexts(answer).map(oneLine)),
};

export function fieldParameter(snapshot: Snapshot, field: InScene<DirectorField>): Parameter {
  const { id: key, type, label, required } = field;
  const shape = type === "array" ? "list" : undefined;
  const text = descriptionOf(field, snapshot);
  return { key, label, shape, text, schema: FIELD_SHAPES[type], required };
}

export async function* readFields(
  snapshot: Snapshot,
  fields: readonly InScene<DirectorField>[],
  answer: ToolArguments,
): Pass<FragmentNote[]> {
  const notes: FragmentNote[] = [];
  for (const field of fields) {
    const text = READERS[field.type](answer.get(field.id));
    if (text) notes.push({ id: field.id, heading: fragmentHeading(field, snapshot), text });
    else if (field.required) yield missingRequired(field.label, "Director");
  }
  return notes;
}
