import type { Usage } from "../../models/chat.ts";
import type { JudgeQuestion } from "../../models/judge.ts";
import type { Problem } from "../../story/exchange.ts";
import type { PostProcessing } from "../../story/fragments/fragment.ts";
import { type Pass, skipped } from "../events.ts";
import {
  NO_JUDGE,
  oversize,
  QUESTION_LIMIT,
  SITUATION_LIMIT,
  sizesOf,
  UNUSABLE_ANSWER,
  withJudge,
} from "../judging.ts";
import type { Desk } from "./desk.ts";

/** What the Inspector lists a gate as, among the tool calls. */
export const GATE_ENTRY = "post_processing_gate";

/** How long one reply's gates may wait for the Judge, together. */
export const GATE_WAIT_MS = 6000;

export const CUTOFF = 0.5;

const CRITERIA = [
  { name: "true", meaning: "The answer to the question is yes based on the reply." },
  { name: "false", meaning: "The answer to the question is no based on the reply." },
];

const SPENT: Problem = {
  code: "budget_exhausted",
  text: "This reply's gates have used up their wait for the Judge.",
};

interface Verdict {
  /** How many earlier replies the Judge was, or would have been, shown. */
  shown: number;
  sizes: { situation: number; question: number };
  yes?: number | undefined;
  problem?: Problem | undefined;
  usage?: Usage;
  /** When the Judge was asked, which may be after a wait for its turn. */
  askedAt?: number | undefined;
}

/** Puts a yes/no question about the draft to the Judge, waiting `ms` at most. */
export async function askOfDraft(
  desk: Desk,
  draft: string,
  { question: instructions, replies, ms }: { question: string; replies: number; ms: number },
): Promise<Verdict> {
  const previous = replies > 0 ? desk.earlier.slice(-replies) : [];
  const situation = [
    ...previous.map((text) => `Previous reply:\n${text}`),
    `Current request:\n${desk.request}`,
    `Reply:\n${draft}`,
  ].join("\n\n");
  const question: JudgeQuestion = { type: "noul", instructions, options: CRITERIA };
  const asked: Verdict = { shown: previous.length, sizes: sizesOf(situation, question) };

  const { judge } = desk.models;
  const problem = judge ? (oversize(asked.sizes) ?? (ms > 0 ? undefined : SPENT)) : NO_JUDGE;
  if (problem || !judge) return { ...asked, problem };
  const heard = await withJudge(judge, desk, ms, (ask) => {
    asked.askedAt = desk.clock.now();
    return ask(situation, [question]);
  });
  if ("code" in heard) return { ...asked, problem: heard };
  const yes = heard.answers[0]?.odds[0];
  return {
    ...asked,
    yes,
    usage: heard.usage,
    problem: yes === undefined ? UNUSABLE_ANSWER : undefined,
  };
}

/** Whether a gated fragment runs, and how long the Judge was waited for. Any failure opens it. */
export async function* passGate(
  desk: Desk,
  draft: string,
  { id, label, gate, gateReplies }: PostProcessing,
  ms: number,
): Pass<{ open: boolean; waited: number }> {
  const { yes, problem, usage, shown, sizes, askedAt } = await askOfDraft(desk, draft, {
    question: gate,
    replies: gateReplies,
    ms,
  });
  const started = askedAt ?? desk.clock.now();
  // Timers and the clock may disagree by a tick, and a time-out means that nothing is left.
  const waited = Math.max(desk.clock.now() - started, problem?.code === "timeout" ? ms : 0);
  const open = !desk.signal.aborted && (yes === undefined || yes >= CUTOFF);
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
    step: { name, tool: GATE_ENTRY, ms: waited, answer: JSON.stringify(entry), usage },
    fault: askedAt === undefined ? undefined : problem,
  };
  if (problem)
    yield skipped(
      name,
      problem.code,
      open ? `${problem.text} The edit ran ungated.` : problem.text,
    );
  else if (!open) yield skipped(label, "condition_not_met", "The Judge answered its gate with no.");
  return { open, waited };
}
