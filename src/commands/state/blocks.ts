import { block, bold, literal } from "../../bot/markdown.ts";
import { bullets } from "../../lib/text.ts";
import type { FragmentState } from "../../scenes/state.ts";
import { STATE_ENTRY_LIMIT } from "../../story/state/state.ts";
import { AUTHORS } from "../inspector/blocks.ts";

export const whenSet = (exchange: number): string =>
  exchange > 0 ? `exchange ${exchange}` : "the opening";

export const isEditable = ({ fragment }: FragmentState): boolean => fragment?.enabled === true;

function remarks({ fragment, entries }: FragmentState): string[] {
  if (!fragment) return ["Deleted, read-only"];
  if (!fragment.enabled) return ["Off, read-only"];
  if (fragment.mode === "value") return [];
  return [
    `${entries.length} of ${STATE_ENTRY_LIMIT}`,
    ...(entries.length >= STATE_ENTRY_LIMIT ? ["Full"] : []),
  ];
}

function howItFills({ fragment }: FragmentState): string {
  if (!fragment?.enabled) return "";
  const byHand = `\`/state ${fragment.mode === "value" ? "set" : "add"}\``;
  return fragment.update === "manual"
    ? `Use ${byHand}.`
    : `The story fills it in, or use ${byHand}.`;
}

/** A fragment's heading and each of its entries, as blocks that can be paged apart. */
export function standingBlocks(standing: FragmentState): string[] {
  const { label, fragment, entries } = standing;
  const lone = fragment?.mode === "value" && entries.length === 1;
  const lines = entries.map(
    ({ text, by, exchange }, index) =>
      `${lone ? "" : `${index + 1}. `}${literal(text)}\n-# ${AUTHORS[by]}, ${whenSet(exchange)}`,
  );
  const merging = fragment?.mode === "value" && entries.length > 1;
  const heading = [
    [bold(label), ...remarks(standing)].join(" · "),
    ...(merging
      ? ["-# These are its value together. The next update replaces them with one value."]
      : []),
    lines[0] ?? `Nothing yet. ${howItFills(standing)}`.trim(),
  ];
  return [heading.join("\n"), ...lines.slice(1)];
}

/** The same for players, who have no use for who set what and when. */
export function plainBlock({ label, fragment, entries }: FragmentState): string {
  const texts = entries.map(({ text }) => literal(text));
  return block(
    label,
    (fragment?.mode === "value" ? texts.join("\n") : bullets(texts)) || "Nothing yet.",
  );
}
