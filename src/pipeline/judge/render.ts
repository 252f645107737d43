import { listOf } from "../../lib/text.ts";
import type { JudgeQuestion } from "../../models/judge/types.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { macrosIn, UNFILLED_MACROS } from "../../story/fragments/decision-macros.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import type { Decision } from "../../story/fragments/types/decision.ts";
import { expandMacros } from "../../story/macros.ts";
import { unansweredLines } from "../../story/message.ts";
import { UNKNOWN_ROLLER } from "../../story/roster.ts";
import type { PassContext } from "../context.ts";
import { judgeInputSizes, sizeProblem } from "../judging.ts";
import { historyText, lastRepliesText, requestText } from "../prompt/excerpts.ts";
import { characterOf, currentMacros, expandAuthored, macroNames } from "../prompt/expand.ts";
import type { Snapshot } from "../snapshot.ts";

const DEFAULT_HISTORY = 6;

/** A decision with its macros expanded, ready for the Judge. */
export interface RenderedDecision {
  decision: InScene<Decision>;
  /** The player that it is about, if it is judged for each player. */
  player: string | undefined;
  heading: string;
  situation: string;
  question: JudgeQuestion;
  /** The guidance for each outcome, in order. */
  guidance: string[];
}

export function actingPlayers({ recent }: Snapshot): string[] {
  const lines = unansweredLines(recent).filter(({ authorId }) => authorId !== UNKNOWN_ROLLER);
  return [...new Set(lines.map(({ name }) => name))];
}

/** The chat text that a macro stands for, if it stands for any. */
function chatText({ recent }: Snapshot, name: string, player?: string): string | undefined {
  if (name === "last_message" || name === "lastmessage") return requestText(recent, player);
  if (name === "last_assistant_message") return lastRepliesText(recent);
  const history = /^recent_history(?:::(\d+))?$/.exec(name);
  return history ? historyText(recent, Number(history[1] ?? DEFAULT_HISTORY)) : undefined;
}

/** The values of the chat and sheet macros in a decision's situation, or why it cannot be judged. */
function situationValues(snapshot: Snapshot, decision: InScene<Decision>, player?: string) {
  const macros = currentMacros(snapshot);
  const subject = characterOf(macros, decision.owner);
  const chat = new Map<string, string>();
  const sheets = new Map<string, string>();
  for (const { macro } of macrosIn(decision.situation)) {
    const name = macro.source.slice(2, -2).trim().toLowerCase();
    const text = chatText(snapshot, name, player);
    const ofSheet = name === "description" || name === "personality";
    if (text !== undefined) {
      chat.set(name, text);
    } else if (ofSheet && subject) {
      const field = name === "description" ? subject.sheet : subject.card.personality;
      sheets.set(name, expandAuthored(field, macros, subject));
    } else if (ofSheet || UNFILLED_MACROS.includes(name)) {
      const why = ofSheet ? " in a scene with several characters" : "";
      return { code: "unavailable_context", text: `{{${name}}} has no value${why}.` };
    }
  }
  if (chat.size > 0 && sheets.size === 0 && [...chat.values()].every((text) => !text.trim())) {
    return { code: "empty_input", text: "There was no message for it to judge." };
  }
  return new Map([...chat, ...sheets]);
}

/**
 * Expands a decision's macros. Rolls are seeded by the exchange's first take, so a regeneration
 * rolls the same. All situations share one seed, and a decision's other texts have their own.
 */
export function renderDecision(
  { snapshot, start }: PassContext,
  decision: InScene<Decision>,
  now: Date,
  player?: string,
): RenderedDecision | StepProblem {
  const found = situationValues(snapshot, decision, player);
  if (!(found instanceof Map)) return found;
  const macros = currentMacros(snapshot);
  // A ruling is about what was just done, so {{user}} names only the players who acted.
  const acting = actingPlayers(snapshot);
  const user = player ?? (listOf(acting) || macros.user);
  const names = macroNames({ ...macros, user }, decision.owner);
  // Players who act in the same round each get their own rolls.
  const apart = player && acting.length > 1 ? `/${player}` : "";
  const seed = `${snapshot.scene.seed}/${start.origin}${apart}`;
  const own = (text: string) =>
    expandMacros(text, { values: names, seed: `${seed}/${decision.id}`, now }).trim();

  const values = { ...names, ...Object.fromEntries(found) };
  const rendered: RenderedDecision = {
    decision,
    player,
    heading: own(decision.injectionLabel || decision.label),
    situation: expandMacros(decision.situation, { values, final: true, seed, now }).trim(),
    question: {
      type: decision.question,
      instructions: own(decision.instructions),
      options: decision.outcomes.map(({ name, meaning }) => ({ name, meaning: own(meaning) })),
    },
    guidance: decision.outcomes.map(({ guidance }) => own(guidance)),
  };
  if (!rendered.situation || !rendered.question.instructions) {
    return { code: "empty_input", text: "Its situation or question came out empty." };
  }
  return sizeProblem(judgeInputSizes(rendered.situation, rendered.question)) ?? rendered;
}
