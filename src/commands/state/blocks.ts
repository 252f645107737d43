import { block, bold, literal } from "../../bot/markdown.ts";
import { bullets, lines } from "../../lib/text.ts";
import type { FragmentState } from "../../scenes/state.ts";
import { STATE_ENTRY_LIMIT } from "../../story/state/state.ts";
import { CHANGE_AUTHORS } from "../inspector/blocks.ts";

export const whenSet = (exchange: number): string =>
  exchange > 0 ? `exchange ${exchange}` : "the opening";

/** A fragment's heading and each of its entries, as blocks that can be paged apart. */
export function slotBlocks({ label, fragment, entries, away }: FragmentState): string[] {
  const oneValue = fragment?.mode === "value";
  const [first, ...others] = entries.map(({ text, by, exchange }, index) => {
    const number = oneValue && entries.length === 1 ? "" : `${index + 1}. `;
    return `${number}${literal(text)}\n-# ${CHANGE_AUTHORS[by]}, ${whenSet(exchange)}`;
  });
  const heading = lines(
    bold(label) + status(fragment, entries.length) + (away ? " · Not in the party" : ""),
    oneValue &&
      entries.length > 1 &&
      "-# These are its value together. The next update replaces them with one value.",
    first ?? `Nothing yet.${howItFills(fragment)}`,
  );
  return [heading, ...others];
}

function status(fragment: FragmentState["fragment"], count: number): string {
  if (!fragment) return " · Deleted, read-only";
  if (!fragment.enabled) return " · Off, read-only";
  if (fragment.mode === "value") return "";
  return ` · ${count} of ${STATE_ENTRY_LIMIT}${count >= STATE_ENTRY_LIMIT ? " · Full" : ""}`;
}

function howItFills(fragment: FragmentState["fragment"]): string {
  if (!fragment?.enabled) return "";
  const start = fragment.update === "manual" ? "Use" : "The story fills it in, or use";
  return ` ${start} \`/state ${fragment.mode === "value" ? "set" : "add"}\`.`;
}

/** A fragment's entries for players, who have no use for who set what and when. */
export function playerSlotBlock({ label, fragment, entries }: FragmentState): string {
  const texts = entries.map(({ text }) => literal(text));
  const body = fragment?.mode === "value" ? texts.join("\n") : bullets(texts);
  return block(label, body || "Nothing yet.");
}
