import type { Card } from "../../story/card.ts";
import { BUILT_IN_NARRATOR } from "../narrator.ts";
import { adventure } from "./adventure.ts";
import { drama } from "./drama.ts";
import { mystery } from "./mystery.ts";
import type { Setup } from "./setup.ts";

export const SETUPS: readonly Setup[] = [adventure, mystery, drama];

/** The set-up that a scene, or a scene's file, was started from. */
export const setupOf = ({ setup }: { setup?: string }): Setup | undefined =>
  SETUPS.find(({ id }) => id === setup);

const BUILT_IN = [BUILT_IN_NARRATOR, ...SETUPS.flatMap(({ cast }) => cast)];
const CARDS = new Map(BUILT_IN.map(({ id, card }) => [id, card]));

/** The card of a set-up's character or of the Narrator. Undefined for a character of a server's library. */
export const setupCard = (characterId: string): Card | undefined => CARDS.get(characterId);
