import { quoted, Refusal } from "../../lib/refusal.ts";
import type { PlayerLine } from "../message.ts";
import { findTyped, type Named, namesakes } from "../typed-names.ts";
import type { InitiativePlace } from "./record.ts";

// Putting players and cast in order when initiative starts.

/** Someone who takes turns. */
export interface Participant extends InitiativePlace, Named {
  /** What else they can be called in a typed order. */
  otherNames: string[];
}

export interface Ranked extends Participant {
  score?: number;
  /** The score is the player's own roll. */
  ownRoll?: boolean;
}

const namesOf = ({ name, otherNames }: Participant) => [name, ...otherNames];

const MENTION = /^<@!?(\d+)>$/;

/** The names in a typed order. A name that holds a comma itself stays whole. */
function namesIn(typed: string, everyone: readonly Participant[]): string[] {
  const parts = typed.split(/[,，、]/).filter((part) => part.trim());
  const names: string[] = [];
  while (parts.length > 0) {
    const isName = (_: string, last: number) =>
      namesakes(everyone, parts.slice(0, last + 1).join(","), namesOf).length > 0;
    names.push(
      parts
        .splice(0, Math.max(1, parts.findLastIndex(isName) + 1))
        .join(",")
        .trim(),
    );
  }
  return names;
}

/** Those who are named, as typed, and then everyone else. */
export function typedOrder(typed: string, everyone: readonly Participant[]): Ranked[] {
  const names = namesIn(typed, everyone);
  if (names.length === 0)
    throw new Refusal("Order: give names with commas between, or leave it out.");
  const named = new Set<Participant>();
  for (const name of names) {
    const found = findTyped(everyone, MENTION.exec(name)?.[1] ?? name, namesOf);
    if (!found) {
      throw new Refusal(
        `${quoted(name)} takes no turn here. Name players and cast, with commas between, but no narrator and nobody who is muted or out of the room. \`/scene players add:\` brings in a player who has not written.`,
      );
    }
    if (named.has(found)) {
      throw new Refusal(`${quoted(found.name)} is in that order twice. Name each once.`);
    }
    named.add(found);
  }
  return [...new Set([...named, ...everyone])];
}

type MadeRoll = Pick<PlayerLine, "authorId" | "text">;

/** The total of a member's latest roll that mentions initiative. */
function ownRollOf(memberId: string, rolls: readonly MadeRoll[]): number | undefined {
  const line = rolls.findLast(
    ({ authorId, text }) => authorId === memberId && /\binit(?:iative)?\b/i.test(text),
  );
  // A reason may hold these words too, but it comes after the result.
  const total = line && / and got (-?\d+)/.exec(line.text)?.[1];
  return total === undefined ? undefined : Number(total);
}

/** Highest first, by their own `rolls` or else a d20 each. Ties keep the order of `everyone`. */
export function rolledOrder(
  everyone: readonly Participant[],
  rolls: readonly MadeRoll[],
  dice: () => number,
): Ranked[] {
  return everyone
    .map((it) => {
      const own = ownRollOf(it.id, rolls);
      return { ...it, score: own ?? 1 + Math.floor(dice() * 20), ownRoll: own !== undefined };
    })
    .sort((a, b) => b.score - a.score);
}
