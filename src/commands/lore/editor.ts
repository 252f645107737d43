import { bold } from "../../bot/markdown.ts";
import { digest } from "../../lib/digest.ts";
import { Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import {
  addEntry,
  bookById,
  editBook,
  editEntry,
  listingOf,
} from "../../servers/library/lorebooks.ts";
import {
  BOOK_NAME_LIMIT,
  CONTENT_LIMIT,
  entryTitleOf,
  type LoreEntry,
} from "../../story/lore/book.ts";
import { splitKeys } from "../../story/lore/keys.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { type LongText, longTextFields, readLongText } from "../kit/long-text.ts";
import { entryChoices } from "./choices.ts";
import { BOOK_FORM, boxFields, ENTRY_FORMS, withBoxChanges } from "./forms.ts";
import { entryAt, LORE_ACTIONS, loreAction, loreActionId } from "./ids.ts";
import { entriesPicker, entryScreen, QUERY_LIMIT, searchQueryOf } from "./screens.ts";
import { attachAdvice } from "./wording.ts";

const contentField = (value: string): LongText => ({
  label: "Content",
  hint: "What the model is told when the entry fires. Name its subject.",
  value,
  max: CONTENT_LIMIT,
});

const entryDigest = ({ name, content }: LoreEntry) => digest([name, content]);

export const askForEntry = ({ answer }: Call, book: string) =>
  answer.ask({
    id: loreActionId("saveNew"),
    title: "New lorebook entry",
    fields: [
      {
        key: "book",
        kind: "line",
        label: "Lorebook",
        hint: "A new name starts a new book.",
        value: book,
        max: BOOK_NAME_LIMIT,
        required: true,
      },
      { key: "name", kind: "line", label: "Name", max: 200 },
      {
        key: "keys",
        kind: "text",
        label: "Keys",
        hint: "Any of them fires it. Part them with commas. With none, it is always on.",
      },
      ...longTextFields(contentField("")),
    ],
  });

export function askToDeleteEntry(call: Call, bookId: string, entry: LoreEntry): Promise<void> {
  const question = `Delete the entry ${bold(entryTitleOf(entry))} for good? To keep its text, set it to fire never instead.`;
  const yes = loreActionId("delete", bookId, entry.id, entryDigest(entry));
  return confirm(call, question, "Delete", yes, loreActionId("entry", bookId, entry.id, 0));
}

export const loreEditorActions = [
  entriesPicker,
  entryScreen,
  entryScreen.pickAction(LORE_ACTIONS.pick),

  loreAction("openFind", ({ answer }, { args }) => {
    const hint = "In a name, a key or the content.";
    return answer.ask({
      id: loreActionId("find", ...args),
      title: "Find entries",
      fields: [{ key: "query", kind: "line", label: "Words", hint, max: QUERY_LIMIT }],
    });
  }),

  loreAction("find", (call, { args, texts }) =>
    entriesPicker.open(call, [...args, searchQueryOf(texts.query ?? "")]),
  ),

  loreAction("openNew", (call, { args: [id = ""] }) =>
    askForEntry(call, listingOf(call.server, id).name),
  ),

  loreAction("saveNew", async (call, input) => {
    const { book = "", name = "", keys: typed = "" } = input.texts;
    const content = await readLongText(call, input, contentField(""));
    if (!content) throw new Refusal("Content: an entry needs some. Type it, or upload a file.");
    const keys = splitKeys(typed);
    const draft = { name: oneLine(name), content, keys, constant: keys.length === 0 };
    const { listing, entryId } = await addEntry(call, book, draft);
    const note = `Added to ${bold(listing.name)}. ${attachAdvice(call, listing)}`;
    await entryScreen.open(call, [listing.id, entryId], note.trim());
  }),

  loreAction("openBook", async (call, { args: [id = ""] }) => {
    const book = await bookById(call, id);
    const fields = boxFields(BOOK_FORM, book);
    await call.answer.ask({ id: loreActionId("saveBook", id), title: book.name, fields });
  }),

  loreAction("saveBook", async (call, { args: [id = ""], texts }) => {
    await editBook(call, id, (book) => withBoxChanges(BOOK_FORM, book, texts));
    await entriesPicker.open(call, [id, ""], { note: "Saved." });
  }),

  loreAction("openForm", async (call, { args }) => {
    const { entry } = await entryAt(call, args);
    const boxes = ENTRY_FORMS[args[2] ?? ""];
    const fields = boxes ? boxFields(boxes, entry) : longTextFields(contentField(entry.content));
    const title = entryTitleOf(entry);
    await call.answer.ask({ id: loreActionId("saveForm", ...args), title, fields });
  }),

  loreAction("saveForm", async (call, input) => {
    const { bookId, entry } = await entryAt(call, input.args);
    const boxes = ENTRY_FORMS[input.args[2] ?? ""];
    const content = boxes ? "" : await readLongText(call, input, contentField(entry.content));
    await editEntry(call, bookId, entry.id, (now) =>
      boxes ? withBoxChanges(boxes, now, input.texts) : { ...now, content },
    );
    await entryScreen.open(call, [bookId, entry.id], "Saved.");
  }),

  loreAction("choose", async (call, { args, picked }) => {
    const { bookId, entry } = await entryAt(call, args);
    const option = entryChoices(entry).find(({ value }) => value === picked);
    if (!option) throw new Refusal("That setting is gone. Open the entry again.");
    await editEntry(call, bookId, entry.id, (now) => ({ ...now, ...option.change }));
    await entryScreen.open(call, args, "Saved.");
  }),

  loreAction("askDelete", async (call, { args }) => {
    const { bookId, entry } = await entryAt(call, args);
    await askToDeleteEntry(call, bookId, entry);
  }),

  loreAction("delete", async (call, { args }) => {
    const { bookId, entry } = await entryAt(call, args);
    await editEntry(call, bookId, entry.id, (now) => {
      // After an import that replaced the book, the same number may be another entry.
      if (entryDigest(now) === args[2]) return undefined;
      throw new Refusal("That entry has changed since you asked. Open it again.");
    });
    const note = `${bold(entryTitleOf(entry))} is deleted.`;
    await entriesPicker.open(call, [bookId, ""], { note });
  }),
];
