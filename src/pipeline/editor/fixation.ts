import { oneLine } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import { findFixation } from "../../story/prose/fixation.ts";
import { type Pass, skipped, startStep } from "../events.ts";
import { everyName } from "../writer/names.ts";
import { patchDraft } from "./calls.ts";
import { askAboutDraft } from "./gate.ts";
import type { EditContext, EditorPass } from "./pass.ts";

const NAME = "Subject fixation";

const REPLIES_SHOWN = 3;

/** Whether the Judge agrees that `word` is a fixation. Without a Judge, the word counts alone decide. */
async function* isConfirmed(context: EditContext, draft: string, word: string): Pass<boolean> {
  if (!context.models.judge) return true;
  const question = `Does the narration of the reply dwell on "${word}" yet again, as the previous replies did, although nothing new happens with it?`;
  const endStep = startStep(context.clock, `Judge: ${NAME}`);
  const { yes, problem, usage } = await askAboutDraft(context, draft, question, REPLIES_SHOWN);
  yield { type: "step", step: endStep({ usage, problem }) };
  if (yes === false)
    yield skipped(NAME, "not_confirmed", `The Judge saw no fixation on “${word}”.`);
  return yes === true;
}

/** Takes out a detail that narration keeps returning to. Speech is never touched. */
export const subjectFixation: EditorPass = {
  isOn: ({ server }) => server.fixation,
  async *run(context, draft) {
    const fixation = findFixation(draft, {
      earlierReplies: context.earlier,
      playersText: context.request,
      names: everyName(context.snapshot),
    });
    if (!fixation || !(yield* isConfirmed(context, draft, fixation.word))) return {};

    const places = fixation.spans.map(
      ({ start, end }) => `- ${defuse(oneLine(draft.slice(start, end)))}`,
    );
    const text = yield* patchDraft(context, draft, {
      name: NAME,
      task: `The narration keeps returning to "${fixation.word}", reply after reply. Here, put another detail in its place, or delete it. Leave all speech alone.\n${places.join("\n")}`,
      editable: fixation.spans,
    });
    return { text };
  },
};
