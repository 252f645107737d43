import { digest } from "../../lib/digest.ts";
import type { Judge } from "../../models/judge/types.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import {
  describeOutcome,
  type JudgedDecisions,
  type Ruling,
  type RulingAnswer,
  resolveOutcome,
} from "../../story/rulings.ts";
import type { PassContext } from "../context.ts";
import type { Pass } from "../events.ts";
import { UNUSABLE_ANSWER } from "../judging.ts";
import { askDecisions } from "./ask.ts";
import type { RenderedDecision } from "./render.ts";
import { selectDecisions, skipDecision } from "./select.ts";

const inputOf = (judge: Judge, { situation, question }: RenderedDecision) =>
  digest([judge.identity, situation, question]);

/** Reuses an earlier take's whole ruling under fair dice, or else its answer to the same input. */
function fromEarlierTakes({ start, snapshot }: PassContext, judge: Judge, item: RenderedDecision) {
  const earlier = start.earlierRulings.flatMap(({ rulings, situations }) =>
    rulings.map((ruling) => ({ ruling, situation: situations[ruling.situation] ?? "" })),
  );
  const names = item.question.options.map(({ name }) => name);
  const kept =
    snapshot.scene.settings.fairDice &&
    earlier.find(
      ({ ruling }) =>
        ruling.id === item.decision.id &&
        ruling.player === item.player &&
        names.includes(ruling.outcome) &&
        (item.mayDraw || ruling.draw === undefined),
    );
  if (kept) return { kept };
  const input = inputOf(judge, item);
  return { answer: earlier.find(({ ruling }) => ruling.input === input)?.ruling.answer };
}

/** Draws a decision's outcome from the Judge's answer, unless the Judge was too unsure. */
function drawOutcome(
  { dice }: PassContext,
  item: RenderedDecision,
  answer: RulingAnswer,
): StepProblem | Omit<RulingResult, "input" | "source"> {
  const { decision, question } = item;
  const { id, label, resolution, minConfidence } = decision;
  const { confidence = 1 } = answer;
  if (minConfidence !== null && confidence < minConfidence) {
    const text = `The Judge's confidence was ${confidence.toFixed(2)}, below the minimum of ${minConfidence}.`;
    return { code: "low_confidence", text };
  }
  const settled = item.mayDraw ? decision : ({ resolution: "argmax", threshold: null } as const);
  const { index, draw } = resolveOutcome(settled, answer, dice);
  const options = question.options.map(({ name }) => name);
  const levels = question.type === "score" ? question.options.map((it) => it.meaning) : undefined;
  const asked = { id, label, question: question.instructions, options, levels };
  const outcome = options[index] ?? "";
  return { ...asked, answer, resolution, draw, outcome, ...(!item.mayDraw && { ownRoll: true }) };
}

/** A ruling without the fields that `addRuling` fills in. */
type RulingResult = Omit<Ruling, "situation" | "guidance" | "heading" | "inject">;

function addRuling(
  judged: JudgedDecisions,
  item: RenderedDecision,
  situation: string,
  result: RulingResult,
): void {
  const { decision, heading, player } = item;
  const outcome = decision.outcomes.findIndex(({ name }) => name === result.outcome);
  if (!judged.situations.includes(situation)) judged.situations.push(situation);
  judged.rulings.push({
    ...result,
    situation: judged.situations.indexOf(situation),
    heading,
    guidance: item.guidance[outcome] ?? "",
    inject: decision.inject,
    player,
    public: describeOutcome(decision, result.outcome, player),
  });
  judged.acted.push(...cooldownKeys([decision]));
}

/** Judges the scene's decisions. One that gets no usable answer is skipped, and the rest go on. */
export async function* judgeDecisions(context: PassContext): Pass<JudgedDecisions> {
  const { judge } = context.models;
  const items = yield* selectDecisions(context);
  const judged: JudgedDecisions = { situations: [], rulings: [], acted: [] };
  if (!judge || items.length === 0) return judged;

  const known = items.map((item) => ({ item, ...fromEarlierTakes(context, judge, item) }));
  const open = known.filter(({ kept, answer }) => !kept && !answer).map(({ item }) => item);
  const answered = yield* askDecisions(context, judge, open);
  // Nothing of an interrupted judgement is saved, so no dice are thrown for it.
  if (context.signal.aborted) return judged;

  for (const { item, kept, answer: stored } of known) {
    if (kept) {
      addRuling(judged, item, kept.situation, { ...kept.ruling, source: "kept" });
      continue;
    }
    const answer = stored ?? answered.get(item) ?? UNUSABLE_ANSWER;
    const drawn = "code" in answer ? answer : drawOutcome(context, item, answer);
    const origin = { input: inputOf(judge, item), source: stored ? "reused" : "asked" } as const;
    if ("code" in drawn) yield skipDecision(item.decision, drawn, item.player);
    else addRuling(judged, item, item.situation, { ...drawn, ...origin });
  }
  return judged;
}
