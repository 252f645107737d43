import { block, literal } from "../../bot/markdown.ts";
import { quoted } from "../../lib/refusal.ts";
import { inSlices } from "../../lib/slices.ts";
import { clip, counted, onOrOff } from "../../lib/text.ts";
import { isBookActive } from "../../scenes/books-in-scene.ts";
import {
  LORE_DEFAULTS,
  type Lorebook,
  type LorebookListing,
  type LoreEntry,
} from "../../story/lore/book.ts";
import { unusablePatterns } from "../../story/lore/patterns.ts";
import type { Context } from "../kit/call.ts";
import { firstFew } from "../kit/report.ts";

export const entryCount = (count: number): string => counted(count, "entry", "entries");

export const bookSettingsLine = ({ scanDepth, tokenBudget, recursive }: Lorebook): string =>
  [
    `Scans ${counted(scanDepth ?? LORE_DEFAULTS.scanDepth, "message")}`,
    tokenBudget ? `a budget of ${counted(tokenBudget, "token")}` : "no budget of its own",
    `recursion ${onOrOff(recursive ?? LORE_DEFAULTS.recursive)}`,
  ].join(" · ");

/** What fires an entry, as plain text. */
export function triggerOf({ enabled, constant, keys }: LoreEntry): string {
  if (!enabled) return "switched off";
  return constant
    ? "always on"
    : clip(keys.slice(0, 20).join(", "), 100) || "no keys, so it never fires";
}

export const attachAdvice = ({ scene }: Context, listing: LorebookListing): string =>
  listing.everywhere || (scene && isBookActive(scene, listing))
    ? ""
    : "A lorebook acts in the scenes that it is attached to: use `/lore attach`.";

export async function patternsBlock(entries: readonly LoreEntry[]): Promise<string> {
  const keys = entries.flatMap((entry) => entry.keys.concat(entry.secondaryKeys));
  const problems = [...(await inSlices(unusablePatterns(keys)))];
  return block(
    "Patterns that will never match",
    firstFew(problems, ([key, problem]) => `${quoted(key)}: ${literal(problem)}`),
  );
}
