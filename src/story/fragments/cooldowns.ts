import { z } from "zod";
import { type Fragment, keyOf } from "./fragment.ts";
import { COOLDOWN_LIMIT } from "./rules.ts";

/** What a branch remembers of its fragments. Each reply carries it, so it follows the branch. */
export const cooldownsSchema = z.object({
  /** By key: the exchanges completed since a fragment acted, as this exchange began. */
  rested: z.record(z.string(), z.number()),
  /** The keys of those whose cooldown this exchange has started so far. */
  acted: z.array(z.string()),
  /** The ids of the moods that are on. */
  moods: z.array(z.string()),
});

export type Cooldowns = z.infer<typeof cooldownsSchema>;

export const NO_COOLDOWNS: Cooldowns = { rested: {}, acted: [], moods: [] };

/** The cooldowns that the next exchange begins with. */
export function advanceCooldowns({ rested, acted, moods }: Cooldowns): Cooldowns {
  const older = Object.entries(rested).map(([key, count]) => [key, count + 1] as const);
  const kept = older.filter(([, count]) => count < COOLDOWN_LIMIT);
  return {
    rested: Object.fromEntries([...kept, ...acted.map((key) => [key, 0])]),
    acted: [],
    moods,
  };
}

/** How many exchanges a fragment has yet to sit out, this one included. */
export function cooldownLeft({ rested }: Cooldowns, fragment: Fragment): number {
  return Math.max(0, fragment.cooldown - (rested[keyOf(fragment)] ?? Infinity));
}

export const cooldownKeys = (fragments: readonly Fragment[]): string[] =>
  fragments.filter(({ cooldown }) => cooldown > 0).map(keyOf);
