import type { Tool } from "../../models/chat.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { objectOf, TEXT, TEXTS } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";

export const UPDATE_STATE = "update_state";

export function updateStateTool({ fragments }: Snapshot): Tool {
  const keys = ofType(fragments, "state").map(({ id, mode }) => [
    id,
    mode === "value" ? TEXT : TEXTS,
  ]);
  return {
    name: UPDATE_STATE,
    description: "Record what has changed in the story.",
    parameters: objectOf({ retire: TEXTS, ...Object.fromEntries(keys) }),
  };
}
