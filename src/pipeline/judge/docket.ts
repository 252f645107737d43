import type { Problem } from "../../story/exchange.ts";
import type { Decision } from "../../story/fragments/fragment.ts";
import { type InScene, ofType } from "../../story/fragments/in-scene.ts";
import type { ExchangeEvent, Pass } from "../events.ts";
import { NO_JUDGE } from "../judging.ts";
import { isDirected } from "../snapshot.ts";
import { awake, type Work } from "../work.ts";
import { actingPlayers, type Case, render } from "./render.ts";

const EXCHANGE_LIMIT = 32;

const CARD_LIMIT = 8;

const NOBODY_ACTED: Problem = { code: "empty_input", text: "No player acted in this round." };

export const skip = ({ label }: Decision, problem: Problem, player?: string): ExchangeEvent => ({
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

/** The cases to rule on. A decision that does not get as far as the Judge is reported. */
export async function* docket(work: Work): Pass<Case[]> {
  const now = new Date(work.clock.now());
  const cases: Case[] = [];
  for (const decision of yield* awake(work, ofType(work.snapshot.fragments, "decision"))) {
    const problem = objection(work, decision, [...new Set(cases.map((one) => one.decision))]);
    if (problem) {
      yield skip(decision, problem);
      continue;
    }
    const players = decision.scope === "player" ? actingPlayers(work.snapshot) : [undefined];
    if (players.length === 0) yield skip(decision, NOBODY_ACTED);
    for (const player of players) {
      const rendered = render(work, decision, now, player);
      if ("code" in rendered) yield skip(decision, rendered, player);
      else cases.push(rendered);
    }
  }
  return cases;
}
