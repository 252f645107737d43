import type { Tool } from "../models/model.ts";
import type { StateFragment } from "../story/fragments/fragment.ts";
import { ofType } from "../story/fragments/in-scene.ts";
import { STATE_ENTRY_LIMIT, STATE_TEXT_LIMIT } from "../story/fragments/types/state.ts";
import {
  DIRECT_SCENE,
  FIND_REPLACE,
  GIVE_FEEDBACK,
  REWRITE,
  UPDATE_STATE,
} from "./prompt/agent-tasks.ts";
import {
  choiceSchema,
  listSchema,
  objectSchema,
  type Parameter,
  recordSchema,
  type Schema,
  stringSchema,
  subsetSchema,
} from "./prompt/schema.ts";
import type { Snapshot } from "./snapshot.ts";

/** The characters in a cue: room for a few words, since the table waits while it is written. */
export const CUE_LENGTH = 48;

export function planParameter(
  names: readonly string[],
  most: number,
  least = 0,
  cueLength = CUE_LENGTH,
): Parameter {
  const turn = recordSchema({ speaker: choiceSchema(names), cue: stringSchema(cueLength) });
  const schema = listSchema(turn, Math.min(most, names.length), least);
  return { key: "speaking_plan", schema, required: true };
}

export const FIELD_SHAPES = { string: stringSchema(800), array: listSchema(stringSchema(300), 12) };

/** A text's bound is a little over its limit, so that a long one is refused and not cut to fit. */
const STATE_TEXT = stringSchema(STATE_TEXT_LIMIT + 20);

/**
 * The bound on lists in the cached tools, which cannot depend on who is playing. It is small
 * because Gemini refuses a tool whose bounds add up to about a thousand.
 */
const IN_TOOL_LIST = 24;

/**
 * The key that holds what a model gives for each mode of state. Asked for a "value", a small model
 * gives a number's new total, which would be added to the old one, and leaves a list's entry blank.
 */
export const STATE_KEYS = { value: "value", entries: "add", number: "change" } as const;

/** The schema of a state fragment's argument. `players` are those whom one call may name. */
export function stateShapeOf({ mode, scope }: StateFragment, players?: readonly string[]): Schema {
  const most = mode === "entries" ? STATE_ENTRY_LIMIT : 1;
  const value: Schema = mode === "number" ? { type: "number" } : STATE_TEXT;
  const keyed = { [STATE_KEYS[mode]]: value };
  if (scope !== "player") {
    return { value, entries: listSchema(value, most), number: recordSchema(keyed) }[mode];
  }
  const player = players ? choiceSchema(players) : stringSchema(100);
  const item = recordSchema({ player, ...keyed });
  return listSchema(item, players ? most * players.length : IN_TOOL_LIST);
}

/** The longest bound that llama.cpp's grammars take. */
const LONGEST_PATCH = 1999;
const MOST_PATCHES = 40;

/** The bound on a rewrite is longer than any reply, so that only the token cap ends one. */
export const REWRITE_PARAMETERS = [{ key: "text", schema: stringSchema(20_000), required: true }];

/** Given a reply's `length`, the bounds are narrowed to it, but allow a patch for each of `places`. */
export function patchParameters(length = Infinity, places = 0): Parameter[] {
  const text = stringSchema(Math.min(length + 300, LONGEST_PATCH));
  const most = Math.max(places, Math.min(6 + Math.floor(length / 500), MOST_PATCHES));
  const schema = listSchema(recordSchema({ find: text, replace: text }), most);
  return [{ key: "patches", schema, required: true }];
}

export const FEEDBACK_NOTE = stringSchema(1500);

function toolOf(name: string, description: string, parameters: Parameter[]): Tool {
  return { name, description, parameters: objectSchema(parameters) };
}

/** With more fragments than this, a tool lists none: they would crowd out the story. */
const MOST_LISTED = 12;

const ifFew = <T>(items: T[]): T[] => (items.length <= MOST_LISTED ? items : []);

/**
 * The Agent's tools. They are cached, so they must not depend on what is switched on or who is muted.
 * Each call has a schema of its own, which the client sends where the tool's does not say enough.
 */
export function agentTools({ cast, fragments }: Snapshot): Tool[] {
  const names = cast.map(({ name }) => name);
  const moods = ofType(fragments, "mood").map(({ id }) => id);
  const fields = ofType(fragments, "string", "array");
  const state = ofType(fragments, "state");
  const values = state.filter(
    ({ mode, update }) => mode !== "entries" && update === "before_writer",
  );
  const stateArgument = (it: StateFragment) => ({ key: it.id, schema: stateShapeOf(it) });
  const notes = ofType(fragments, "feedback").map(({ id }) => ({ key: id, schema: FEEDBACK_NOTE }));
  // Some providers refuse a whole request for one tool that has no properties.
  const listedNotes = notes.length > MOST_LISTED ? notes.slice(0, 1) : notes;
  const feedback = toolOf(GIVE_FEEDBACK, "Leave the players notes outside the story.", listedNotes);
  return [
    toolOf(DIRECT_SCENE, "Direct the next replies.", [
      planParameter(names, names.length),
      ...(moods.length > MOST_LISTED ? [] : [{ key: "moods", schema: subsetSchema(moods) }]),
      ...ifFew([
        ...fields.map(({ id, type }) => ({ key: id, schema: FIELD_SHAPES[type] })),
        ...values.map(stateArgument),
      ]),
    ]),
    toolOf(UPDATE_STATE, "Record what has changed in the story.", [
      ...ifFew(state.map(stateArgument)),
      { key: "retire", schema: listSchema(stringSchema(8), IN_TOOL_LIST) },
    ]),
    toolOf(REWRITE, "Replace a reply.", REWRITE_PARAMETERS),
    toolOf(FIND_REPLACE, "Patch a reply.", patchParameters()),
    ...(notes.length > 0 ? [feedback] : []),
  ];
}
