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
import { editing, entryAt, idOf, pageOf } from "./address.ts";
import { optionsFor } from "./choices.ts";
import { BOOK_FORM, ENTRY_FORMS, filledIn, formOf, type Typed } from "./forms.ts";
import { entriesPicker, entryPanel, QUERY_LIMIT, queryOf } from "./panels.ts";
import { attachAdvice } from "./wording.ts";

const contentOf = (value: string): LongText => ({
  label: "Content",
  hint: "What the model is told when the entry fires. Name its subject.",
  value,
  max: CONTENT_LIMIT,
});

/** The content has a form of its own, for its upload. */
const boxesOf = (form: string | undefined): Typed<LoreEntry>[] | undefined =>
  form === "keys" || form === "numbers" ? ENTRY_FORMS[form] : undefined;

const markOf = ({ name, content }: LoreEntry) => digest([name, content]);

export const askForEntry = ({ answer }: Call, book: string) =>
  answer.ask({
    id: idOf("saveNew"),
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
      ...longTextFields(contentOf("")),
    ],
  });

export function askDelete(call: Call, bookId: string, entry: LoreEntry): Promise<void> {
  const question = `Delete the entry ${bold(entryTitleOf(entry))} for good? To keep its text, set it to fire never instead.`;
  const yes = idOf("delete", bookId, entry.id, markOf(entry));
  return confirm(call, question, "Delete", yes, pageOf("entry", bookId, entry.id));
}

const bookActions = [
  entriesPicker,

  editing("pick", (call, { args, picked }) => entryPanel.open(call, [...args, picked])),

  editing("openFind", ({ answer }, { args }) =>
    answer.ask({
      id: idOf("find", ...args),
      title: "Find entries",
      fields: [
        {
          key: "query",
          kind: "line",
          label: "Words",
          hint: "In a name, a key or the content.",
          max: QUERY_LIMIT,
        },
      ],
    }),
  ),

  editing("find", (call, { args, texts }) =>
    entriesPicker.open(call, [...args, queryOf(texts.query ?? "")]),
  ),

  editing("openNew", (call, { args: [id = ""] }) =>
    askForEntry(call, listingOf(call.server, id).name),
  ),

  editing("saveNew", async (call, input) => {
    const { book = "", name = "", keys: typed = "" } = input.texts;
    const content = await readLongText(call, input, contentOf(""));
    if (!content) throw new Refusal("Content: an entry needs some. Type it, or upload a file.");
    const keys = splitKeys(typed);
    const draft = { name: oneLine(name), content, keys, constant: keys.length === 0 };
    const { listing, entryId } = await addEntry(call, book, draft);
    const note = `Added to ${bold(listing.name)}. ${attachAdvice(call, listing)}`;
    await entryPanel.open(call, [listing.id, entryId], note.trim());
  }),

  editing("openBook", async (call, { args: [id = ""] }) => {
    const book = await bookById(call, id);
    await call.answer.ask({
      id: idOf("saveBook", id),
      title: book.name,
      fields: formOf(BOOK_FORM, book),
    });
  }),

  editing("saveBook", async (call, { args: [id = ""], texts }) => {
    await editBook(call, id, (book) => filledIn(BOOK_FORM, book, texts));
    await entriesPicker.open(call, [id, ""], { note: "Saved." });
  }),
];

const entryActions = [
  entryPanel,

  editing("openForm", async (call, { args }) => {
    const { entry } = await entryAt(call, args);
    const boxes = boxesOf(args[2]);
    const fields = boxes ? formOf(boxes, entry) : longTextFields(contentOf(entry.content));
    await call.answer.ask({ id: idOf("saveForm", ...args), title: entryTitleOf(entry), fields });
  }),

  editing("saveForm", async (call, input) => {
    const { bookId, entry } = await entryAt(call, input.args);
    const boxes = boxesOf(input.args[2]);
    const content = boxes ? "" : await readLongText(call, input, contentOf(entry.content));
    await editEntry(call, bookId, entry.id, (now) =>
      boxes ? filledIn(boxes, now, input.texts) : { ...now, content },
    );
    await entryPanel.open(call, [bookId, entry.id], "Saved.");
  }),

  editing("choose", async (call, { args, picked }) => {
    const { bookId, entry } = await entryAt(call, args);
    const option = optionsFor(entry).find(({ value }) => value === picked);
    if (!option) throw new Refusal("That setting is gone. Open the entry again.");
    await editEntry(call, bookId, entry.id, (now) => ({ ...now, ...option.change }));
    await entryPanel.open(call, args, "Saved.");
  }),

  editing("askDelete", async (call, { args }) => {
    const { bookId, entry } = await entryAt(call, args);
    await askDelete(call, bookId, entry);
  }),

  editing("delete", async (call, { args }) => {
    const { bookId, entry } = await entryAt(call, args);
    await editEntry(call, bookId, entry.id, (now) => {
      // After an import that replaced the book, the same number may be another entry.
      if (markOf(now) === args[2]) return undefined;
      throw new Refusal("That entry has changed since you asked. Open it again.");
    });
    await entriesPicker.open(call, [bookId, ""], {
      note: `${bold(entryTitleOf(entry))} is deleted.`,
    });
  }),
];

export const editorActions = [...bookActions, ...entryActions];
