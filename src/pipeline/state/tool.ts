import type { Tool } from "../../models/model.ts";
import type { StateFragment } from "../../story/fragments/fragment.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { STATE_ENTRY_LIMIT, STATE_TEXT_LIMIT } from "../../story/state/state.ts";
import {
  choiceSchema,
  listSchema,
  recordSchema,
  type Schema,
  stringSchema,
  toolOf,
} from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";

export const UPDATE_STATE = "update_state";

/** A text's bound is a little over its limit, so that a long one is refused and not cut to fit. */
const STATE_TEXT = stringSchema(STATE_TEXT_LIMIT + 20);

/**
 * The bound on lists in the cached tools, which cannot depend on who is playing. It is small
 * because Gemini refuses a tool whose bounds add up to about a thousand.
 */
const IN_TOOL_LIST = 24;

/** The schema of a state fragment's argument. `players` are those whom one call may name. */
export function stateShapeOf({ mode, scope }: StateFragment, players?: readonly string[]): Schema {
  const most = mode === "value" ? 1 : STATE_ENTRY_LIMIT;
  if (scope !== "player") return mode === "value" ? STATE_TEXT : listSchema(STATE_TEXT, most);
  const item = recordSchema({
    player: players ? choiceSchema(players) : stringSchema(100),
    value: STATE_TEXT,
  });
  return listSchema(item, players ? most * players.length : IN_TOOL_LIST);
}

export function updateStateTool({ fragments }: Snapshot): Tool {
  return toolOf(UPDATE_STATE, "Record what has changed in the story.", [
    ...ofType(fragments, "state").map((it) => ({ key: it.id, schema: stateShapeOf(it) })),
    { key: "retire", schema: listSchema(stringSchema(8), IN_TOOL_LIST) },
  ]);
}
