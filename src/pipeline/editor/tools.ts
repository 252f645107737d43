import type { Tool } from "../../models/chat.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { objectOf, TEXT } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";

export const REWRITE = "editor_rewrite";
export const FIND_REPLACE = "editor_find_replace";
export const GIVE_FEEDBACK = "give_feedback";

export function editorTools({ fragments }: Snapshot): Tool[] {
  const patch = objectOf({ find: TEXT, replace: TEXT }, "find", "replace");
  const notes = ofType(fragments, "feedback").map(({ id }) => [id, TEXT]);
  const tools = [
    {
      name: REWRITE,
      description: "Replace a reply.",
      parameters: objectOf({ text: TEXT }, "text"),
    },
    {
      name: FIND_REPLACE,
      description: "Patch a reply.",
      parameters: objectOf({ patches: { type: "array", items: patch } }, "patches"),
    },
  ];
  const feedback = {
    name: GIVE_FEEDBACK,
    description: "Leave the players notes outside the story.",
    parameters: objectOf(Object.fromEntries(notes)),
  };
  // Some providers refuse a whole request for one tool that has no properties.
  return notes.length > 0 ? [...tools, feedback] : tools;
}
