import type { JudgeAnswer, JudgeQuestion } from "./types.ts";

export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export function normalised(weights: readonly number[]): number[] {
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
