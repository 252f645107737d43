import { clip, listOf } from "../../lib/text.ts";
import type { Named } from "../../story/typed-names.ts";
import { literal } from "../markdown.ts";

const LONGEST_NAME = 80;

export const shownName = ({ name }: Named): string => literal(clip(name, LONGEST_NAME));

/** The first names that fit in `limit` characters, and a count of the rest. */
export function namesThatFit(names: readonly string[], limit: number): string[] {
  const fitting = names.filter((_, at) => names.slice(0, at + 1).join(", ").length <= limit);
  const more = names.length - fitting.length;
  return more > 0 ? [...fitting, `${more} more`] : fitting;
}

export const playerList = (players: readonly Named[], limit: number): string =>
  listOf(namesThatFit(players.map(shownName), limit));
