import { z } from "zod";
import { type Decision, decisionSchema, EVEN_ODDS } from "./fragments/types/decision.ts";

const answerSchema = z.object({
  odds: z.array(z.number()),
  confidence: z.number().optional(),
  score: z.number().optional(),
  estimated: z.boolean().optional(),
});

/** How one decision came out. A decision that was skipped has none. */
const rulingSchema = z.object({
  id: z.string(),
  label: z.string(),
  heading: z.string(),
  /** The player whom it is about, if the decision is judged for each player. */
  player: z.string().optional(),
  /** The outcome in the words that the table is shown, if the table may see it. */
  public: z.string().optional(),
  inject: z.enum(["director", "writer", "both"]),
  /** Which of the judgement's situations it was asked about. */
  situation: z.number(),
  question: z.string(),
  options: z.array(z.string()),
  /** What each level of a score meant, since its options are only numbers. */
  levels: z.array(z.string()).optional(),
  /** A digest of all that the Judge was given, and of which Judge. */
  input: z.string(),
  answer: answerSchema,
  /** `reused` is an earlier take's answer, and `kept` its outcome too. */
  source: z.enum(["asked", "reused", "kept"]),
  resolution: decisionSchema.shape.resolution,
  /** The random number, from 0 up to 1, if the resolution drew one. */
  draw: z.number().optional(),
  /** A player had rolled, so the likeliest outcome stood in place of a draw. */
  ownRoll: z.boolean().optional(),
  outcome: z.string(),
  guidance: z.string(),
});

/** The judgement: how an exchange's decisions came out. All its speakers share it. */
export const judgedDecisionsSchema = z.object({
  situations: z.array(z.string()),
  rulings: z.array(rulingSchema),
  /** The keys of the decisions whose cooldown it starts. */
  acted: z.array(z.string()),
});

export type RulingAnswer = z.infer<typeof answerSchema>;
export type Ruling = z.infer<typeof rulingSchema>;
export type JudgedDecisions = z.infer<typeof judgedDecisionsSchema>;

export const NOTHING_JUDGED: JudgedDecisions = { situations: [], rulings: [], acted: [] };

/** A judgement as a later take has it, when nothing is asked or drawn again. */
export const withOutcomesKept = (judged: JudgedDecisions): JudgedDecisions => ({
  ...judged,
  rulings: judged.rulings.map((ruling) => ({ ...ruling, source: "kept" })),
});

/** An outcome in a few words, if the table may see it. The one for "nobody tried" is never shown. */
export function describeOutcome(
  decision: Decision,
  outcome: string,
  player: string | undefined,
): string | undefined {
  const { visibility, question, resolution, outcomes, label } = decision;
  const isFirst = outcome === outcomes[0]?.name;
  const nobodyTried = isFirst && (resolution === "gated" || outcome === "no_attempt");
  if (visibility !== "table" || nobodyTried) return undefined;
  const words = {
    noul: outcome === "true" ? "yes" : "no",
    choice: outcome.replaceAll("_", " "),
    score: `${outcome} on a scale of 0 to ${outcomes.length - 1}`,
  }[question];
  return `${label}${player ? ` for ${player}` : ""}: ${words}`;
}

export const publicOutcomes = (judged: JudgedDecisions | null): string[] =>
  judged?.rulings.flatMap((ruling) => ruling.public ?? []) ?? [];

/** The index of the likeliest option, or of the first among equals. */
const likeliest = (odds: readonly number[]) => odds.indexOf(Math.max(...odds));

/** The index of the option that a draw falls on. The last takes whatever rounding leaves over. */
function byOdds(odds: readonly number[], draw: number): number {
  const mark = draw * odds.reduce((sum, chance) => sum + chance, 0);
  let sum = 0;
  const index = odds.findIndex((chance) => {
    sum += chance;
    return mark < sum;
  });
  return index === -1 ? odds.length - 1 : index;
}

/** Picks one of a decision's outcomes, by index. `dice` is called only if the resolution draws. */
export function resolveOutcome(
  { resolution, threshold }: Pick<Decision, "resolution" | "threshold">,
  { odds, score }: RulingAnswer,
  dice: () => number,
): { index: number; draw?: number } {
  const [yes = 0] = odds;
  const drawing = (pick: (draw: number) => number) => {
    const draw = dice();
    return { index: pick(draw), draw };
  };
  switch (resolution) {
    case "threshold":
      return { index: yes >= (threshold ?? EVEN_ODDS) ? 0 : 1 };
    case "roll":
      return drawing((draw) => (draw < yes ? 0 : 1));
    case "argmax":
      return { index: likeliest(odds) };
    case "weighted":
      return drawing((draw) => byOdds(odds, draw));
    case "gated":
      return likeliest(odds) === 0
        ? { index: 0 }
        : drawing((draw) => 1 + byOdds(odds.slice(1), draw));
    case "nearest":
      return { index: Math.max(0, Math.min(odds.length - 1, Math.floor((score ?? 0) + 0.5))) };
  }
}
