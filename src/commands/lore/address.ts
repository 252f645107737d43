import { bookById, entryOf } from "../../servers/library/lorebooks.ts";
import type { Context } from "../kit/call.ts";
import { editorOf } from "../kit/editor.ts";

export const ACTIONS = {
  entries: "lore-entries",
  pick: "lore-pick",
  openFind: "lore-find",
  find: "lore-found",
  openNew: "lore-add",
  saveNew: "lore-added",
  openBook: "lore-book",
  saveBook: "lore-book-save",
  entry: "lore-entry",
  openForm: "lore-form",
  saveForm: "lore-save",
  choose: "lore-choose",
  askDelete: "lore-delete",
  delete: "lore-deleted",
} as const;

export const { idOf, pageOf, editing } = editorOf(ACTIONS);

/** The first page of all of a book's entries. */
export const entriesId = (bookId: string): string => pageOf("entries", bookId, "");

/** Every action on an entry starts with its book's id and its own. */
export async function entryAt(context: Context, [bookId = "", entryId]: readonly string[]) {
  const book = await bookById(context, bookId);
  return { bookId, book, entry: entryOf(book, Number(entryId)) };
}
