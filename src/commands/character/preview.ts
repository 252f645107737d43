import { block } from "../../bot/markdown.ts";
import { cardBookEntries } from "../../formats/card/book.ts";
import type { CardFile } from "../../formats/card-file.ts";
import { isEmpty } from "../../formats/fields.ts";
import { quotedFromFile } from "../../formats/fragments/item.ts";
import { quoted } from "../../lib/refusal.ts";
import { bullets, counted, listOf } from "../../lib/text.ts";
import { type Card, characterNoteOf } from "../../story/card.ts";
import { CARD_FIELDS } from "./fields.ts";

const SHOWN = 50;

function shortList(items: string[]): string[] {
  const more = items.length - SHOWN;
  return more > 0 ? [...items.slice(0, SHOWN), `${more} more`] : items;
}

const some = (count: number, one: string, many?: string) => count > 0 && counted(count, one, many);

function contentsOf({ card, picture }: CardFile): string {
  const fields = CARD_FIELDS.filter(({ key }) => key !== "name" && card[key].trim());
  const parts = [
    picture && "picture",
    ...fields.map(({ label }) => label.toLowerCase()),
    characterNoteOf(card) && "character's note",
    some(card.alternateGreetings.length, "alternate greeting"),
    some(card.groupGreetings.length, "group greeting"),
    some(cardBookEntries(card.characterBook).length, "lorebook entry", "lorebook entries"),
    some(card.fragments.length, "fragment"),
  ];
  return listOf(parts.flatMap((part) => part || [])) || "nothing but a name";
}

function unusedKeys({ unread, unreadBeside, extensions }: Card): string {
  const names = [unread, unreadBeside, extensions].flatMap((fields) =>
    Object.keys(fields).filter((key) => !isEmpty(fields[key]) && key !== "depth_prompt"),
  );
  return listOf(shortList([...new Set(names)].map(quotedFromFile)));
}

/** What was read from a file, and what Troupe will not use, as blocks of Markdown. */
export function previewOf(file: CardFile): string[] {
  const { card, format, remarks } = file;
  const unusable = card.unusableFragments.map(({ name, problem }) => `${quoted(name)}: ${problem}`);
  return [
    block(`Read from this ${format} card`, `${contentsOf(file)}.`),
    block("Kept for export, but not used", unusedKeys(card)),
    block("Fragments that are kept but cannot act", bullets(shortList(unusable))),
    block("Not taken as written", bullets(shortList(remarks))),
  ];
}
