import { bookById, loreEntryById } from "../../servers/library/lorebooks.ts";
import type { Context } from "../kit/call.ts";
import { editorLinks } from "../kit/editor.ts";

/** These names are part of posted buttons' ids, so they never change. */
export const LORE_ACTIONS = {
  finishImport: "lore-import",
  deleteBook: "lore-book-deleted",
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

export const { idOf: loreActionId, editing: loreAction } = editorLinks(LORE_ACTIONS);

/** The id of a button that opens the first page of all of a book's entries. */
export const entriesId = (bookId: string): string => loreActionId("entries", bookId, "", 0);

/** The entry named by an action's first two arguments: its book's id, and its own. */
export async function entryAt(context: Context, [bookId = "", entryId]: readonly string[]) {
  const book = await bookById(context, bookId);
  return { bookId, book, entry: loreEntryById(book, Number(entryId)) };
}
