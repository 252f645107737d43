import type { Tool } from "../../models/model.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import {
  listSchema,
  type Parameter,
  recordSchema,
  stringSchema,
  toolOf,
} from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";

export const REWRITE = "editor_rewrite";
export const FIND_REPLACE = "editor_find_replace";
export const GIVE_FEEDBACK = "give_feedback";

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

export function editorTools({ fragments }: Snapshot): Tool[] {
  // The feedback tool also lists fragments that are off, so it can require none of them.
  const notes = ofType(fragments, "feedback").map(({ id }) => ({ key: id, schema: FEEDBACK_NOTE }));
  const feedback = toolOf(GIVE_FEEDBACK, "Leave the players notes outside the story.", notes);
  return [
    toolOf(REWRITE, "Replace a reply.", REWRITE_PARAMETERS),
    toolOf(FIND_REPLACE, "Patch a reply.", patchParameters()),
    // Some providers refuse a whole request for one tool that has no properties.
    ...(notes.length > 0 ? [feedback] : []),
  ];
}
