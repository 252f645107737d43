import { writeSetupFile } from "../../formats/setup-file/write.ts";
import { Refusal } from "../../lib/refusal.ts";
import { portraitOf } from "../../servers/library/portraits.ts";
import type { Library } from "../../servers/library/servers.ts";
import { setupOf } from "../../servers/library/setups.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import type { Card } from "../../story/card.ts";
import type { CastMember } from "../../story/cast.ts";
import { type Fragment, fragmentSchema, keyOf } from "../../story/fragments/fragment.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import { problemsWith } from "../../story/fragments/rules.ts";
import { withoutAnyDrafts } from "../../story/npc.ts";
import { theOwners } from "../../story/owners.ts";
import type { Scene } from "../../story/scene.ts";
import type { Server } from "../../story/server.ts";
import type { Setup, SetupContent } from "../../story/setup.ts";
import { isBookActive } from "../books-in-scene.ts";
import { castOf } from "../cast.ts";
import { fragmentsIn } from "../fragments.ts";
import { setupBooksIn } from "../setup-books.ts";

/** A member's card, with the scene's switches applied to its fragments. */
function switchedCard({ id, card }: CastMember, defined: readonly InScene[]): Card {
  const fragments = card.fragments.map((fragment) => {
    const winner = defined.find((it) => keyOf(it) === keyOf(fragment));
    // Of several cards with one fragment, the first that has it on wins. So off must be off on all.
    const follows = winner?.owner && (winner.owner.id === id || !winner.enabled);
    return follows ? { ...fragment, enabled: winner.enabled } : fragment;
  });
  return { ...card, fragments };
}

/**
 * The fragments that are on no card. One that is off counts only if the scene depends on that: the
 * owner switched it, the set-up brought it, or it keeps a card's fragment out.
 */
function looseFragments(scene: Scene, cast: readonly CastMember[], defined: readonly InScene[]) {
  const onCards = new Set(cast.flatMap(({ card }) => card.fragments.map(keyOf)));
  const matters = (it: InScene) =>
    it.enabled || it.readyMade || keyOf(it) in scene.fragments || onCards.has(keyOf(it));
  return defined.filter((it) => !it.owner && matters(it)).map((it) => fragmentSchema.parse(it));
}

const isValid = (fragment: Fragment) => problemsWith(fragment).length === 0;

async function loreOf(store: Store, server: Server, scene: Scene, setup: Setup | undefined) {
  const attached = server.lorebooks.filter((listing) => isBookActive(scene, listing));
  const fromSetup = await setupBooksIn({ store, serverId: server.id }, setup, attached);
  const books = fromSetup.map(({ book }) => book);
  const damaged: string[] = [];
  for (const { id, name } of attached) {
    const book = await store.lorebooks.get([server.id, id]).catch(unlessUnreadable);
    if (book) books.push(book);
    else damaged.push(name);
  }
  return { books, damaged };
}

/** What a scene would be started from, with none of its story, and the names of what cannot go in. */
export async function sceneAsSetup(store: Store, server: Server, scene: Scene) {
  const setup = await setupOf(store, scene);
  const roles = withoutAnyDrafts(scene.cast);
  const members = await castOf(store, { ...scene, cast: roles });
  const { defined } = await fragmentsIn(store, scene, members);
  const fragments = looseFragments(scene, members, defined);
  const lore = await loreOf(store, server, scene, setup);
  const cast = members.map((member) => {
    const { sheet = "", npc } = roles.find((it) => it.characterId === member.id) ?? {};
    return { card: switchedCard(member, defined), muted: member.muted, sheet, npc: !!npc };
  });
  // A campaign's next scene has the set-up too, but tells another story.
  const sameStory = setup?.premise === scene.premise ? setup : undefined;
  const { pitch = "", briefing = "", withoutJudge = "" } = sameStory ?? {};
  const { title, premise, settings } = scene;
  const content: SetupContent = {
    ...{ title, pitch, premise, briefing, withoutJudge, settings, cast },
    fragments: fragments.filter(isValid),
    lorebooks: lore.books,
  };
  const invalid = fragments.filter((it) => !isValid(it)).map(({ label }) => label);
  const drafted = scene.cast.flatMap((it) => (it.npc && !roles.includes(it) ? it.npc.name : []));
  return { content, invalidFragments: invalid, damagedBooks: lore.damaged, draftedNpcs: drafted };
}

/** The content as someone who is not among the scene's owners may read it, and what that lacks. */
export function withoutOwnersSecrets(scene: Scene, content: SetupContent) {
  if (scene.setup !== undefined) {
    throw new Refusal(
      `This scene was started from a set-up, whose cards, lore and starting values only ${theOwners(scene)} may read. They can share the scene with you, with \`/scene owner share:true\`.`,
    );
  }
  const { cast, settings } = content;
  const withheld = [
    cast.some(({ sheet }) => sheet) && "the cast's sheets",
    cast.some(({ npc, card }) => npc && card.description) && "NPCs' descriptions",
    settings.note !== "" && "the author's note",
  ].filter((it) => it !== false);
  const open = cast.map(({ card, ...role }) => ({
    ...role,
    sheet: "",
    card: role.npc ? { ...card, description: "" } : card,
  }));
  return { content: { ...content, cast: open, settings: { ...settings, note: "" } }, withheld };
}

/** A set-up's file, with the pictures that this server has stored for its cast. */
export async function setupAsFile({ store, serverId }: Library, content: SetupContent) {
  const pictures = new Map<string, Uint8Array>();
  for (const { card } of content.cast) {
    const png = await portraitOf(store, serverId, card.portrait, "full");
    if (png) pictures.set(card.portrait, png);
  }
  return writeSetupFile(content, pictures);
}
