import { inert } from "../../models/inert.ts";
import type { Pass } from "../events.ts";
import { skipped } from "../events.ts";
import { TASK_TOKENS } from "../prompt/layout.ts";
import { rewriteDraft } from "./calls.ts";
import type { EditContext, EditorPass } from "./pass.ts";

async function* translate(context: EditContext, text: string): Pass<string> {
  const { language } = context.snapshot.scene.settings;
  const name = `Translation into ${language}`;
  const task = `Translate it into ${inert(language)}. Keep its meaning, tone, names, paragraphs and *formatting*.`;
  const translated = yield* rewriteDraft(context, text, name, task);
  if (translated === undefined) return text;
  if (translated) yield { type: "edited", edits: [{ find: text, replace: translated }] };
  else yield skipped(name, "empty_result", "The translation was empty, so it was dropped.");
  return translated || text;
}

const WORKFLOWS = { translate };

/** A workflow changes only what the table sees. Prompts keep the reply as it was before. */
export const workflowPass: EditorPass = {
  name: "Workflow",
  isOn: ({ scene }) => scene.settings.workflow !== "none",
  room: () => TASK_TOKENS.editor,
  async *run(context, text) {
    const { workflow: name } = context.snapshot.scene.settings;
    const shown = name === "none" ? text : yield* WORKFLOWS[name](context, text);
    return shown === text ? {} : { shown };
  },
};
