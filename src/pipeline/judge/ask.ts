import { listOf } from "../../lib/text.ts";
import { requestBytes } from "../../models/judge/wire.ts";
import type { Judge, JudgeAnswer } from "../../models/judge.ts";
import type { Problem } from "../../story/exchange.ts";
import type { ExchangeEvent, Pass } from "../events.ts";
import { type AskJudge, UNUSABLE_ANSWER, withJudge } from "../judging.ts";
import type { Work } from "../work.ts";
import type { Case } from "./render.ts";

const REQUEST_LIMIT = 64 * 1024;

interface Batch {
  situation: string;
  cases: Case[];
}

const questionsOf = (cases: readonly Case[]) => cases.map(({ question }) => question);

const isProblem = (answer: JudgeAnswer | Problem | undefined): answer is Problem =>
  answer !== undefined && "code" in answer;

/** Cases with one situation share a request for as long as it fits. */
function inBatches(cases: readonly Case[], { pace }: Judge): Batch[] {
  const batches: Batch[] = [];
  for (const one of cases) {
    const { situation } = one;
    const open = batches.findLast((batch) => batch.situation === situation);
    const fits =
      open &&
      open.cases.length < pace.questions &&
      requestBytes(situation, questionsOf([...open.cases, one])) <= REQUEST_LIMIT;
    if (fits) open.cases.push(one);
    else batches.push({ situation, cases: [one] });
  }
  return batches;
}

/** Puts the cases to the Judge, all under one deadline. */
export async function* askAbout(
  work: Work,
  judge: Judge,
  cases: readonly Case[],
): Pass<Map<Case, JudgeAnswer | Problem>> {
  const answers = new Map<Case, JudgeAnswer | Problem>();
  const steps: ExchangeEvent[] = [];

  async function askBatch(
    { situation, cases: asked }: Batch,
    ask: AskJudge,
  ): Promise<ExchangeEvent> {
    const started = work.clock.now();
    const heard = await ask(situation, questionsOf(asked));
    for (const [index, one] of asked.entries()) {
      answers.set(one, "code" in heard ? heard : (heard.answers[index] ?? UNUSABLE_ANSWER));
    }
    const name = `Judge: ${listOf([...new Set(asked.map(({ decision }) => decision.label))])}`;
    const usage = "usage" in heard ? heard.usage : undefined;
    return {
      type: "step",
      step: { name, ms: work.clock.now() - started, usage },
      fault: asked.map((one) => answers.get(one)).find(isProblem),
    };
  }

  // The workers share one iterator, so each batch is taken once.
  const waiting = inBatches(cases, judge).entries();
  await withJudge(judge, work, undefined, (ask) => {
    const worker = async () => {
      for (const [place, batch] of waiting) steps[place] = await askBatch(batch, ask);
    };
    return Promise.all(Array.from({ length: judge.pace.atOnce }, worker));
  });
  yield* steps;
  return answers;
}
