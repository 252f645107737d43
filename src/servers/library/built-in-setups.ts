import { BUILT_IN_NARRATOR } from "../../content/narrator.ts";
import { SETUP_FILES } from "../../content/setups/index.ts";
import { setupFrom } from "../../formats/setup-file/read.ts";
import { unsliced } from "../../lib/slices.ts";
import type { Card } from "../../story/card.ts";
import type { Setup } from "../../story/setup.ts";

export const SETUPS: readonly Setup[] = Object.entries(SETUP_FILES).map(([id, file]) => {
  const { content } = unsliced(setupFrom(file));
  const cast = content.cast.map(({ id: memberId, picture: _, ...member }) => {
    if (!memberId) throw new Error(`${member.card.name} has no id in ${id}.json`);
    return { ...member, id: memberId };
  });
  return { ...content, id, cast };
});

export const builtInSetup = (id: string | undefined): Setup | undefined =>
  SETUPS.find((setup) => setup.id === id);

const CHARACTERS = [BUILT_IN_NARRATOR, ...SETUPS.flatMap(({ cast }) => cast)];
const CARDS = new Map(CHARACTERS.map(({ id, card }) => [id, card]));

/** The card of the Narrator or of a built-in set-up's character. Undefined for anyone else. */
export const builtInCard = (characterId: string): Card | undefined => CARDS.get(characterId);
