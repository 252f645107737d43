import { quoted, Refusal } from "../../lib/refusal.ts";
import { bookById, findBook } from "../../servers/library/lorebooks.ts";
import { findNamed, sameName } from "../../story/lookup.ts";
import { entryTitleOf, type Lorebook, type LoreEntry } from "../../story/lore/book.ts";
import type { Context } from "../kit/call.ts";
import { namedOption } from "../kit/options.ts";

const books = async ({ server }: Context) => server.lorebooks;

export const lorebookOption = namedOption("Which lorebook", books, ({ server }, typed) =>
  findBook(server, typed),
);

/** An option for the name of a book that need not exist yet. */
export const lorebookNameOption = (description: string) =>
  namedOption(
    description,
    books,
    ({ server }, typed) => findNamed(server.lorebooks, typed)?.name ?? typed.trim(),
  );

/** An option for an entry of the `book` option. It gives what was typed, for `findEntries`. */
export const loreEntryOption = (description: string) =>
  namedOption(
    description,
    async (context, given) => {
      const listing = findNamed(context.server.lorebooks, given.getString("book") ?? "");
      const entries = listing ? (await bookById(context, listing.id)).entries : [];
      return entries.map((entry) => ({ id: `#${entry.id}`, name: entryTitleOf(entry) }));
    },
    (_, typed) => typed.trim(),
  );

/** The entries with this number or name. Several may share a name. */
export function findEntries({ entries }: Lorebook, typed: string): LoreEntry[] {
  const numbered = entries.filter(({ id }) => `#${id}` === typed);
  return numbered.length > 0 ? numbered : entries.filter((it) => sameName(entryTitleOf(it), typed));
}

export function findEntry(book: Lorebook, typed: string): LoreEntry {
  const [entry, ...others] = findEntries(book, typed);
  if (entry && others.length === 0) return entry;
  throw new Refusal(
    `${quoted(book.name)} has ${entry ? "more than one" : "no"} entry ${quoted(typed)}. Find it with \`/lore edit\`.`,
  );
}
