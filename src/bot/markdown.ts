import { escapeMarkdown } from "../lib/refusal.ts";
import { clip, listOf } from "../lib/text.ts";

/** Text that shows exactly as it was written: it styles nothing, links nothing and names nobody. */
export function literal(text: string): string {
  return escapeMarkdown(text).replace(/^([^\S\n\r\u2028\u2029]*)([>#-])/gm, "$1\\$2");
}

export const bold = (text: string): string => `**${literal(text)}**`;

/** A heading over Markdown, or nothing when there is none. */
export const block = (heading: string, body: string): string =>
  body.trim() ? `${bold(heading)}\n${body.trim()}` : "";

/** "Ana, Ben and Cy", shortened to `limit` characters. */
export const nameList = (people: readonly { name: string }[], limit = Infinity): string =>
  literal(clip(listOf(people.map(({ name }) => name)), limit));
