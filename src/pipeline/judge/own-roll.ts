import { listOf } from "../../lib/text.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { usesMacro } from "../../story/fragments/decision-macros.ts";
import { type Decision, isDrawn } from "../../story/fragments/types/decision.ts";
import type { Snapshot } from "../snapshot.ts";
import { rollsBy } from "./game.ts";

// A player's own roll is never overruled by a draw. A decision that reads `{{rolls}}` was written to
// rule on rolls, so it is asked, and its likeliest outcome stands. Any other leaves the roll to the Writer.

/** False for the weather and the like: the decision neither reads the round nor names a player. */
function isAboutPlayers({ scope, situation, instructions, outcomes }: Decision): boolean {
  const ofOutcomes = outcomes.flatMap(({ meaning, guidance }) => [meaning, guidance]);
  return (
    scope === "player" ||
    [situation, instructions, ...ofOutcomes].some((text) =>
      usesMacro(text, "user", "persona", "last_message", "lastmessage", "rolls"),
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
  if (usesMacro(decision.situation, "rolls")) return false;
  const text = `${listOf([...rollers])} rolled, and a draw never overrules that. To have the Judge rule on rolls, put {{rolls}} in the Situation.`;
  return { code: "own_roll", text };
}
