import type { JudgeQuestion } from "../../models/judge/types.ts";
import type { Usage } from "../../models/model.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { judgeInputSizes, NO_JUDGE, sizeProblem, UNUSABLE_ANSWER, withJudge } from "../judging.ts";
import type { EditContext } from "./pass.ts";

/** From this probability up, the Judge's answer counts as yes. */
export const YES_THRESHOLD = 0.5;

const CRITERIA = [
  { name: "true", meaning: "The answer to the question is yes based on the reply." },
  { name: "false", meaning: "The answer to the question is no based on the reply." },
];

const SPENT: StepProblem = {
  code: "budget_exhausted",
  text: "This reply's gates have used up their wait for the Judge.",
};

interface DraftAnswer {
  /** How many earlier replies the Judge was, or would have been, shown. */
  shown: number;
  sizes: { situation: number; question: number };
  yes?: number | undefined;
  problem?: StepProblem | undefined;
  usage?: Usage;
  /** When the Judge was asked, after any wait for it to be free. */
  askedAt?: number | undefined;
}

/** Puts a yes/no question about the draft to the Judge, waiting `ms` at most. */
export async function askAboutDraft(
  context: EditContext,
  draft: string,
  { question: instructions, replies, ms }: { question: string; replies: number; ms: number },
): Promise<DraftAnswer> {
  const previous = replies > 0 ? context.earlier.slice(-replies) : [];
  const situation = [
    ...previous.map((text) => `Previous reply:\n${text}`),
    `Current request:\n${context.request}`,
    `Reply:\n${draft}`,
  ].join("\n\n");
  const question: JudgeQuestion = { type: "noul", instructions, options: CRITERIA };
  const asked: DraftAnswer = {
    shown: previous.length,
    sizes: judgeInputSizes(situation, question),
  };

  const { judge } = context.models;
  const problem = judge ? (sizeProblem(asked.sizes) ?? (ms > 0 ? undefined : SPENT)) : NO_JUDGE;
  if (problem || !judge) return { ...asked, problem };
  const answered = await withJudge(judge, context, ms, (ask) => {
    asked.askedAt = context.clock.now();
    return ask(situation, [question]);
  });
  if ("code" in answered) return { ...asked, problem: answered };
  const yes = answered.answers[0]?.odds[0];
  return {
    ...asked,
    yes,
    usage: answered.usage,
    problem: yes === undefined ? UNUSABLE_ANSWER : undefined,
  };
}
