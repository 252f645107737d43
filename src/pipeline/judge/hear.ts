import { digest } from "../../lib/digest.ts";
import type { Judge } from "../../models/judge.ts";
import type { Problem } from "../../story/exchange.ts";
import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import type { Decision } from "../../story/fragments/fragment.ts";
import { type Answer, type Hearing, inPublic, type Ruling, resolve } from "../../story/rulings.ts";
import type { Pass } from "../events.ts";
import { UNUSABLE_ANSWER } from "../judging.ts";
import type { Work } from "../work.ts";
import { askAbout } from "./ask.ts";
import { docket, skip } from "./docket.ts";
import type { Case } from "./render.ts";

const inputOf = (judge: Judge, { situation, question }: Case) =>
  digest([judge.identity, situation, question]);

/** What earlier takes of this exchange settle for a case: its outcome, or else the Judge's answer. */
function precedentFor({ entry, snapshot }: Work, judge: Judge, one: Case) {
  const earlier = entry.precedents.flatMap(({ rulings, situations }) =>
    rulings.map((ruling) => ({ ruling, situation: situations[ruling.situation] ?? "" })),
  );
  const names = one.question.options.map(({ name }) => name);
  const kept =
    snapshot.scene.settings.fairDice &&
    earlier.find(
      ({ ruling }) =>
        ruling.id === one.decision.id &&
        ruling.player === one.player &&
        names.includes(ruling.outcome),
    );
  if (kept) return { kept };
  const input = inputOf(judge, one);
  return { answer: earlier.find(({ ruling }) => ruling.input === input)?.ruling.answer };
}

function doubt({ minConfidence }: Decision, { confidence = 1 }: Answer): Problem | undefined {
  if (minConfidence === null || confidence >= minConfidence) return undefined;
  return {
    code: "low_confidence",
    text: `The Judge's confidence was ${confidence.toFixed(2)}, below the minimum of ${minConfidence}.`,
  };
}

/** A ruling, but for what its case has to say of the outcome. */
type Finding = Omit<Ruling, "situation" | "guidance" | "heading" | "inject">;

function rule(
  one: Case,
  answer: Answer,
  judge: Judge,
  dice: Work["dice"],
): Omit<Finding, "source"> {
  const { decision, question } = one;
  const { index, draw } = resolve(decision, answer, dice);
  const options = question.options.map(({ name }) => name);
  return {
    id: decision.id,
    label: decision.label,
    question: question.instructions,
    options,
    levels: question.type === "score" ? question.options.map((it) => it.meaning) : undefined,
    input: inputOf(judge, one),
    answer,
    resolution: decision.resolution,
    draw,
    outcome: options[index] ?? "",
  };
}

function record(hearing: Hearing, one: Case, situation: string, finding: Finding): void {
  const { decision, heading, player } = one;
  const outcome = decision.outcomes.findIndex(({ name }) => name === finding.outcome);
  if (!hearing.situations.includes(situation)) hearing.situations.push(situation);
  hearing.rulings.push({
    ...finding,
    situation: hearing.situations.indexOf(situation),
    heading,
    guidance: one.guidance[outcome] ?? "",
    inject: decision.inject,
    player,
    public: inPublic(decision, finding.outcome, player),
  });
  hearing.acted.push(...cooldownKeys([decision]));
}

/** Rules on the scene's decisions. One that cannot be ruled on is skipped, and the rest go on. */
export async function* hear(work: Work): Pass<Hearing> {
  const { judge } = work.models;
  const cases = yield* docket(work);
  const hearing: Hearing = { situations: [], rulings: [], acted: [] };
  if (!judge || cases.length === 0) return hearing;

  const known = cases.map((one) => ({ one, ...precedentFor(work, judge, one) }));
  const open = known.filter(({ kept, answer }) => !kept && !answer).map(({ one }) => one);
  const heard = yield* askAbout(work, judge, open);

  for (const { one, kept, answer: stored } of known) {
    if (kept) {
      record(hearing, one, kept.situation, { ...kept.ruling, source: "kept" });
      continue;
    }
    const answer = stored ?? heard.get(one) ?? UNUSABLE_ANSWER;
    const ruled =
      "code" in answer
        ? answer
        : (doubt(one.decision, answer) ?? rule(one, answer, judge, work.dice));
    if ("code" in ruled) yield skip(one.decision, ruled, one.player);
    else record(hearing, one, one.situation, { ...ruled, source: stored ? "reused" : "asked" });
  }
  return hearing;
}
