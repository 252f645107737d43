import { characterById } from "../../servers/library/characters.ts";
import type { Context } from "../kit/call.ts";
import { editorOf } from "../kit/editor.ts";

export const ACTIONS = {
  panel: "character",
  openField: "character-field",
  saveField: "character-save",
  openPicture: "character-picture",
  savePicture: "character-picture-save",
  askRemovePicture: "character-picture-remove",
  removePicture: "character-picture-removed",
  greetings: "greetings",
  openGreeting: "greeting",
  saveGreeting: "greeting-save",
} as const;

export const { idOf, pageOf, editing } = editorOf(ACTIONS);

/** Every action on a character starts with their id. */
export const characterAt = (context: Context, [id = ""]: readonly string[]) =>
  characterById(context, id);

export const cardId = (id: string): string => pageOf("panel", id);
