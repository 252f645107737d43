import type { Usage } from "../../models/chat.ts";
import type { JudgeQuestion } from "../../models/judge.ts";
import type { Problem } from "../../story/exchange.ts";
import { NO_JUDGE, oversize, sizesOf, UNUSABLE_ANSWER, withJudge } from "../judging.ts";
import type { Desk } from "./desk.ts";

/** From this chance up, the answer counts as yes. */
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
