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

const LONGEST_NAME = 80;

export const shownName = ({ name }: { name: string }): string => literal(clip(name, LONGEST_NAME));

/** The first names that fit in `limit` characters with commas between, and a count of the rest. */
export function namesThatFit(names: readonly string[], limit: number): readonly string[] {
  let length = 0;
  for (const [index, name] of names.entries()) {
    if (length + name.length > limit)
      return [...names.slice(0, index), `${names.length - index} more`];
    length += name.length + ", ".length;
  }
  return names;
}

/** "Ana, Ben and Cy", or "Ana and 2 more" if the names would take over `limit` characters. */
export const nameList = (people: readonly { name: string }[], limit = Infinity): string =>
  listOf(namesThatFit(people.map(shownName), limit));
