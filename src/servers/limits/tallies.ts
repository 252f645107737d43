import type { Bill, Usage } from "../../models/model.ts";
import type { DayUsage, Tally } from "../../story/limits.ts";

/** Whose models a call went to: the host's, or the server's own. */
export type Payer = "host" | "own";

export function tallyOf(usage: Usage, estimated = false): Tally {
  const { prompt = 0, cacheWrites = 0, completion = 0, cost } = usage;
  const cached = Math.min(usage.cached ?? 0, prompt);
  const read = prompt - cached;
  return { read, cacheWrites, cached, written: completion, cost, estimated: Number(estimated) };
}

export function sumOf(tallies: Iterable<Tally | undefined>): Tally {
  const sum = tallyOf({});
  for (const tally of tallies) {
    if (!tally) continue;
    for (const key of ["read", "cacheWrites", "cached", "written", "estimated"] as const) {
      sum[key] += tally[key];
    }
    if (tally.cost !== undefined) sum.cost = (sum.cost ?? 0) + tally.cost;
  }
  return sum;
}

export function withBill(usage: DayUsage, payer: Payer, sceneId: string, bill: Bill): DayUsage {
  const tally = sumOf([usage[payer]?.[sceneId], tallyOf(bill.usage, bill.estimated)]);
  return { ...usage, [payer]: { ...usage[payer], [sceneId]: tally } };
}
