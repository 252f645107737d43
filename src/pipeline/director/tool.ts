import { oneLine } from "../../lib/text.ts";
import type { Tool } from "../../models/model.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { asText, asTexts } from "../lenient.ts";
import {
  choiceSchema,
  listSchema,
  type Parameter,
  recordSchema,
  type Schema,
  stringSchema,
  toolOf,
} from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { stateShapeOf } from "../state/tool.ts";

export const DIRECT_SCENE = "direct_scene";

const CUE = stringSchema(200);

export const planShape = (names: readonly string[], most: number, least = 0): Schema =>
  listSchema(
    recordSchema({ speaker: choiceSchema(names), cue: CUE }),
    Math.min(most, names.length),
    least,
  );

export function planParameter(schema: Schema, text?: string): Parameter {
  return { key: "speaking_plan", schema, required: true, text };
}

export const moodsShape = (ids: readonly string[]): Schema =>
  listSchema(choiceSchema(ids), ids.length);

/** For each type of Director field: its schema, the task's words for it, and how to read it. */
export const FIELD_TYPES = {
  string: { schema: stringSchema(800), wording: "One short text.", read: asText },
  array: {
    schema: listSchema(stringSchema(300), 12),
    wording: "A list of short texts.",
    read: (answer: unknown) =>
      asTexts(answer)
        .map((item) => `- ${oneLine(item)}`)
        .join("\n"),
  },
};

/** The tool with every argument that the Director could be asked for. Each call narrows it. */
export function directSceneTool({ cast, fragments }: Snapshot): Tool {
  const names = cast.map(({ name }) => name);
  const values = ofType(fragments, "state").filter(
    ({ mode, update }) => mode === "value" && update === "before_writer",
  );
  return toolOf(DIRECT_SCENE, "Direct the next replies.", [
    planParameter(planShape(names, names.length)),
    { key: "moods", schema: moodsShape(ofType(fragments, "mood").map(({ id }) => id)) },
    ...ofType(fragments, "string", "array").map((it) => ({
      key: it.id,
      schema: FIELD_TYPES[it.type].schema,
    })),
    ...values.map((value) => ({ key: value.id, schema: stateShapeOf(value) })),
  ]);
}
