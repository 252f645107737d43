import { quoted, Refusal } from "../../lib/refusal.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { Store } from "../../storage/store.ts";
import { type Card, NAME_LIMIT, type Portrait } from "../../story/card.ts";
import { findNamed, sameName } from "../../story/lookup.ts";
import type { Server } from "../../story/server.ts";
import { deletePortrait, savePortrait } from "./portraits.ts";
import type { Library } from "./servers.ts";
import { changeServer, newId, serverOf } from "./servers.ts";

/** An entry in a server's library. */
export interface Character {
  id: string;
  card: Card;
}

const gone = () => new Refusal("That character has been deleted. See `/character list`.");

export async function findCharacter(library: Library, typed: string): Promise<Character> {
  const { characters } = await serverOf(library.store, library.serverId);
  const entry = findNamed(characters, typed);
  if (!entry) {
    const near = characters.find(({ name }) =>
      name.split(" ").some((word) => sameName(word, typed)),
    );
    const hint = near ? `Did you mean ${quoted(near.name)}?` : "See `/character list`.";
    throw new Refusal(`This server has no character ${quoted(typed)}. ${hint}`);
  }
  return characterById(library, entry.id);
}

export async function characterById({ store, serverId }: Library, id: string) {
  const card = await store.cards.get([serverId, id]);
  if (!card) throw gone();
  return { id, card };
}

function checked(card: Card, others: Server["characters"]): Card {
  const name = oneLine(card.name);
  if (!name || name.length > NAME_LIMIT) {
    throw new Refusal(`Name: a character needs one of 1 to ${NAME_LIMIT} characters.`);
  }
  if (others.some((other) => sameName(other.name, name))) {
    throw new Refusal(
      `Name: this server already has a character ${quoted(name)}. Choose another, or rename that one with \`/character edit\`.`,
    );
  }
  return { ...card, name, nickname: oneLine(card.nickname) };
}

/** The name, or if that is taken, the name with the first number that is not. */
export function vacantName({ characters }: Server, wanted: string): string {
  let name = wanted;
  for (let n = 2; characters.some((other) => sameName(other.name, name)); n++) {
    name = `${clip(wanted, NAME_LIMIT - ` (${n})`.length)} (${n})`;
  }
  return name;
}

/** Stores a card, new or not, with its picture if that is new. Returns the server that lists it. */
async function shelve(store: Store, server: Server, id: string, draft: Card, picture?: Portrait) {
  const others = server.characters.filter((entry) => entry.id !== id);
  const card = { ...checked(draft, others), portrait: picture?.hash ?? draft.portrait };
  if (picture) await savePortrait(store, server.id, picture);
  await store.cards.set([server.id, id], card);
  const entry = { id, name: card.name, portrait: card.portrait || undefined };
  const at = server.characters.findIndex((other) => other.id === id);
  return relist(store, server, at < 0 ? [...others, entry] : server.characters.with(at, entry));
}

/** A picture goes with the last card that uses it. */
async function relist(store: Store, server: Server, characters: Server["characters"]) {
  const inUse = new Set(characters.map(({ portrait }) => portrait));
  for (const { portrait } of server.characters) {
    if (portrait && !inUse.has(portrait)) await deletePortrait(store, server.id, portrait);
  }
  return { ...server, characters };
}

export async function addCharacter(library: Library, draft: Card, picture?: Portrait) {
  const { store, serverId } = library;
  const id = newId();
  await changeServer(store, serverId, (server) => shelve(store, server, id, draft, picture));
  return characterById(library, id);
}

export async function editCharacter(
  library: Library,
  id: string,
  edit: (card: Card) => Card,
  picture?: Portrait,
): Promise<Character> {
  const { store, serverId } = library;
  await changeServer(store, serverId, async (server) =>
    shelve(store, server, id, edit((await characterById(library, id)).card), picture),
  );
  return characterById(library, id);
}

/** Files mostly lack a public profile, and often a picture. Those then stay as they were. */
export function replaceCharacter(
  library: Library,
  id: string,
  card: Card,
  picture?: Portrait,
): Promise<Character> {
  const over = (old: Card) => ({
    ...card,
    profile: card.profile || old.profile,
    avatarUrl: card.avatarUrl || old.avatarUrl,
    portrait: old.portrait,
  });
  return editCharacter(library, id, over, picture);
}

/** Their replies stay in every story, and every cast goes on without them. */
export async function deleteCharacter({ store, serverId }: Library, id: string): Promise<void> {
  await changeServer(store, serverId, async (server) => {
    if (!server.characters.some((entry) => entry.id === id)) throw gone();
    await store.cards.delete([serverId, id]);
    const others = server.characters.filter((entry) => entry.id !== id);
    return relist(store, server, others);
  });
}
