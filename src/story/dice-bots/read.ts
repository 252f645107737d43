import { isNotation } from "../roll-text.ts";
import { readAvrae } from "./avrae.ts";
import { readDiceMaiden } from "./dice-maiden.ts";
import type { BotPost, BotRoll } from "./post.ts";

/** A formula, the dice as they fell in brackets, any modifiers, and the total. */
const PLAIN_RESULT =
  /(?<!\S)(?<formula>\d*d\d\S*?):? [[(][\d, ]+[\])](?<modifier>(?: ?[+-] ?\d+)*) ?(?:=|Result:|Total:) ?(?<total>-?\d{1,15})\b/i;

const CHATTER = /\b(?:error|invalid|unknown|usage|example|help|e\.g)\b/i;

/** Any other bot's result: one short line, such as `Ben rolled 2d6+1: [3, 5] + 1 = 9`. */
function readPlainResult({ content }: BotPost): BotRoll | undefined {
  if (content.length > 200 || CHATTER.test(content)) return undefined;
  const text = content.replace(/\*\*|[`_]/g, "");
  // A second total would be one that a player wrote, and there is no telling which.
  if (text.includes("\n") || text.match(/=|Result:|Total:/gi)?.length !== 1) return undefined;
  const { formula: dice = "", modifier = "", total } = PLAIN_RESULT.exec(text)?.groups ?? {};
  const added = modifier.replaceAll(" ", "");
  const formula = (dice.endsWith(added) ? dice : dice + added).toLowerCase();
  if (!isNotation(formula)) return undefined;
  return { results: [{ formula, total: Number(total) }], reason: "", couldBeTyped: true };
}

/** What a bot's post says was rolled. Undefined for anything else, such as help, a lookup or an error. */
export const readBotRoll = (post: BotPost): BotRoll | undefined =>
  readAvrae(post) ?? readDiceMaiden(post) ?? readPlainResult(post);
