import { block, bold, literal } from "../../bot/markdown.ts";
import { counted } from "../../lib/text.ts";
import type { Exchange } from "../../story/exchange.ts";
import type { DroppedEntry, FiredEntry, RecordedEntry } from "../../story/lore/record.ts";
import { firstFew } from "../kit/report.ts";

const DROPS: Record<DroppedEntry["code"], string> = {
  secondary_keys: "its secondary keys held it back",
  probability: "it lost its roll",
  book_budget: "its book's token budget had no room",
  context_budget: "lore's share of the context had no room",
};

function loreCause({ key, found }: RecordedEntry): string {
  if (key === undefined) return "constant";
  if (typeof found === "string") return `“${literal(key)}” in the entry ${literal(found)}`;
  return `“${literal(key)}” ${found === 1 ? "in the last message" : `${found} messages back`}`;
}

const entryLine = (it: RecordedEntry) =>
  `${bold(it.entry)} (${literal(it.book)}): ${loreCause(it)}`;

const firedLine = (it: FiredEntry) =>
  `${entryLine(it)} · ${counted(it.tokens, "token")}${it.onlyFor ? ` · for ${literal(it.onlyFor)} alone` : ""}`;

const droppedLine = (it: DroppedEntry) => `${entryLine(it)}, but ${DROPS[it.code]}. \`${it.code}\``;

/** The entries that fired and those left out, naming up to `most` of each. */
export function loreBlocks({ lore }: Exchange, most = Infinity): string[] {
  if (!lore) return [];
  return [
    block("Lore", firstFew(lore.fired, firedLine, most) || "No entry fired."),
    block("Lore left out", firstFew(lore.dropped, droppedLine, most, lore.droppedCount)),
  ];
}
