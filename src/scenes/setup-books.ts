import { digest } from "../lib/digest.ts";
import { readableBooks } from "../servers/library/lorebooks.ts";
import type { Library } from "../servers/library/servers.ts";
import {
  bookSizeOf,
  type Lorebook,
  type LorebookListing,
  loreEntrySchema,
} from "../story/lore/book.ts";
import type { Setup } from "../story/setup.ts";

export type SetupBook = Pick<LorebookListing, "id" | "name" | "size"> & { book: Lorebook };

// The store hands out the same record until it changes, so each is measured once.
const booksOfSetups = new WeakMap<Setup, SetupBook[]>();
const bookDigests = new WeakMap<Lorebook, string>();

function booksOf(setup: Setup): SetupBook[] {
  const books =
    booksOfSetups.get(setup) ??
    setup.lorebooks.map((book, place) => {
      return { id: `${setup.id}-book-${place}`, name: book.name, size: bookSizeOf(book), book };
    });
  booksOfSetups.set(setup, books);
  return books;
}

/** Of all that makes a book act as it does. The keys that it only keeps for export may differ. */
function digestOf(book: Lorebook): string {
  const { scanDepth, tokenBudget, recursive, entries } = book;
  const acting = () => entries.map((entry) => loreEntrySchema.parse({ ...entry, kept: "" }));
  const made = bookDigests.get(book) ?? digest([scanDepth, tokenBudget, recursive, acting()]);
  bookDigests.set(book, made);
  return made;
}

/**
 * A set-up's books, but for any that the server has among those `attached`. Otherwise a book that is
 * attached everywhere would act twice in a set-up that was exported from the same server.
 */
export async function setupBooksIn(
  { store, serverId }: Library,
  setup: Setup | undefined,
  attached: readonly LorebookListing[],
): Promise<SetupBook[]> {
  const books: SetupBook[] = [];
  for (const own of setup ? booksOf(setup) : []) {
    const namesakes = attached.filter(({ name }) => name === own.name);
    const here = await readableBooks(store, serverId, namesakes);
    if (!here.some((book) => digestOf(book) === digestOf(own.book))) books.push(own);
  }
  return books;
}
