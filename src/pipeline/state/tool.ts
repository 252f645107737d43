import type { Tool } from "../../models/chat.ts";
import type { StateFragment } from "../../story/fragments/fragment.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { objectOf, TEXT, TEXTS } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";

export const UPDATE_STATE = "update_state";

export function shapeOf({ mode, scope }: StateFragment) {
  if (scope === "player") {
    return { type: "array", items: objectOf({ player: TEXT, value: TEXT }, "player", "value") };
  }
  return mode === "value" ? TEXT : TEXTS;
}

export function updateStateTool({ fragments }: Snapshot): Tool {
  const keys = ofType(fragments, "state").map((fragment) => [fragment.id, shapeOf(fragment)]);
  return {
    name: UPDATE_STATE,
    description: "Record what has changed in the story.",
    parameters: objectOf({ retire: TEXTS, ...Object.fromEntries(keys) }),
  };
}
