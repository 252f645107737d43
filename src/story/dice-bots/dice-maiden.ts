// Dice Maiden's results. It repeats the roller's nickname and `(label)` before a result, and their
// `! comment` after it, so each line has to fit as a whole.

import { isNotation, type RollResult } from "../roll-text.ts";
import type { BotPost, BotRoll } from "./post.ts";

const NAME = /^🎲 \*\*[^`\n]{1,32}?\*\* (?=Request: `)/u;
const SET = /^Request: `(\d+) ([^`]+)`\n/;
const LINE =
  /^(?:Request: `(?<request>[^`]+)` )?(?:\*\*(?<label>[^*`]+)\*\*: )?(?:Roll: [^=:]+ )?= \*\*(?<total>-?\d{1,15})\*\*(?<unit> successes| damage)?(?: \(\d+ (?:failures|botches)\))*(?: Reason: `(?<comment>.*)`)?$/;
const NOTE = /^\*Note: [^*]*\*$/;
const SET_TOTAL = /^\*\*Total: -?\d+\*\*(?: Reason: `(.*)`)?$/;

/** What the bot's earlier releases post, which people still host. */
const EARLIER =
  /^[^`\n]{1,32} Request: `\[([^`]+)\]`(?: (?:Roll|Rerolls|Botches): `[^`]*`)* Result: `(-?\d{1,15})`(?: Reason: `(.*)`)?$/;

/** A request's notation, or "dice" for the name of a game's roll, such as `4cod` or `attack +5`. */
function formulaOf(request: string): string | undefined {
  const formula = request.toLowerCase().replace(/\s/g, "").replaceAll("df", "dF");
  if (isNotation(formula)) return formula;
  return /^(?!.*d\d)[\w +-]{1,30}$/i.test(request) ? "dice" : undefined;
}

interface Line {
  result: RollResult;
  label: string | undefined;
  /** The request, if the result does not give it, and the comment. */
  words: string[];
}

function lineOf(request: string, total: string, comment = "", unit = ""): Line | undefined {
  const formula = formulaOf(request);
  if (!formula) return undefined;
  const result = { formula, total: Number(total), isPool: unit === " successes" };
  return { result, label: undefined, words: [formula === "dice" ? request : "", comment] };
}

function readLine(text: string, setRequest?: string): Line | undefined {
  const { request = setRequest, label, total, unit, comment } = LINE.exec(text)?.groups ?? {};
  // A label's end inside what looks like a comment shows that the label has imitated a result.
  if (!request || !total || comment?.includes("**: ")) return undefined;
  const line = lineOf(request, total, comment, unit);
  return line && { ...line, label };
}

function rollOf(lines: readonly (Line | undefined)[], ...words: (string | undefined)[]) {
  if (lines.length === 0 || !lines.every((line) => line !== undefined)) return undefined;
  const all = new Set([...words, ...lines.flatMap((line) => line.words)].filter(Boolean));
  return { results: lines.map(({ result }) => result), reason: [...all].join(", ") };
}

function readContent(content: string): BotRoll | undefined {
  if (!NAME.test(content)) {
    const [, request, total = "", comment] = EARLIER.exec(content) ?? [];
    return request ? rollOf([lineOf(request, total, comment)]) : undefined;
  }
  const body = content.replace(NAME, "");
  const [header = "", count, request] = SET.exec(body) ?? [];
  const texts = body
    .slice(header.length)
    .split("\n")
    .filter((text) => !NOTE.test(text));
  if (count) {
    const lines = texts.slice(0, Number(count)).map((text) => readLine(text, request));
    return rollOf(lines, SET_TOTAL.exec(texts.at(-1) ?? "")?.[1]);
  }
  const lines = texts.map((text) => readLine(text));
  // A label that holds a line break could pass for several rolls.
  if (lines.length > 1 && lines.some((line) => line?.label)) return undefined;
  return rollOf(lines, lines[0]?.label);
}

export function readDiceMaiden({ content, answersSlashCommand }: BotPost): BotRoll | undefined {
  const roll = readContent(content);
  // Dice Maiden has only slash commands, so any other such post may be another bot's echo of a player.
  return roll && { ...roll, couldBeTyped: !answersSlashCommand };
}
