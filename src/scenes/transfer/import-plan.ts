import { isDeepStrictEqual } from "node:util";
import { BUILT_IN_NARRATOR } from "../../content/narrator.ts";
import { SPEC_NAMES } from "../../formats/card/fields.ts";
import type { FileCharacter, SceneFile } from "../../formats/scene-file/schema.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { clip, listOf } from "../../lib/text.ts";
import { fragmentsOf } from "../../servers/library/authoring.ts";
import { type Character, characterById } from "../../servers/library/characters.ts";
import { hasSetup } from "../../servers/library/setups.ts";
import type { Store } from "../../storage/store.ts";
import { type Card, cardSchema, isNarrator } from "../../story/card.ts";
import { type CastMember, NARRATOR } from "../../story/cast.ts";
import { type Fragment, keyOf } from "../../story/fragments/fragment.ts";
import { fragmentsInScene, type InScene } from "../../story/fragments/in-scene.ts";
import { SERVER_LIMIT } from "../../story/fragments/lists.ts";
import { foldName, sameName } from "../../story/lookup.ts";
import type { CastRole } from "../../story/scene.ts";
import type { Server } from "../../story/server.ts";
import { charactersOf, type Setup } from "../../story/setup.ts";
import { type Actor, refusalReason } from "../access.ts";
import { readyMadeCard } from "../cast.ts";
import { type LorePlan, planLore } from "./import-lore.ts";

/** A scene's file, with the set-up that it names or holds. */
export type SceneWithSetup = SceneFile & { setup: Setup | undefined };

/** What a file's cast, fragments and lore become on one server. Nothing that it has is ever replaced. */
export interface ImportPlan {
  /** Those who are `isNew` are added to the library. */
  cast: (Character &
    Omit<CastRole, "characterId"> &
    Pick<CastMember, "readyMade"> & { isNew: boolean })[];
  /** Fragments that the server lacks. They are added switched off, so its other scenes do not change. */
  added: Fragment[];
  /** The file's fragments that the server, or a card of its own, defines in another way. */
  differing: Fragment[];
  switches: Record<string, boolean>;
  lore: LorePlan;
}

/** An imported scene is in no campaign and brings its state, so `span` and `startsAs` are left out. */
const definitionOf = ({ owner: _, enabled: __, readyMade: ___, ...definition }: InScene) => ({
  ...definition,
  span: undefined,
  startsAs: undefined,
});

function assertNothingToAdd({ cast, added }: ImportPlan, newSetup: Setup | undefined): void {
  const missing = [
    ...(newSetup ? [`the set-up ${quoted(newSetup.title)}`] : []),
    ...cast.filter(({ isNew }) => isNew).map(({ card }) => `the character ${quoted(card.name)}`),
    ...added.map(({ label }) => `the state fragment ${quoted(label)}`),
  ];
  if (missing.length === 0) return;
  throw new Refusal(
    `Nothing was imported. This server lacks ${clip(listOf(missing), 1700)}. Adding to it takes Manage Server or the GM role: ask a manager to add what is missing, or to import the file.`,
  );
}

/** A server may have a narrator of its own by that name, so the whole card is compared. */
const isBuiltInNarrator = ({ card }: FileCharacter) =>
  isDeepStrictEqual(
    cardSchema.parse({ ...card, profile: BUILT_IN_NARRATOR.card.profile }),
    BUILT_IN_NARRATOR.card,
  );

/** All that a SillyTavern chat says of the Narrator. */
const isOnlyNamedNarrator = ({ card }: FileCharacter) =>
  isDeepStrictEqual(cardSchema.parse(card), cardSchema.parse({ name: NARRATOR.name }));

/**
 * The ids of the characters that exist already, by folded name. A set-up's outrank the library's.
 * The scene's own characters are not matched to either.
 */
export function knownIds(
  server: Server,
  { setup, setupFile, cast }: SceneWithSetup,
): Map<string, string> {
  // A file from before a set-up had its narrator may hold a server's character of that name.
  const isOrdinary = (name: string) =>
    cast.some(({ card }) => sameName(card.name, name) && !isNarrator(card));
  // An imported set-up never changes, so a card that reads otherwise is a namesake's from a library.
  const isNamesake = (own: Card) =>
    setupFile !== undefined &&
    cast.some(
      ({ card }) =>
        sameName(card.name, own.name) &&
        SPEC_NAMES.some(([field]) => !isDeepStrictEqual(card[field], own[field])),
    );
  const fromSetup = charactersOf(setup)
    .filter(({ card }) => !(isNarrator(card) && isOrdinary(card.name)) && !isNamesake(card))
    .map(({ id, card }) => ({ id, name: card.name }));
  // Of two with one name, the later wins.
  const known = [
    ...(cast.some(isOnlyNamedNarrator) ? [NARRATOR] : []),
    ...server.characters,
    ...fromSetup,
    ...(cast.some(isBuiltInNarrator) ? [NARRATOR] : []),
  ];
  const ids = new Map(known.map(({ id, name }) => [foldName(name), id]));
  for (const { npc, card } of cast) if (npc) ids.delete(foldName(card.name));
  return ids;
}

/** `idFor` gives the id for a name that the server does not have. */
export async function planImport(
  store: Store,
  server: Server,
  file: SceneWithSetup,
  actor: Actor,
  idFor: (name: string) => string,
): Promise<ImportPlan> {
  const known = knownIds(server, file);
  const cast = await Promise.all(
    file.cast.map(async ({ card, muted, sheet, npc: isNpc }) => {
      const id = known.get(foldName(card.name));
      if (!id) {
        const { name, description } = card;
        const npc = isNpc ? { name, description } : undefined;
        return { id: idFor(name), card: cardSchema.parse(card), muted, sheet, npc, isNew: !npc };
      }
      const here =
        readyMadeCard(file.setup, id) ?? (await characterById({ store, serverId: server.id }, id));
      return { id, ...here, muted, sheet, isNew: false };
    }),
  );

  const own = await fragmentsOf(store, server.id);
  const members = cast.map((member) => ({ ...member, name: member.card.name, out: false }));
  const unswitched = fragmentsInScene(own, members, file.setup?.fragments ?? [], {});
  const defined = new Map(unswitched.defined.map((it) => [keyOf(it), it]));
  const switches = Object.fromEntries(file.header.switches.map((it) => [it.fragment, it.on]));
  const mayAdd = !refusalReason("author", actor, undefined);
  const lore = await planLore(store, server, file.lorebooks, mayAdd);
  const plan: ImportPlan = { cast, added: [], differing: [], switches, lore };
  for (const fragment of file.fragments) {
    const here = defined.get(keyOf(fragment));
    if (!here) plan.added.push({ ...fragment, enabled: false });
    else if (!isDeepStrictEqual(definitionOf(here), definitionOf(fragment))) {
      plan.differing.push(fragment);
    }
    // A fragment of another type only happens to have the same id.
    const same = !here || here.type === fragment.type;
    if (same && fragment.enabled !== (here?.enabled ?? false)) {
      switches[keyOf(fragment)] = fragment.enabled;
    }
  }

  if (!mayAdd)
    assertNothingToAdd(
      plan,
      file.setup && !hasSetup(server, file.setup.id) ? file.setup : undefined,
    );
  if (plan.added.length > 0 && own.length + plan.added.length > SERVER_LIMIT) {
    throw new Refusal(
      `Nothing was imported. A server holds ${SERVER_LIMIT} fragments, and this scene's would make ${own.length + plan.added.length}. Make room with \`/fragment delete\`.`,
    );
  }
  return plan;
}
