import { counted, formatNumber } from "../lib/text.ts";
import type { Tally } from "../story/limits.ts";

/** To the cent from a dollar up. One call often costs less than a cent, so below that it has more digits. */
export function formatDollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return "under $0.0001";
  const maximumFractionDigits = amount < 1 ? 4 : 2;
  return amount.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits });
}

/** "1,200 read (900 stored) · 8,000 cached · 310 written · $0.0123" */
export function tallyText(tally: Tally, cacheIsKnown = true): string {
  const { read, cacheWrites, cached, written, cost, estimated } = tally;
  const stored = cacheWrites > 0 ? ` (${formatNumber(cacheWrites)} stored)` : "";
  const parts = [
    `${formatNumber(read)} read${stored}`,
    cacheIsKnown ? `${formatNumber(cached)} cached` : "cache unknown",
    `${formatNumber(written)} written`,
    cost !== undefined && formatDollars(cost),
    estimated > 0 && `${counted(estimated, "call")} estimated`,
  ];
  return parts.filter(Boolean).join(" · ");
}
