import type { Tool } from "../../models/model.ts";

import { ofType } from "../../story/fragments/in-scene.ts";
import {
  listSchema,
  type ObjectSchema,
  objectSchema,
  recordSchema,
  stringSchema,
} from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";

export const REWRITE = "editor_rewrite";
export const FIND_REPLACE = "editor_find_replace";
export const GIVE_FEEDBACK = "give_feedback";

/** The longest bound that llama.cpp's grammars take. */
const LONGEST_PATCH = 1999;
const MOST_PATCHES = 40;

/** Longer than any reply, so that only the token cap ends a rewrite. */
export const REWRITE_SHAPE = recordSchema({ text: stringSchema(20_000) });

/** With a `reply`, the bounds are narrowed to its length, and allow a patch for each of `places`. */
export function patchesShape(reply?: string, places = 0): ObjectSchema {
  const length = reply?.length ?? Infinity;
  const text = stringSchema(Math.min(length + 300, LONGEST_PATCH));
  const most = Math.max(places, Math.min(6 + Math.floor(length / 500), MOST_PATCHES));
  return recordSchema({ patches: listSchema(recordSchema({ find: text, replace: text }), most) });
}

export const feedbackShape = (notes: readonly { id: string; required: boolean }[]): ObjectSchema =>
  objectSchema(
    notes.map(({ id, required }) => ({ key: id, schema: stringSchema(1500), required })),
  );

export function editorTools({ fragments }: Snapshot): Tool[] {
  // The tool also lists fragments that are off, so it can require none of them.
  const notes = ofType(fragments, "feedback").map(({ id }) => ({ id, required: false }));
  const tools = [
    { name: REWRITE, description: "Replace a reply.", parameters: REWRITE_SHAPE },
    { name: FIND_REPLACE, description: "Patch a reply.", parameters: patchesShape() },
  ];
  const feedback = {
    name: GIVE_FEEDBACK,
    description: "Leave the players notes outside the story.",
    parameters: feedbackShape(notes),
  };
  // Some providers refuse a whole request for one tool that has no properties.
  return notes.length > 0 ? [...tools, feedback] : tools;
}
