import { listOf } from "../../lib/text.ts";
import { requestBytes } from "../../models/judge/classifier-wire.ts";
import type { Judge, JudgeAnswer } from "../../models/judge/types.ts";
import type { StepProblem } from "../../story/exchange.ts";
import type { PassContext } from "../context.ts";
import type { ExchangeEvent, Pass } from "../events.ts";
import { type AskJudge, UNUSABLE_ANSWER, withJudge } from "../judging.ts";
import type { RenderedDecision } from "./render.ts";

const REQUEST_LIMIT = 64 * 1024;

interface Batch {
  situation: string;
  items: RenderedDecision[];
}

const questionsOf = (items: readonly RenderedDecision[]) => items.map(({ question }) => question);

const isProblem = (answer: JudgeAnswer | StepProblem | undefined): answer is StepProblem =>
  answer !== undefined && "code" in answer;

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
  const steps: ExchangeEvent[] = [];

  async function askBatch(
    { situation, items: asked }: Batch,
    ask: AskJudge,
  ): Promise<ExchangeEvent> {
    const started = context.clock.now();
    const answered = await ask(situation, questionsOf(asked));
    for (const [index, item] of asked.entries()) {
      answers.set(
        item,
        "code" in answered ? answered : (answered.answers[index] ?? UNUSABLE_ANSWER),
      );
    }
    const name = `Judge: ${listOf([...new Set(asked.map(({ decision }) => decision.label))])}`;
    const usage = "usage" in answered ? answered.usage : undefined;
    return {
      type: "step",
      step: { name, ms: context.clock.now() - started, usage },
      fault: asked.map((item) => answers.get(item)).find(isProblem),
    };
  }

  // The workers share one iterator, so each batch is taken once.
  const waiting = inBatches(items, judge).entries();
  await withJudge(judge, context, undefined, (ask) => {
    const worker = async () => {
      for (const [place, batch] of waiting) steps[place] = await askBatch(batch, ask);
    };
    return Promise.all(Array.from({ length: judge.pace.atOnce }, worker));
  });
  yield* steps;
  return answers;
}
