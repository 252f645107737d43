import { cardBookFrom } from "../formats/lorebook.ts";
import { Refusal, unescaped } from "../lib/refusal.ts";
import { inSlices } from "../lib/slices.ts";
import { UnreadableRecord } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import type { Card } from "../story/card.ts";
import type { Member } from "../story/cast.ts";
import type { Skip } from "../story/exchange.ts";
import type { Book, Listing } from "../story/lore/book.ts";
import { type BookInScene, type Catalogue, catalogueOf } from "../story/lore/catalogue.ts";
import type { Scene } from "../story/scene.ts";
import type { Server } from "../story/server.ts";

/** In bytes. More would not stay in the store's cache, and be read anew for each exchange. */
const SCENE_SIZE_LIMIT = 16 * 2 ** 20;

/** The store hands out the same record until it changes, so each is laid out once. */
const catalogues = new WeakMap<Book | Card, Promise<Catalogue | undefined>>();

function once(record: Book | Card, read: () => Promise<Book | undefined>) {
  const made = catalogues.get(record) ?? read().then((book) => book && inSlices(catalogueOf(book)));
  catalogues.set(record, made);
  return made;
}

export const actsIn = (scene: Scene, { id, everywhere }: Listing): boolean =>
  everywhere || scene.lorebooks.includes(id);

/** The books that act in a scene. One that cannot is reported, and stops nothing. */
export async function booksIn(store: Store, server: Server, scene: Scene, cast: readonly Member[]) {
  const books: BookInScene[] = [];
  const unreadable: Skip[] = [];
  const report = (subject: string, error: unknown) => {
    if (!(error instanceof Refusal || error instanceof UnreadableRecord)) throw error;
    unreadable.push({ subject, code: "unreadable_lorebook", text: unescaped(error.message) });
  };

  let room = SCENE_SIZE_LIMIT;
  for (const { id, name, size } of server.lorebooks.filter((it) => actsIn(scene, it))) {
    const subject = `The lorebook ${name}`;
    if (size > room) {
      const text = "A scene's lorebooks may take 16 MiB together. Detach another.";
      unreadable.push({ subject, code: "too_much_lore", text });
      continue;
    }
    room -= size;
    try {
      const book = await store.lorebooks.get([server.id, id]);
      const catalogue = book && (await once(book, async () => book));
      if (catalogue) books.push({ id, catalogue });
    } catch (error) {
      report(subject, error);
    }
  }

  for (const owner of cast.filter(({ card }) => card.characterBook)) {
    const { id, name, card } = owner;
    try {
      const catalogue = await once(card, () => inSlices(cardBookFrom(card.characterBook, name)));
      if (catalogue) books.push({ id, catalogue, owner });
    } catch (error) {
      report(`The lorebook on ${name}'s card`, error);
    }
  }
  return { books, unreadable };
}
