import type { Direction, FragmentNote } from "../../story/exchange.ts";
import { type DirectorField, headingOf, type Mood } from "../../story/fragments/fragment.ts";
import { type InScene, ofType } from "../../story/fragments/in-scene.ts";
import { sameName } from "../../story/lookup.ts";
import { excerpt, missingRequired, type Pass, skipped } from "../events.ts";
import { asTexts } from "../lenient.ts";
import { expandFor } from "../prompt/expand.ts";
import type { Snapshot } from "../snapshot.ts";
import { FIELD_TYPES } from "./tool.ts";

/** The moods that the Director chose. If it gave no answer, they stay as they were. */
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
    yield skipped(
      "Moods",
      "unknown_mood",
      `The Director chose ${excerpt(name, 80)}, which was not on offer.`,
    );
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

export async function* readField(
  snapshot: Snapshot,
  field: InScene<DirectorField>,
  answer: unknown,
): Pass<FragmentNote[]> {
  const text = FIELD_TYPES[field.type].read(answer);
  if (text) {
    const heading = expandFor(field, headingOf(field), snapshot);
    return [{ id: field.id, heading, text }];
  }
  if (field.required) yield missingRequired(field.label, "Director");
  return [];
}
