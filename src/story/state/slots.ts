import type { StateFragment } from "../fragments/fragment.ts";
import type { InScene } from "../fragments/in-scene.ts";
import { sameName } from "../lookup.ts";

/**
 * One place where state is kept. A fragment has one, or one for each player. A player's slot acts as
 * a fragment of its own, so that limits, history and branches need not know the difference.
 */
export type StateSlot = InScene<StateFragment> & { player?: string };

// A player's slot has the id `fragment@Name`. No fragment's id holds an "@".
export const fragmentIdOf = (slotId: string): string => slotId.replace(/@.*/s, "");
export const playerOf = (slotId: string): string | undefined => /@(.*)/s.exec(slotId)?.[1];

/** The players for whom a fragment has saved state. */
export const playersIn = (savedIds: readonly string[], fragmentId: string): string[] =>
  savedIds.filter((id) => fragmentIdOf(id) === fragmentId).flatMap((id) => playerOf(id) ?? []);

/** A fragment's slots. `savedIds` fix the spelling, so "ana" keeps what was saved for "Ana". */
export function slotsOf(
  fragment: InScene<StateFragment>,
  players: readonly string[],
  savedIds: readonly string[],
): StateSlot[] {
  if (fragment.scope !== "player") return [fragment];
  const saved = playersIn(savedIds, fragment.id);
  const names = new Set(
    players.map((name) => saved.find((known) => sameName(known, name)) ?? name),
  );
  return [...names].map((player) => ({
    ...fragment,
    id: `${fragment.id}@${player}`,
    label: `${fragment.label} (${player})`,
    player,
  }));
}
