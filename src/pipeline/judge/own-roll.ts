import { listOf } from "../../lib/text.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { usesMacro } from "../../story/fragments/decision-macros.ts";
import { type Decision, isDrawn } from "../../story/fragments/types/decision.ts";
import type { Snapshot } from "../snapshot.ts";
import { rollsBy } from "./game.ts";

// A player's own roll is never overruled by a draw. A decision that rules on rolls takes its likeliest
// outcome instead, and any other is skipped, which leaves the roll to the Writer.

const ROUND = ["last_message", "lastmessage"];

/** For the scene's decision, seeing the roll in the round is enough: a skip would cost the others their ruling. */
const rulesOnRolls = ({ scope, situation }: Decision) =>
  usesMacro(situation, "rolls", ...(scope === "scene" ? ROUND : []));

/** False for the weather and the like: the decision neither reads the round nor names a player. */
function isAboutPlayers({ scope, situation, instructions, outcomes }: Decision): boolean {
  const ofOutcomes = outcomes.flatMap(({ meaning, guidance }) => [meaning, guidance]);
  return (
    scope === "player" ||
    [situation, instructions, ...ofOutcomes].some((text) =>
      usesMacro(text, "user", "persona", "rolls", ...ROUND),
    )
  );
}

/** Whether the decision may draw as its resolution says, or why it is not asked at all. */
export function mayDraw(
  snapshot: Snapshot,
  decision: Decision,
  players: readonly string[],
): boolean | StepProblem {
  const rollers = new Set(rollsBy(snapshot, players).map(({ name }) => name));
  if (rollers.size === 0 || !isDrawn(decision) || !isAboutPlayers(decision)) return true;
  if (rulesOnRolls(decision)) return false;
  const text = `${listOf([...rollers])} rolled, and a draw never overrules that. To have the Judge rule on rolls, put {{rolls}} in the Situation.`;
  return { code: "own_roll", text };
}
