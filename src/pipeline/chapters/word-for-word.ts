import { oneLine } from "../../lib/text.ts";
import { storyPassagesOf } from "../../story/memory/passages.ts";
import type { Message } from "../../story/message.ts";
import { historyTokens } from "../prompt/budget.ts";
import { withoutDoubleQuotes } from "../prompt/text.ts";

/** About the length of the shortest summary that a model is asked for. */
const MOST_TOKENS = 120;

/**
 * The chapter of a stretch that is no longer than its summary would be, as when someone only looks in
 * at the door. A model would pad that out with inventions. Undefined for a longer stretch.
 */
export function wordForWord(messages: readonly Message[]): string | undefined {
  if (historyTokens(messages) > MOST_TOKENS) return undefined;
  return messages
    .flatMap(storyPassagesOf)
    .filter(({ kind, onlyFor }) => kind !== "chapter" && onlyFor !== "table")
    .map(({ speaker, text }) => `${speaker}: "${withoutDoubleQuotes(oneLine(text))}"`)
    .join(" ");
}
