import { defuse } from "../../models/defuse.ts";

const LINE_BREAKS = /[\n\r\v\f\u0085\u2028\u2029]+/;

/** Labels every line, so that no line of a player's can pass for someone else's. */
export function labelLines(name: string, text: string): string {
  return defuse(text)
    .split(LINE_BREAKS)
    .filter((line) => line.trim())
    .map((line) => `${defuse(name)}: ${line}`)
    .join("\n");
}

/** A text that is to stand in double quotes, which one of its own would let it end. */
export const withoutDoubleQuotes = (text: string): string => text.replace(/["“”„‟＂]/g, "'");

type Part = string | false | undefined;

const hasText = (part: Part): part is string => typeof part === "string" && part.trim() !== "";

/** Joins the parts that are not blank. */
export const paragraphs = (...parts: Part[]): string => parts.filter(hasText).join("\n\n");

/** A heading with its body, or nothing when the body is empty. */
export const section = (heading: string, body: Part): string =>
  hasText(body) ? `## ${heading}\n${body.trim()}` : "";

/** A text as it reads inside Troupe's tag, where any such tag is escaped. */
export const asInBlock = (text: string): string => text.replace(/<(?=\s*\/?\s*troupe)/gi, "‹");

/** Wraps Troupe's instructions in their tag. */
export const instructionBlock = (text: string): string => `<troupe>\n${asInBlock(text)}\n</troupe>`;
