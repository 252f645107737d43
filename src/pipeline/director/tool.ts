import type { Tool } from "../../models/chat.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { objectOf, TEXT, TEXTS } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { shapeOf } from "../state/tool.ts";

export const DIRECT_SCENE = "direct_scene";

export function directSceneTool({ cast, fragments }: Snapshot): Tool {
  const speaker = { ...TEXT, enum: cast.map(({ name }) => name) };
  const turn = objectOf({ speaker, cue: TEXT }, "speaker", "cue");
  const moodIds = ofType(fragments, "mood").map(({ id }) => id);
  const moods = moodIds.length > 0 ? { type: "array", items: { ...TEXT, enum: moodIds } } : TEXTS;
  const fields = ofType(fragments, "string", "array").map(({ id, type }) => [
    id,
    type === "array" ? TEXTS : TEXT,
  ]);
  const values = ofType(fragments, "state")
    .filter(({ mode, update }) => mode === "value" && update === "before_writer")
    .map((value) => [value.id, shapeOf(value)]);
  return {
    name: DIRECT_SCENE,
    description: "Direct the next replies.",
    parameters: objectOf(
      {
        speaking_plan: { type: "array", items: turn },
        moods,
        ...Object.fromEntries([...fields, ...values]),
      },
      "speaking_plan",
    ),
  };
}
