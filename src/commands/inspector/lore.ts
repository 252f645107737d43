import { block, bold, literal } from "../../bot/markdown.ts";
import { counted, formatNumber } from "../../lib/text.ts";
import type { Exchange } from "../../story/exchange.ts";
import type { DroppedEntry, FiredEntry, RecordedEntry } from "../../story/lore/record.ts";

/** How many entries of each kind the main page names. */
const GLIMPSED = 5;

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

const opening = (it: RecordedEntry) => `- ${bold(it.entry)} (${literal(it.book)}): ${cause(it)}`;

const firedLine = (it: FiredEntry) =>
  `${opening(it)} · ${counted(it.tokens, "token")}${it.onlyFor ? ` · for ${literal(it.onlyFor)} alone` : ""}`;

const droppedLine = (it: DroppedEntry) => `${opening(it)}, but ${DROPS[it.code]}. \`${it.code}\``;

function blocksOf({ lore }: Exchange, most: number): string[] {
  if (!lore) return [];
  const list = (lines: string[], of: number) =>
    [...lines, of > lines.length ? `And ${formatNumber(of - lines.length)} more.` : ""].join("\n");
  const { fired, dropped, droppedCount } = lore;
  return [
    block(
      "Lore",
      list(fired.slice(0, most).map(firedLine), fired.length).trim() || "No entry fired.",
    ),
    block("Lore left out", list(dropped.slice(0, most).map(droppedLine), droppedCount)),
  ];
}

export const loreBlock = (exchange: Exchange): string =>
  blocksOf(exchange, GLIMPSED).filter(Boolean).join("\n\n");

export const loreBlocks = (exchange: Exchange): string[] => blocksOf(exchange, Infinity);
