import type { Card } from "../../story/card.ts";
import { adventure } from "./adventure.ts";
import { drama } from "./drama.ts";
import { mystery } from "./mystery.ts";
import type { Setup } from "./setup.ts";

export const SETUPS: readonly Setup[] = [adventure, mystery, drama];

/** The set-up that a scene, or a scene's file, was started from. */
export const setupOf = ({ setup }: { setup?: string }): Setup | undefined =>
  SETUPS.find(({ id }) => id === setup);

const CARDS = new Map(SETUPS.flatMap(({ cast }) => cast.map(({ id, card }) => [id, card])));

/** Undefined for a character of a server's library. */
export const setupCard = (characterId: string): Card | undefined => CARDS.get(characterId);
