import type { FragmentNote } from "../../story/exchange.ts";
import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import { headingOf } from "../../story/fragments/fragment.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { askAgent } from "../agent.ts";
import { COPIED_PROMPT, echoesDescription, echoesPrompt } from "../echo.ts";
import { type Pass, skipped } from "../events.ts";
import { asText } from "../lenient.ts";
import { contentRulesSection } from "../prompt/content-rules.ts";
import { descriptionOf, expandFor } from "../prompt/expand.ts";
import { playersSection } from "../prompt/players.ts";
import { instructions } from "../prompt/text.ts";
import { offCooldown } from "../work.ts";
import type { EditContext } from "./calls.ts";
import { feedbackShape, GIVE_FEEDBACK } from "./tools.ts";

const HOW_TO_NOTE = `Write no story. Leave the players notes on the last reply, and give away nothing that the story has not yet shown. Call ${GIVE_FEEDBACK} with:`;
const OPTIONAL = "Leave it out if you have nothing to say.";

/** Notes for the players on a finished reply. The call holds nothing that the Writer alone was told. */
export async function* giveFeedback(context: EditContext, text: string): Pass<FragmentNote[]> {
  const { snapshot, member } = context;
  if (!snapshot.server.feedback) return [];
  const fragments = yield* offCooldown(context, ofType(snapshot.fragments, "feedback"));
  if (fragments.length === 0) return [];

  const task = instructions(
    playersSection(snapshot),
    contentRulesSection(snapshot),
    HOW_TO_NOTE,
    ...fragments.map(
      (it) => `${it.id}: ${descriptionOf(it, snapshot)}\n${it.required ? "Required." : OPTIONAL}`,
    ),
  );
  const after = { name: member.name, text };
  const call = { name: "Feedback", tool: GIVE_FEEDBACK, schema: feedbackShape(fragments) };
  const answer = yield* askAgent(context, { ...call, task, after });
  if (!answer) return [];

  const notes: FragmentNote[] = [];
  for (const fragment of fragments) {
    const note = asText(answer.get(fragment.id), "\n");
    if (
      echoesDescription(note, descriptionOf(fragment, snapshot)) ||
      echoesPrompt(note, [HOW_TO_NOTE, OPTIONAL])
    ) {
      yield skipped(fragment.label, COPIED_PROMPT.code, COPIED_PROMPT.text);
    } else if (note) {
      notes.push({
        id: fragment.id,
        heading: expandFor(fragment, headingOf(fragment), snapshot),
        text: note,
      });
      context.acted.push(...cooldownKeys([fragment]));
    } else if (fragment.required) {
      yield skipped(
        fragment.label,
        "missing_required",
        "It is required, but the Agent gave nothing usable.",
      );
    }
  }
  return notes;
}
