import { setImmediate } from "node:timers/promises";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { Store } from "../../storage/store.ts";
import { findNamed, sameName } from "../../story/lookup.ts";
import {
  BOOK_NAME_LIMIT,
  BOOK_SIZE_LIMIT,
  bookSchema,
  bookSizeOf,
  checkBookLimits,
  type Lorebook,
  type LorebookListing,
  type LoreEntry,
  loreEntrySchema,
} from "../../story/lore/book.ts";
import type { Server } from "../../story/server.ts";
import type { Library } from "./servers.ts";
import { changeServer, newId } from "./servers.ts";

const BOOK_LIMIT = 200;
const SERVER_SIZE_LIMIT = 100 * 2 ** 20;

const bookGone = () => new Refusal("That lorebook has been deleted. See `/lore list`.");

export function findBook({ lorebooks }: Server, typed: string): LorebookListing {
  const listing = findNamed(lorebooks, typed);
  if (listing) return listing;
  throw new Refusal(`This server has no lorebook ${quoted(typed)}. See \`/lore list\`.`);
}

export function listingOf({ lorebooks }: Server, id: string): LorebookListing {
  const listing = lorebooks.find((it) => it.id === id);
  if (!listing) throw bookGone();
  return listing;
}

export async function bookById({ store, serverId }: Library, id: string): Promise<Lorebook> {
  const book = await store.lorebooks.get([serverId, id]);
  if (!book) throw bookGone();
  return book;
}

export function entryOf({ entries }: Lorebook, id: number): LoreEntry {
  const entry = entries.find((it) => it.id === id);
  if (!entry) throw new Refusal("That entry has been deleted. See `/lore edit`.");
  return entry;
}

/** Writes the book, and returns the server that lists it. */
async function shelve(store: Store, server: Server, id: string, draft: Lorebook): Promise<Server> {
  const name = oneLine(draft.name);
  const former = server.lorebooks.find((it) => it.id === id);
  const others = server.lorebooks.filter((it) => it !== former);
  if (!name || name.length > BOOK_NAME_LIMIT) {
    throw new Refusal(`Name: a lorebook needs one of 1 to ${BOOK_NAME_LIMIT} characters.`);
  }
  if (others.some((it) => sameName(it.name, name))) {
    throw new Refusal(`Name: this server already has a lorebook ${quoted(name)}. Choose another.`);
  }
  const book = { ...draft, name };
  checkBookLimits(book);
  const size = bookSizeOf(book);
  if (size > BOOK_SIZE_LIMIT) throw new Refusal("A lorebook holds 9 MiB. Split this one in two.");
  const total = others.reduce((sum, it) => sum + it.size, size);
  if (others.length >= BOOK_LIMIT || total > SERVER_SIZE_LIMIT) {
    throw new Refusal(
      `A server holds ${BOOK_LIMIT} lorebooks, of 100 MiB together. Make room with \`/lore delete\`.`,
    );
  }
  // Measuring a large book and writing it each take a while, so other scenes go between.
  await setImmediate();
  await store.lorebooks.set([server.id, id], book);
  const everywhere = former?.everywhere ?? false;
  const listing = { id, name, entries: book.entries.length, size, everywhere };
  const lorebooks = former
    ? server.lorebooks.map((it) => (it === former ? listing : it))
    : [...others, listing];
  return { ...server, lorebooks };
}

/** Adds a book. If its name is taken, it gets a number. */
export async function addBook(
  { store, serverId }: Library,
  book: Lorebook,
): Promise<LorebookListing> {
  const id = newId();
  const after = await changeServer(store, serverId, (server) => {
    let { name } = book;
    for (let n = 2; server.lorebooks.some((it) => sameName(it.name, name)); n++) {
      name = `${clip(book.name, BOOK_NAME_LIMIT - 6)} (${n})`;
    }
    return shelve(store, server, id, { ...book, name });
  });
  return listingOf(after, id);
}

/** It stays attached wherever the old one was. */
export async function replaceBook({ store, serverId }: Library, id: string, book: Lorebook) {
  const after = await changeServer(store, serverId, (server) =>
    shelve(store, server, listingOf(server, id).id, book),
  );
  return listingOf(after, id);
}

export async function editBook(library: Library, id: string, edit: (book: Lorebook) => Lorebook) {
  const { store, serverId } = library;
  await changeServer(store, serverId, async (server) =>
    shelve(store, server, id, edit(await bookById(library, id))),
  );
}

export const editEntry = (
  library: Library,
  id: string,
  entryId: number,
  edit: (entry: LoreEntry) => LoreEntry | undefined,
) =>
  editBook(library, id, (book) => {
    const entry = entryOf(book, entryId);
    return {
      ...book,
      entries: book.entries.flatMap((it) => (it === entry ? (edit(it) ?? []) : it)),
    };
  });

/** Adds an entry to the book of that name or id, which is created if there is none. */
export async function addEntry(library: Library, bookName: string, draft: Partial<LoreEntry>) {
  const { store, serverId } = library;
  let id = newId();
  let entryId = 0;
  const after = await changeServer(store, serverId, async (server) => {
    const known = findNamed(server.lorebooks, bookName);
    const book = known ? await bookById(library, known.id) : bookSchema.parse({ name: bookName });
    id = known?.id ?? id;
    entryId = book.entries.reduce((next, entry) => Math.max(next, entry.id + 1), 0);
    const entry = loreEntrySchema.parse({ ...draft, id: entryId });
    return shelve(store, server, id, { ...book, entries: [...book.entries, entry] });
  });
  return { listing: listingOf(after, id), entryId };
}

/** Scenes that it was attached to go on without it. */
export async function deleteBook({ store, serverId }: Library, id: string): Promise<void> {
  await changeServer(store, serverId, async (server) => {
    const listing = listingOf(server, id);
    await store.lorebooks.delete([serverId, id]);
    return { ...server, lorebooks: server.lorebooks.filter((it) => it !== listing) };
  });
}

export async function attachEverywhere({ store, serverId }: Library, id: string, on: boolean) {
  await changeServer(store, serverId, (server) => {
    const listing = listingOf(server, id);
    const lorebooks = server.lorebooks.map((it) =>
      it === listing ? { ...it, everywhere: on } : it,
    );
    return { ...server, lorebooks };
  });
}
