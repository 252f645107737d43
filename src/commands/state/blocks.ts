import { block, bold, literal } from "../../bot/markdown.ts";
import { bullets, lines } from "../../lib/text.ts";
import type { FragmentState } from "../../scenes/state.ts";
import type { StateFragment } from "../../story/fragments/fragment.ts";
import { STATE_ENTRY_LIMIT } from "../../story/fragments/types/state.ts";
import { aNumberWithin, parseNumber } from "../../story/numbers.ts";
import { numberToAddTo, valueAtTable } from "../../story/state/values.ts";
import { CHANGE_AUTHORS } from "../inspector/blocks.ts";

export const whenSet = (exchange: number): string =>
  exchange > 0 ? `exchange ${exchange}` : "the opening";

/** A fragment's heading and each of its entries, as blocks that can be paged apart. */
export function slotBlocks({ label, fragment, entries, away }: FragmentState): string[] {
  const oneValue = fragment && fragment.mode !== "entries";
  const [first, ...others] = entries.map(({ text, by, exchange }, index) => {
    const number = oneValue && entries.length === 1 ? "" : `${index + 1}. `;
    return `${number}${literal(text)}\n-# ${CHANGE_AUTHORS[by]}, ${whenSet(exchange)}`;
  });
  const heading = lines(
    bold(label) + status(fragment, entries.length) + (away ? " · Not in the party" : ""),
    fragment && modeNote(fragment, entries),
    first ?? `Nothing yet.${howItFills(fragment)}`,
  );
  return [heading, ...others];
}

/** Says what becomes of state that was saved in another mode. */
function modeNote(fragment: StateFragment, entries: FragmentState["entries"]): string {
  const value = entries.map(({ text }) => text).join("; ");
  if (fragment.mode === "number" && value && parseNumber(value) === undefined) {
    return `-# This is no number. The next change replaces it, counting from ${numberToAddTo(fragment, value)}.`;
  }
  return fragment.mode === "value" && entries.length > 1
    ? "-# These are its value together. The next update replaces them with one value."
    : "";
}

function status(fragment: FragmentState["fragment"], count: number): string {
  if (!fragment) return " · Deleted, read-only";
  if (!fragment.enabled) return " · Off, read-only";
  if (fragment.mode === "value") return "";
  if (fragment.mode === "number") return ` · ${aNumberWithin(fragment)}`;
  return ` · ${count} of ${STATE_ENTRY_LIMIT}${count >= STATE_ENTRY_LIMIT ? " · Full" : ""}`;
}

function howItFills(fragment: FragmentState["fragment"]): string {
  if (!fragment?.enabled) return "";
  const start = fragment.update === "manual" ? "Use" : "The story fills it in, or use";
  return ` ${start} \`/state ${fragment.mode === "entries" ? "add" : "set"}\`.`;
}

/** A fragment's entries for players, who have no use for who set what and when. */
export function playerSlotBlock({ label, fragment, entries }: FragmentState): string {
  const texts = entries.map(({ text }) => literal(valueAtTable(fragment, text)));
  const body = fragment?.mode === "entries" ? bullets(texts) : texts.join("\n");
  return block(label, body || "Nothing yet.");
}
