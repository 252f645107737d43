import type { JudgeQuestion } from "../../models/judge/types.ts";
import type { Usage } from "../../models/model.ts";
import type { StepProblem } from "../../story/exchange.ts";
import type { PostProcessing } from "../../story/fragments/fragment.ts";
import { type Pass, skipped } from "../events.ts";
import {
  judgeInputSizes,
  NO_JUDGE,
  QUESTION_LIMIT,
  SITUATION_LIMIT,
  sizeProblem,
  UNUSABLE_ANSWER,
  withJudge,
} from "../judging.ts";
import type { EditContext } from "./pass.ts";

/** The tool name that a gate's step has in the Inspector. */
export const GATE_TOOL_NAME = "post_processing_gate";

/** How long one reply's gates may wait for the Judge, together. */
export const GATE_WAIT_MS = 6000;

const YES_THRESHOLD = 0.5;

const CRITERIA = [
  { name: "true", meaning: "The answer to the question is yes based on the reply." },
  { name: "false", meaning: "The answer to the question is no based on the reply." },
];

const SPENT: StepProblem = {
  code: "budget_exhausted",
  text: "This reply's gates have used up their wait for the Judge.",
};

interface DraftAnswer {
  sizes: ReturnType<typeof judgeInputSizes>;
  probability?: number;
  /** Whether the Judge said yes. Undefined if there is a `problem`. */
  yes?: boolean;
  problem?: StepProblem;
  usage?: Usage;
  /** How long the Judge took once it was free. Undefined if it was never asked. */
  took?: number;
}

/** Asks the Judge a yes/no question about the draft, showing it `replies` earlier ones too. */
export async function askAboutDraft(
  context: EditContext,
  draft: string,
  instructions: string,
  replies: number,
  ms = GATE_WAIT_MS,
): Promise<DraftAnswer> {
  const previous = replies > 0 ? context.forJudge.earlier.slice(-replies) : [];
  const situation = [
    ...previous.map((text) => `Previous reply:\n${text}`),
    `Current request:\n${context.forJudge.request}`,
    `Reply:\n${draft}`,
  ].join("\n\n");
  const question: JudgeQuestion = { type: "noul", instructions, options: CRITERIA };
  const sizes = judgeInputSizes(situation, question);
  const { judge } = context.models;
  if (!judge) return { sizes, problem: NO_JUDGE };
  const problem = sizeProblem(sizes) ?? (ms > 0 ? undefined : SPENT);
  if (problem) return { sizes, problem };

  return withJudge(judge, context, ms, async (ask) => {
    const started = context.clock.now();
    const answered = await ask(situation, [question]);
    const asked = { sizes, took: context.clock.now() - started };
    if ("code" in answered) return { ...asked, problem: answered };
    const { usage, answers } = answered;
    const probability = answers[0]?.odds[0];
    if (probability === undefined) return { ...asked, usage, problem: UNUSABLE_ANSWER };
    return { ...asked, usage, probability, yes: probability >= YES_THRESHOLD };
  });
}

/** Whether a gated fragment runs, and how long the Judge took. If the Judge fails, the fragment runs. */
export async function* checkGate(
  context: EditContext,
  draft: string,
  { id, label, gate, gateReplies }: PostProcessing,
  ms: number,
): Pass<{ open: boolean; waited: number }> {
  const answer = await askAboutDraft(context, draft, gate, gateReplies, ms);
  const { yes, probability, problem, usage, sizes, took } = answer;
  // A time-out counts as the whole wait, since timers and the clock may disagree by a tick.
  const waited = Math.max(took ?? 0, problem?.code === "timeout" ? ms : 0);
  const open = !context.signal.aborted && yes !== false;
  const entry = {
    fragment_id: id,
    label,
    question: gate,
    fired: open ? 1 : 0,
    reason: problem?.code ?? (open ? "condition_met" : "condition_not_met"),
    probability,
    previous_replies:
      gateReplies > 0 ? Math.min(gateReplies, context.forJudge.earlier.length) : undefined,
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
    fault: took === undefined ? undefined : problem,
  };
  if (problem) {
    const text = open ? `${problem.text} The edit ran ungated.` : problem.text;
    yield skipped(name, problem.code, text);
  } else if (!open) {
    yield skipped(label, "condition_not_met", "The Judge answered its gate with no.");
  }
  return { open, waited };
}
