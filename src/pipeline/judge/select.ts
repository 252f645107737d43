import type { StepProblem } from "../../story/exchange.ts";
import { type InScene, ofType } from "../../story/fragments/in-scene.ts";
import type { Decision } from "../../story/fragments/types/decision.ts";
import { offCooldown, type PassContext } from "../context.ts";
import { type Pass, skipped } from "../events.ts";
import { NO_JUDGE } from "../judging.ts";
import { isDirected } from "../snapshot.ts";
import { actingPlayers, type RenderedDecision, renderDecision } from "./render.ts";

const EXCHANGE_LIMIT = 32;
const CARD_LIMIT = 8;

const NOBODY_ACTED: StepProblem = { code: "empty_input", text: "No player acted in this round." };

export const skipDecision = ({ label }: Decision, { code, text }: StepProblem, player?: string) =>
  skipped(player ? `${label} for ${player}` : label, code, text);

/** Why the Judge is not asked about a decision, given those already `selected`. */
function reasonToSkip(
  context: PassContext,
  decision: InScene<Decision>,
  selected: readonly InScene<Decision>[],
): StepProblem | undefined {
  if (decision.inject === "director" && !isDirected(context.snapshot)) {
    const text = "Only the Director reads it, and the Agent or Direction is off.";
    return { code: "director_off", text };
  }
  if (!context.models.judge) return NO_JUDGE;
  const ofCard = selected.filter((it) => decision.owner && it.owner === decision.owner);
  if (selected.length < EXCHANGE_LIMIT && ofCard.length < CARD_LIMIT) return undefined;
  const text = `An exchange asks at most ${EXCHANGE_LIMIT} decisions, and ${CARD_LIMIT} from one card.`;
  return { code: "budget_exhausted", text };
}

/** The decisions to ask the Judge about. Each one left out is reported as skipped. */
export async function* selectDecisions(context: PassContext): Pass<RenderedDecision[]> {
  const now = new Date(context.clock.now());
  const items: RenderedDecision[] = [];
  const decisions = ofType(context.snapshot.fragments, "decision");
  for (const decision of yield* offCooldown(context, decisions)) {
    const selected = [...new Set(items.map((item) => item.decision))];
    const problem = reasonToSkip(context, decision, selected);
    if (problem) {
      yield skipDecision(decision, problem);
      continue;
    }
    const players = decision.scope === "player" ? actingPlayers(context.snapshot) : [undefined];
    if (players.length === 0) yield skipDecision(decision, NOBODY_ACTED);
    for (const player of players) {
      const rendered = renderDecision(context, decision, now, player);
      if ("code" in rendered) yield skipDecision(decision, rendered, player);
      else items.push(rendered);
    }
  }
  return items;
}
