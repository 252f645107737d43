import type { Judge } from "../../models/judge.ts";
import { digest } from "../../story/digest.ts";
import type { Problem } from "../../story/exchange.ts";
import type { Decision } from "../../story/fragments/fragment.ts";
import { type InScene, ofType } from "../../story/fragments/in-scene.ts";
import { cooldownKeys } from "../../story/fragments/ledger.ts";
import { type Answer, type Hearing, inPublic, type Ruling, resolve } from "../../story/rulings.ts";
import type { ExchangeEvent, Pass } from "../events.ts";
import { NO_JUDGE, UNUSABLE_ANSWER } from "../judging.ts";
import { isDirected } from "../snapshot.ts";
import { awake, type Work } from "../work.ts";
import { askAbout } from "./ask.ts";
import { actingPlayers, type Case, render } from "./render.ts";

const EXCHANGE_LIMIT = 32;
const CARD_LIMIT = 8;

const NOBODY_ACTED: Problem = { code: "empty_input", text: "No player acted in this round." };

const skip = ({ label }: Decision, problem: Problem, player?: string): ExchangeEvent => ({
  type: "skipped",
  skip: { subject: player ? `${label} for ${player}` : label, ...problem },
});

/** Why a decision does not get as far as the Judge, given those that already have. */
function objection(
  work: Work,
  decision: InScene<Decision>,
  admitted: readonly InScene<Decision>[],
): Problem | undefined {
  if (decision.inject === "director" && !isDirected(work.snapshot)) {
    return {
      code: "director_off",
      text: "Only the Director reads it, and the Agent or Direction is off.",
    };
  }
  if (!work.models.judge) return NO_JUDGE;
  const ofCard = admitted.filter((it) => decision.owner && it.owner === decision.owner);
  if (admitted.length < EXCHANGE_LIMIT && ofCard.length < CARD_LIMIT) return undefined;
  return {
    code: "budget_exhausted",
    text: `An exchange asks at most ${EXCHANGE_LIMIT} decisions, and ${CARD_LIMIT} from one card.`,
  };
}

async function* docket(work: Work): Pass<Case[]> {
  const now = new Date(work.clock.now());
  const cases: Case[] = [];
  for (const decision of yield* awake(work, ofType(work.snapshot.fragments, "decision"))) {
    const players = decision.scope === "player" ? actingPlayers(work.snapshot) : [undefined];
    const admitted = [...new Set(cases.map((one) => one.decision))];
    const problem =
      objection(work, decision, admitted) ?? (players.length === 0 ? NOBODY_ACTED : undefined);
    if (problem) yield skip(decision, problem);
    for (const player of problem ? [] : players) {
      const rendered = render(work, decision, now, player);
      if ("code" in rendered) yield skip(decision, rendered, player);
      else cases.push(rendered);
    }
  }
  return cases;
}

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

/** Rules on the scene's decisions. One that cannot be ruled on is skipped, and the rest go on. */
export async function* hear(work: Work): Pass<Hearing> {
  const { judge } = work.models;
  const cases = yield* docket(work);
  const hearing: Hearing = { situations: [], rulings: [], acted: [] };
  if (!judge || cases.length === 0) return hearing;

  const known = new Map(cases.map((one) => [one, precedentFor(work, judge, one)]));
  const open = cases.filter((one) => !known.get(one)?.kept && !known.get(one)?.answer);
  const heard = yield* askAbout(work, judge, open);

  const file = (
    one: Case,
    situation: string,
    rest: Omit<Ruling, "situation" | "guidance" | "heading" | "inject">,
  ) => {
    if (!hearing.situations.includes(situation)) hearing.situations.push(situation);
    const { decision, heading, player } = one;
    const guidance =
      one.guidance[decision.outcomes.findIndex(({ name }) => name === rest.outcome)] ?? "";
    const place = hearing.situations.indexOf(situation);
    hearing.rulings.push({
      ...rest,
      situation: place,
      heading,
      guidance,
      inject: decision.inject,
      player,
      public: inPublic(decision, rest.outcome, player),
    });
    hearing.acted.push(...cooldownKeys([decision]));
  };

  for (const [one, { kept, answer: stored }] of known) {
    const { decision, question } = one;
    if (kept) {
      file(one, kept.situation, { ...kept.ruling, source: "kept" });
      continue;
    }
    const answer = stored ?? heard.get(one) ?? UNUSABLE_ANSWER;
    const problem = "code" in answer ? answer : doubt(decision, answer);
    if (problem) yield skip(decision, problem, one.player);
    if (problem || "code" in answer) continue;

    const { index, draw } = resolve(decision, answer, work.dice);
    const options = question.options.map(({ name }) => name);
    file(one, one.situation, {
      id: decision.id,
      label: decision.label,
      question: question.instructions,
      options,
      levels: question.type === "score" ? question.options.map((it) => it.meaning) : undefined,
      input: inputOf(judge, one),
      answer,
      source: stored ? "reused" : "asked",
      resolution: decision.resolution,
      draw,
      outcome: options[index] ?? "",
    });
  }
  return hearing;
}
