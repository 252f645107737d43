import { FRAGMENT_TYPES, type Fragment, keyOf } from "./fragment.ts";
import { idProblem } from "./rules.ts";

export const SERVER_LIMIT = 200;
/** The most fragments in each of a card's two lists. */
export const CARD_LIMIT = 50;

/** Moods and all the rest are two lists, each with its own ids and order. */
export const LISTS = ["mood", "interactive"] as const;
export type FragmentList = (typeof LISTS)[number];

export const inList = (fragments: readonly Fragment[], list: FragmentList): Fragment[] =>
  fragments.filter(({ type }) => FRAGMENT_TYPES[type].list === list);

export const moodsFirst = (fragments: readonly Fragment[]): Fragment[] =>
  LISTS.flatMap((list) => inList(fragments, list));

/** An id that reads like the label, since models see it, and that none of `others` has. */
export function freeId(type: Fragment["type"], label: string, others: readonly Fragment[]): string {
  const plain = label.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const stem = (plain.match(/[a-z0-9]+/g)?.join("-") ?? type).slice(0, 40).replace(/-$/, "");
  const taken = new Set(others.map(keyOf));
  for (let n = 1; ; n++) {
    const id = n === 1 ? stem : `${stem}-${n}`;
    if (!taken.has(keyOf({ type, id })) && !idProblem({ type, id })) return id;
  }
}

/** Moves an item to `position`, counted from 1. A position past the end means last. */
export const movedTo = <T>(items: readonly T[], item: T, position: number): T[] =>
  items.filter((other) => other !== item).toSpliced(position - 1, 0, item);

/**
 * Merges imported fragments into `own`. Replacements take the places of what they replace, and new
 * fragments go as late as they can, so that `incoming` keeps its own order throughout.
 */
export function mergeFragments(
  own: readonly Fragment[],
  incoming: readonly Fragment[],
): Fragment[] {
  const owned = new Set(own.map(keyOf));
  const arriving = new Set(incoming.map(keyOf));
  return LISTS.flatMap((list) => {
    const waiting = inList(incoming, list);
    const throughNextReplacement = () =>
      waiting.splice(0, waiting.findIndex((next) => owned.has(keyOf(next))) + 1);
    const placed = inList(own, list).flatMap((fragment) =>
      arriving.has(keyOf(fragment)) ? throughNextReplacement() : [fragment],
    );
    return [...placed, ...waiting];
  });
}
