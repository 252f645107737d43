import { block, bold, literal } from "../../bot/markdown.ts";
import { counted, formatNumber, lines } from "../../lib/text.ts";
import type { Exchange } from "../../story/exchange.ts";
import type { DroppedEntry, FiredEntry, RecordedEntry } from "../../story/lore/record.ts";

const DROPS: Record<DroppedEntry["code"], string> = {
  secondary_keys: "its secondary keys held it back",
  probability: "it lost its roll",
  book_budget: "its book's token budget had no room",
  context_budget: "lore's share of the context had no room",
};

function cause({ key, found }: RecordedEntry): string {
  if (key === undefined) return "constant";
  if (typeof found === "string") return `“${literal(key)}” in the entry ${literal(found)}`;
  return `“${literal(key)}” ${found === 1 ? "in the last message" : `${found} messages back`}`;
}

const entryLine = (it: RecordedEntry) => `- ${bold(it.entry)} (${literal(it.book)}): ${cause(it)}`;

const firedLine = (it: FiredEntry) =>
  `${entryLine(it)} · ${counted(it.tokens, "token")}${it.onlyFor ? ` · for ${literal(it.onlyFor)} alone` : ""}`;

const droppedLine = (it: DroppedEntry) => `${entryLine(it)}, but ${DROPS[it.code]}. \`${it.code}\``;

/** The entries that fired and those left out, naming up to `most` of each. */
export function loreBlocks({ lore }: Exchange, most = Infinity): string[] {
  if (!lore) return [];
  const list = (all: string[], total = all.length) => {
    const shown = all.slice(0, most);
    return lines(
      ...shown,
      total > shown.length && `And ${formatNumber(total - shown.length)} more.`,
    );
  };
  return [
    block("Lore", list(lore.fired.map(firedLine)) || "No entry fired."),
    block("Lore left out", list(lore.dropped.map(droppedLine), lore.droppedCount)),
  ];
}
