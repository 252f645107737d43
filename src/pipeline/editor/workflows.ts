import { inert } from "../../models/inert.ts";
import type { SceneSettings } from "../../story/scene.ts";
import { skipped } from "../events.ts";
import { type EditorPass, rewriteDraft } from "./calls.ts";

const translate: EditorPass = async function* (context, text) {
  const { language } = context.snapshot.scene.settings;
  const name = `Translation into ${language}`;
  const task = `Translate it into ${inert(language)}. Keep its meaning, tone, names, paragraphs and *formatting*.`;
  const translated = yield* rewriteDraft(context, text, name, task);
  if (translated === undefined) return text;
  if (translated) yield { type: "edited", edits: [{ find: text, replace: translated }] };
  else yield skipped(name, "empty_result", "The translation was empty, so it was dropped.");
  return translated || text;
};

/** Each changes what the table sees. The story goes on from the text as it was. */
export const WORKFLOWS: Record<Exclude<SceneSettings["workflow"], "none">, EditorPass> = {
  translate,
};
