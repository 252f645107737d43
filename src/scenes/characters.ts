import type { Store } from "../storage/store.ts";
import { type Card, NAME_LIMIT } from "../story/card.ts";
import { findNamed, sameName } from "../story/lookup.ts";
import { quoted, Refusal } from "../story/refusal.ts";
import type { Server } from "../story/server.ts";
import { oneLine } from "../story/text.ts";
import { changeServer, newId, serverOf } from "./servers.ts";

/** An entry in a server's library. */
export interface Character {
  id: string;
  card: Card;
}

const gone = () => new Refusal("That character has been deleted. See `/character list`.");

export async function findCharacter(
  store: Store,
  serverId: string,
  typed: string,
): Promise<Character> {
  const entry = findNamed((await serverOf(store, serverId)).characters, typed);
  if (!entry) {
    throw new Refusal(`This server has no character ${quoted(typed)}. See \`/character list\`.`);
  }
  return characterById(store, serverId, entry.id);
}

export async function characterById(store: Store, serverId: string, id: string) {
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

export async function addCharacter(store: Store, serverId: string, draft: Card) {
  const id = newId();
  await changeServer(store, serverId, async (server) => {
    const card = checked(draft, server.characters);
    await store.cards.set([serverId, id], card);
    return { ...server, characters: [...server.characters, { id, name: card.name }] };
  });
  return characterById(store, serverId, id);
}

export async function editCharacter(
  store: Store,
  serverId: string,
  id: string,
  edit: (card: Card) => Card,
): Promise<Character> {
  await changeServer(store, serverId, async (server) => {
    const others = server.characters.filter((entry) => entry.id !== id);
    const card = checked(edit((await characterById(store, serverId, id)).card), others);
    await store.cards.set([serverId, id], card);
    const renamed = server.characters.map((e) => (e.id === id ? { id, name: card.name } : e));
    return { ...server, characters: renamed };
  });
  return characterById(store, serverId, id);
}

/** Their replies stay in every story, and every cast goes on without them. */
export async function deleteCharacter(store: Store, serverId: string, id: string): Promise<void> {
  await changeServer(store, serverId, async (server) => {
    if (!server.characters.some((entry) => entry.id === id)) throw gone();
    await store.cards.delete([serverId, id]);
    return { ...server, characters: server.characters.filter((entry) => entry.id !== id) };
  });
}
