import { z } from "zod";
import type { Token } from "../chat/chunks.ts";
import { normalised, sum } from "./odds.ts";

/** With less on the labels, the model was about to say something other than an answer. */
const LEAST_MASS = 0.5;
/** Shared out when an estimate names a certainty, which would leave nothing to roll for. */
const DOUBT = 0.02;

/** " a", "A." and "**A" all mean A. */
const bare = (token: string) => token.replace(/[\s\p{P}`]/gu, "").toUpperCase();
const isSpread = (weights: number[]) => weights.filter((weight) => weight > 0).length > 1;

/** Whether the endpoint tells what else the model might have said. */
export const hasAlternatives = (tokens: readonly Token[]): boolean =>
  tokens.some(({ top_logprobs }) => top_logprobs.length > 1);

/** The labels' shares of the first token that says something, if they hold enough of it. */
export function measuredOdds(tokens: readonly Token[], labels: string[]): number[] | undefined {
  const afterThought = tokens.findLastIndex(({ token }) => token.includes("</think>")) + 1;
  const first = tokens.slice(afterThought).find(({ token }) => bare(token) !== "");
  const masses = labels.map((label) =>
    sum(
      (first?.top_logprobs ?? [])
        .filter(({ token }) => bare(token) === label)
        .map(({ logprob }) => (logprob === null ? 0 : Math.exp(Math.min(logprob, 0)))),
    ),
  );
  return sum(masses) >= LEAST_MASS && isSpread(masses) ? normalised(masses) : undefined;
}

const written = z
  .string()
  .regex(/^\s*\d*\.?\d+\s*%?\s*$/)
  .transform(Number.parseFloat);
const percentsSchema = z.array(z.union([z.number(), written]).pipe(z.number().min(0).max(100)));

/** The odds that a model wrote down. A label that it left out gets 0, but one alone is no odds. */
export function statedOdds(
  stated: Record<string, unknown>,
  labels: string[],
): number[] | undefined {
  if (labels.filter((label) => label in stated).length < 2) return undefined;
  const percents = percentsSchema.safeParse(labels.map((label) => stated[label] ?? 0)).data;
  if (!percents || sum(percents) === 0) return undefined;
  const odds = normalised(percents);
  return isSpread(odds) ? odds : odds.map((chance) => chance * (1 - DOUBT) + DOUBT / odds.length);
}
