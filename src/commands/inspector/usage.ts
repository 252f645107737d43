import { block } from "../../bot/markdown.ts";
import { counted } from "../../lib/text.ts";
import { sumOf, tallyOf } from "../../servers/limits/tallies.ts";
import { USAGE_KEPT_DAYS } from "../../servers/limits/usage.ts";
import type { Exchange } from "../../story/exchange.ts";
import type { DayUsage } from "../../story/limits.ts";
import { tallyText } from "../tally-text.ts";
import { stepsBlock } from "./blocks.ts";

/** What an exchange's steps reported, added up. */
export function exchangeCost({ steps }: Exchange): string {
  const reported = steps.flatMap(({ usage }) => (usage?.prompt === undefined ? [] : [usage]));
  if (reported.length === 0) return "Tokens not reported";
  const sum = sumOf(reported.map((usage) => tallyOf(usage)));
  const cacheIsKnown = reported.some(({ cached }) => cached !== undefined);
  const missing = steps.length - reported.length;
  const aside = missing > 0 ? `, without ${counted(missing, "step")} that reported nothing` : "";
  return tallyText(sum, cacheIsKnown) + aside;
}

/** The tokens and money of an exchange, and of its scene on the `days` that are kept. */
export function usageBlocks(exchange: Exchange, sceneId: string, days: readonly DayUsage[]) {
  const tallies = days.flatMap(({ host, own }) => [host?.[sceneId], own?.[sceneId]]);
  return [
    block("This exchange", exchangeCost(exchange)),
    block(`This scene, in the last ${USAGE_KEPT_DAYS} days`, tallyText(sumOf(tallies))),
    stepsBlock(exchange),
  ];
}
