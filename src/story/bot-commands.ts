// Telling a command for another bot from prose. Taking a command for story costs one round, while
// taking story for a command loses it, so whatever could be prose is prose.

import type { ServerSettings } from "./server.ts";

/** A prefix, a command's name, and its arguments, all on one line. */
const SHAPE = /^(;;|[a-z]!|[!?$%&./+=;])([A-Za-z][a-z\d_-]*)((?: +\S+)*)$/;

/** What no sentence is made of: an option such as `-t goblin`, a mention, a link, dice or a number. */
const NOT_WORDS = / (?:-[a-z]+(?: [\w-]+)?|[@#]\S+|https?:\S+|[+-]?d?\d[\w+*/-]*|[+-])(?= |$)/g;

const DICE = /^ +\d*d\d/;
const AT_MOST_TWO_WORDS = /^(?: +"?[\p{L}\d]+"?){0,2}$/u;

/** Whether a message is plainly a command for another bot, such as `!attack goblin` or `t!rank`. */
export function isBotCommand(text: string): boolean {
  const [, prefix, name = "", rest = ""] = SHAPE.exec(text.trim()) ?? [];
  if (!prefix) return false;
  const words = rest.replace(NOT_WORDS, "");
  // Players open actions with these, as in `/hugs` and `+grins`.
  if (/^[./+=;]$/.test(prefix)) return DICE.test(rest) && words.trim() === "";
  if (words.trim() === "") return true;
  // A capital opens a sentence, as when `!` stands in for `¡`.
  return ["!", ";;"].includes(prefix) && /^[a-z]/.test(name) && AT_MOST_TWO_WORDS.test(words);
}

type BotSettings = Pick<ServerSettings, "diceBots" | "ignore">;

const itemsOf = (list: string): string[] => list.split(" ").filter(Boolean);

export const diceBotIds = ({ diceBots }: BotSettings): string[] => itemsOf(diceBots);

/** Whether a message starts with a prefix in `/server set ignore:`. */
export function hasIgnoredPrefix(text: string, { ignore }: BotSettings): boolean {
  const typed = text.trimStart().toLowerCase();
  return itemsOf(ignore.toLowerCase()).some((prefix) => typed.startsWith(prefix));
}

/** Where there is a dice bot, a command may have any words after its name, or open by mentioning it. */
export function isDiceBotCommand(
  { text, opensWithMentionOf = "" }: { text: string; opensWithMentionOf?: string | undefined },
  settings: BotSettings,
): boolean {
  const bots = diceBotIds(settings);
  if (bots.length === 0) return false;
  return (
    /^![a-z\d]/.test(text.trimStart()) || bots.includes(opensWithMentionOf) || isBotCommand(text)
  );
}
