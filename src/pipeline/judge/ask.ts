import pLimit from "p-limit";
import { listOf } from "../../lib/text.ts";
import { requestBytes } from "../../models/judge/classifier-wire.ts";
import type { Judge, JudgeAnswer } from "../../models/judge/types.ts";
import type { StepProblem } from "../../story/exchange.ts";
import type { PassContext } from "../context.ts";
import { type ExchangeEvent, type Pass, startStep } from "../events.ts";
import { type AskJudge, UNUSABLE_ANSWER, withJudge } from "../judging.ts";
import type { RenderedDecision } from "./render.ts";

const REQUEST_LIMIT = 64 * 1024;

interface Batch {
  situation: string;
  items: RenderedDecision[];
}

const questionsOf = (items: readonly RenderedDecision[]) => items.map(({ question }) => question);

/** Decisions with the same situation share a request, up to its limits. */
function inBatches(items: readonly RenderedDecision[], { pace }: Judge): Batch[] {
  const batches: Batch[] = [];
  for (const item of items) {
    const { situation } = item;
    const open = batches.findLast((batch) => batch.situation === situation);
    const fits =
      open &&
      open.items.length < pace.questions &&
      requestBytes(situation, questionsOf([...open.items, item])) <= REQUEST_LIMIT;
    if (fits) open.items.push(item);
    else batches.push({ situation, items: [item] });
  }
  return batches;
}

/** Asks the Judge about the decisions, all under one deadline. */
export async function* askDecisions(
  context: PassContext,
  judge: Judge,
  items: readonly RenderedDecision[],
): Pass<Map<RenderedDecision, JudgeAnswer | StepProblem>> {
  const answers = new Map<RenderedDecision, JudgeAnswer | StepProblem>();
  async function askBatch({ situation, items }: Batch, ask: AskJudge): Promise<ExchangeEvent> {
    const labels = new Set(items.map(({ decision }) => decision.label));
    const endStep = startStep(context.clock, `Judge: ${listOf([...labels])}`);
    const answered = await ask(situation, questionsOf(items));
    let fault: StepProblem | undefined;
    for (const [index, item] of items.entries()) {
      const answer = "code" in answered ? answered : (answered.answers[index] ?? UNUSABLE_ANSWER);
      answers.set(item, answer);
      if ("code" in answer) fault ??= answer;
    }
    const usage = "usage" in answered ? answered.usage : undefined;
    return { type: "step", step: endStep({ usage }), fault };
  }

  const batches = inBatches(items, judge);
  yield* await withJudge(judge, context, undefined, (ask) =>
    pLimit(judge.pace.atOnce).map(batches, (batch) => askBatch(batch, ask)),
  );
  return answers;
}
