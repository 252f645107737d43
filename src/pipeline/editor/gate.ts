import type { PostProcessing } from "../../story/fragments/fragment.ts";
import { type Pass, skipped } from "../events.ts";
import { QUESTION_LIMIT, SITUATION_LIMIT } from "../judging.ts";
import { askAboutDraft, YES_THRESHOLD } from "./ask-judge.ts";
import type { EditContext } from "./pass.ts";

/** The tool name that a gate's step has in the Inspector. */
export const GATE_TOOL_NAME = "post_processing_gate";

/** How long one reply's gates may wait for the Judge, together. */
export const GATE_WAIT_MS = 6000;

/** Whether a gated fragment runs, and how long the Judge took. If the Judge fails, the fragment runs. */
export async function* checkGate(
  context: EditContext,
  draft: string,
  { id, label, gate, gateReplies }: PostProcessing,
  ms: number,
): Pass<{ open: boolean; waited: number }> {
  const { yes, problem, usage, shown, sizes, askedAt } = await askAboutDraft(context, draft, {
    question: gate,
    replies: gateReplies,
    ms,
  });
  const started = askedAt ?? context.clock.now();
  // Timers and the clock may disagree by a tick, and a time-out means that nothing is left.
  const waited = Math.max(context.clock.now() - started, problem?.code === "timeout" ? ms : 0);
  const open = !context.signal.aborted && (yes === undefined || yes >= YES_THRESHOLD);
  const entry = {
    fragment_id: id,
    label,
    question: gate,
    fired: open ? 1 : 0,
    reason: problem?.code ?? (open ? "condition_met" : "condition_not_met"),
    probability: yes,
    previous_replies: gateReplies > 0 ? shown : undefined,
    ...(problem?.code === "oversized_input" && {
      state_bytes: sizes.situation,
      state_limit: SITUATION_LIMIT,
      question_bytes: sizes.question,
      question_limit: QUESTION_LIMIT,
    }),
  };
  const name = `Gate: ${label}`;
  yield {
    type: "step",
    step: { name, tool: GATE_TOOL_NAME, ms: waited, answer: JSON.stringify(entry), usage },
    fault: askedAt === undefined ? undefined : problem,
  };
  if (problem) {
    const text = open ? `${problem.text} The edit ran ungated.` : problem.text;
    yield skipped(name, problem.code, text);
  } else if (!open) {
    yield skipped(label, "condition_not_met", "The Judge answered its gate with no.");
  }
  return { open, waited };
}
