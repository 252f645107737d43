import { quoted, Refusal } from "../lib/refusal.ts";
import { foldName, sameName } from "./lookup.ts";
import { foldForMatching } from "./names.ts";

// Finding what a person means by a name that they typed into an option.

export interface Named {
  id: string;
  name: string;
}

type NamesOf<T> = (item: T) => readonly string[];

const ownName = ({ name }: Named) => [name];

/** In anything shorter, one wrong letter makes another name. */
const SHORTEST_WITH_TYPO = 4;
const RIVALS_SHOWN = 5;

/** A name without its case, accents and invisible characters. */
export const looseName = (name: string): string => foldForMatching(foldName(name));

/** A name's loose words and numbers, each between spaces. A Chinese character counts as a word. */
function spacedWords(name: string): string {
  const words = looseName(name)
    .replace(/\p{sc=Han}/gu, " $& ")
    .match(/[\p{L}\p{M}]+|\p{N}+/gu);
  return ` ${words?.join(" ") ?? ""} `;
}

/** Whether one letter added, dropped or changed, or two swapped, turns one text into the other. */
function oneTypoApart(a: string, b: string): boolean {
  if (a.length < b.length) return oneTypoApart(b, a);
  let at = 0;
  while (at < b.length && a[at] === b[at]) at++;
  if (a.length > b.length) return a.slice(at + 1) === b.slice(at);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return a.slice(at + (swapped ? 2 : 1)) === b.slice(at + (swapped ? 2 : 1));
}

const digitsOf = (text: string) => text.replace(/\P{N}/gu, "");

/** The ways in which a name can be near to what was typed, nearest first. */
function nearnessTo(typed: string): ((name: string) => boolean)[] {
  const words = spacedWords(typed);
  const bare = words.trim();
  // A number is never taken for a near one: "Act 2" is neither "Act 3" nor "Act 21".
  if (!/\p{L}/u.test(bare)) return [];
  const isTypoOf = (text: string) =>
    bare.length >= SHORTEST_WITH_TYPO &&
    digitsOf(text) === digitsOf(bare) &&
    oneTypoApart(text, bare);
  return [
    (name) => spacedWords(name) === words,
    (name) => spacedWords(name).includes(words),
    (name) => /\p{L}$/u.test(bare) && spacedWords(name).includes(` ${bare}`),
    (name) => {
      const whole = spacedWords(name).trim();
      return [whole, ...whole.split(" ")].some(isTypoOf);
    },
  ];
}

/** The items with a name that passes the first test that any passes. */
function firstToPass<T>(
  items: readonly T[],
  namesOf: NamesOf<T>,
  tests: ((name: string) => boolean)[],
) {
  for (const test of tests) {
    const found = items.filter((item) => namesOf(item).some(test));
    if (found.length > 0) return found;
  }
  return [];
}

/** The items with this id, or else this very name, or else this name but for case and accents. */
export function namesakes<T extends Named>(
  items: readonly T[],
  typed: string,
  namesOf: NamesOf<T> = ownName,
): T[] {
  const byId = items.filter(({ id }) => id === typed.trim());
  if (byId.length > 0) return byId;
  const loose = looseName(typed);
  const tests = [
    (name: string) => name === typed.trim(),
    (name: string) => sameName(name, typed),
    (name: string) => looseName(name) === loose,
  ];
  return firstToPass(items, namesOf, tests);
}

/** The namesakes or, with none, the nearest: by whole words, by a word's start, or but for a typo. */
export function bestMatches<T extends Named>(
  items: readonly T[],
  typed: string,
  namesOf: NamesOf<T> = ownName,
): T[] {
  const same = namesakes(items, typed, namesOf);
  return same.length > 0 ? same : firstToPass(items, namesOf, nearnessTo(typed));
}

/** The items with a name in which all that was typed stands, as whole words. */
export function wordMatches<T extends Named>(
  items: readonly T[],
  typed: string,
  namesOf: NamesOf<T> = ownName,
): T[] {
  return firstToPass(items, namesOf, nearnessTo(typed).slice(0, 2));
}

/**
 * The best match, if there is any. Refuses if several names are equally good. Of several items
 * with one name it takes the first, since no typing could tell them apart.
 */
export function findTyped<T extends Named>(
  items: readonly T[],
  typed: string,
  namesOf: NamesOf<T> = ownName,
): T | undefined {
  return onlyMatch(bestMatches(items, typed, namesOf), typed);
}

/** The first of `matches`. Refuses if they have several names. */
export function onlyMatch<T extends Named>(matches: readonly T[], typed: string): T | undefined {
  const names = [...new Set(matches.map(({ name }) => name))];
  if (names.length <= 1) return matches[0];
  const shown = names.slice(0, RIVALS_SHOWN).map(quoted).join(" or ");
  const more = names.length > RIVALS_SHOWN ? ", or another" : "";
  throw new Refusal(`${quoted(typed)} could be ${shown}${more}. Pick a suggestion.`);
}

/** The items whose names hold what has been typed so far, earliest first, or else the best matches. */
export function suggestionsFor<T extends Named>(items: readonly T[], typed: string): T[] {
  const loose = looseName(typed);
  const holding = items
    .map((item) => ({ item, place: item.id === loose ? 0 : looseName(item.name).indexOf(loose) }))
    .filter(({ place }) => place >= 0)
    .sort((a, b) => a.place - b.place);
  return holding.length > 0 ? holding.map(({ item }) => item) : bestMatches(items, typed);
}
