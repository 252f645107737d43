import { quoted, Refusal } from "../lib/refusal.ts";
import { builtInCard } from "../servers/library/built-in-setups.ts";
import type { Character } from "../servers/library/characters.ts";
import { serverOf } from "../servers/library/servers.ts";
import { setupOf } from "../servers/library/setups.ts";
import type { Store } from "../storage/store.ts";
import { cardSchema } from "../story/card.ts";
import { type CastMember, castMemberNames } from "../story/cast.ts";
import { NO_COOLDOWNS } from "../story/fragments/cooldowns.ts";
import { findNamed, sameName } from "../story/lookup.ts";
import type { Speaker } from "../story/message.ts";
import type { Npc } from "../story/npc.ts";
import type { CastRole, Scene } from "../story/scene.ts";
import { charactersOf, type Setup } from "../story/setup.ts";
import { findTyped } from "../story/typed-names.ts";

export const roleFor = ({ id }: Character): CastRole => ({
  characterId: id,
  muted: false,
  sheet: "",
});

/** Who a cast member is, if they are the scene's own and in no library. */
export const npcOf = ({ cast }: Scene, id: string): Npc | undefined =>
  cast.find(({ characterId }) => characterId === id)?.npc;

/** The card of a character who is in no library, since Troupe or the scene's set-up has it. */
export function readyMadeCard(setup: Setup | undefined, id: string) {
  const builtIn = builtInCard(id);
  if (builtIn) return { card: builtIn, readyMade: "built-in" } as const;
  const imported = charactersOf(setup).find((member) => member.id === id);
  return imported && ({ card: imported.card, readyMade: "imported" } as const);
}

/** The cast in speaking order, without any character who has since been deleted. */
export async function castOf(store: Store, scene: Scene): Promise<CastMember[]> {
  const setup = await setupOf(store, scene);
  const members = await Promise.all(
    scene.cast.map(async ({ characterId: id, muted, sheet, npc }) => {
      const { card: given, readyMade } = readyMadeCard(setup, id) ?? {};
      const card = npc
        ? cardSchema.parse(npc)
        : (given ?? (await store.cards.get([scene.serverId, id])));
      const out = scene.out?.includes(id) ?? false;
      return card
        ? [{ id, name: card.name, card, muted, out, sheet: sheet || card.description, readyMade }]
        : [];
    }),
  );
  return members.flat();
}

export async function findMember(store: Store, scene: Scene, typed: string): Promise<CastMember> {
  const cast = await castOf(store, scene);
  const { characters } = await serverOf(store, scene.serverId);
  // The very name of a character who is not here must not be taken for a near one who is.
  const member =
    findNamed(cast, typed) ??
    cast.find(({ card }) => card.nickname && sameName(card.nickname, typed)) ??
    (findNamed(characters, typed) ? undefined : findTyped(cast, typed, castMemberNames));
  if (!member) throw new Refusal(`${quoted(typed)} is not in this scene. See \`/cast list\`.`);
  return member;
}

/** A reply that no exchange wrote: a greeting, narration, or the sample for a fragment's test. */
export const replyWithoutExchange = (speaker: Speaker, text: string, cooldowns = NO_COOLDOWNS) =>
  ({ kind: "reply", speaker, text, exchange: null, turn: 0, cooldowns }) as const;
