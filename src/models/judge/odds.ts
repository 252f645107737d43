import { z } from "zod";
import type { TokenOdds } from "../chat/chunks.ts";
import type { JudgeAnswer, JudgeQuestion } from "./types.ts";

export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export function oddsFromWeights(weights: readonly number[]): number[] {
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** Works out the confidence and score that a classifier gives along with such odds. */
export function answerFrom(type: JudgeQuestion["type"], odds: number[]): JudgeAnswer {
  if (type === "noul") return { odds };
  const highest = Math.max(...odds);
  const even = 1 / odds.length;
  if (type === "choice") return { odds, confidence: Math.max(0, (highest - even) / (1 - even)) };

  const mode = odds.indexOf(highest);
  const top = odds.length - 1;
  const spread = sum(odds.map((chance, level) => chance * Math.abs(level - mode)));
  const evenSpread = sum(odds.map((_, level) => even * Math.abs(level - top / 2)));
  return {
    odds,
    confidence: Math.max(0, 1 - spread / evenSpread),
    score: Math.min(top, sum(odds.map((chance, level) => chance * level))),
  };
}

/** If the labels hold less probability, the model was not about to answer. */
const LEAST_MASS = 0.5;
/** Spread over all options of a 100% estimate, to leave something to roll for. */
const DOUBT = 0.02;

/** " a", "A." and "**A" all mean A. */
const bare = (token: string) => token.replace(/[\s\p{P}`]/gu, "").toUpperCase();
const isSpread = (weights: number[]) => weights.filter((weight) => weight > 0).length > 1;

/** Whether the logprobs list other tokens than the one chosen. */
export const hasAlternatives = (tokens: readonly TokenOdds[]): boolean =>
  tokens.some(({ top_logprobs }) => top_logprobs.length > 1);

/** The labels' shares of the first token that says something, if they hold enough of it. */
export function measuredOdds(tokens: readonly TokenOdds[], labels: string[]): number[] | undefined {
  const afterThought = tokens.findLastIndex(({ token }) => token.includes("</think>")) + 1;
  const first = tokens.slice(afterThought).find(({ token }) => bare(token) !== "");
  const masses = labels.map((label) =>
    sum(
      (first?.top_logprobs ?? [])
        .filter(({ token }) => bare(token) === label)
        .map(({ logprob }) => (logprob === null ? 0 : Math.exp(Math.min(logprob, 0)))),
    ),
  );
  return sum(masses) >= LEAST_MASS && isSpread(masses) ? oddsFromWeights(masses) : undefined;
}

const written = z
  .string()
  .regex(/^\s*\d*\.?\d+\s*%?\s*$/)
  .transform(Number.parseFloat);
const percentsSchema = z.array(z.union([z.number(), written]).pipe(z.number().min(0).max(100)));

/** The odds that a model wrote down, if it named two labels or more. The others get 0. */
export function statedOdds(
  stated: Record<string, unknown>,
  labels: string[],
): number[] | undefined {
  if (labels.filter((label) => label in stated).length < 2) return undefined;
  const percents = percentsSchema.safeParse(labels.map((label) => stated[label] ?? 0)).data;
  if (!percents || sum(percents) === 0) return undefined;
  const odds = oddsFromWeights(percents);
  return isSpread(odds) ? odds : odds.map((chance) => chance * (1 - DOUBT) + DOUBT / odds.length);
}
