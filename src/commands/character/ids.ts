import { characterById } from "../../servers/library/characters.ts";
import type { Context } from "../kit/call.ts";
import { editorLinks } from "../kit/editor.ts";

/** These names are part of posted buttons' ids, so they never change. */
export const CARD_ACTIONS = {
  card: "character",
  saveNew: "character-create",
  delete: "character-delete",
  replace: "character-replace",
  keepBoth: "character-keep-both",
  openField: "character-field",
  saveField: "character-save",
  openPicture: "character-picture",
  savePicture: "character-picture-save",
  askRemovePicture: "character-picture-remove",
  removePicture: "character-picture-removed",
  setNarrator: "character-narrator",
  draftProfile: "character-profile-draft",
  openProfile: "character-profile",
  saveProfile: "character-profile-save",
  greetings: "greetings",
  openGreeting: "greeting",
  saveGreeting: "greeting-save",
} as const;

export const { idOf: cardActionId, editing: cardAction } = editorLinks(CARD_ACTIONS);

/** The character whose id is an action's first argument. */
export const characterAt = (context: Context, [id = ""]: readonly string[]) =>
  characterById(context, id);
