import { type ComponentRow, select } from "../../bot/components.ts";
import { literal } from "../../bot/markdown.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { Access } from "../../scenes/access.ts";
import type { Call, CallWith } from "./call.ts";
import type { Action } from "./declare.ts";
import { embed } from "./embed.ts";
import { pageAction, pageAt } from "./paging.ts";

/** A page of the longest lines, with an introduction, stays within an embed's 4,096 characters. */
const PER_PAGE = 20;
const LABEL_LENGTH = 60;
const DETAIL_LENGTH = 110;

/** An item in plain text, which is shortened to one line. Picking it shows it whole. */
interface PickerEntry {
  value: string;
  label: string;
  detail: string;
}

interface Listing<E extends PickerEntry> {
  title: string;
  /** Markdown, of 400 characters at most. */
  intro: string;
  entries: readonly E[];
  /** The controls for one page's entries. Four rows at most: the fifth is for paging. */
  rows(shown: readonly E[]): ComponentRow[];
}

/** Like a screen, for a list in which each page has selects for its own entries. */
interface Picker extends Action {
  /** Shows the page that holds the entry `at`, with `note` as a line above. */
  open(call: Call, args: readonly string[], view?: { note?: string; at?: string }): Promise<void>;
}

export const entrySelect = (
  placeholder: string,
  id: string,
  entries: readonly PickerEntry[],
): ComponentRow[] =>
  select(
    placeholder,
    id,
    entries.map(({ value, label, detail }) => ({
      value,
      label: oneLine(label),
      description: oneLine(detail),
    })),
  );

function lineOf({ label, detail }: PickerEntry): string {
  const short = (text: string, limit: number) => clip(literal(oneLine(text)), limit);
  return `**${short(label, LABEL_LENGTH)}** · ${short(detail, DETAIL_LENGTH)}`;
}

export function picker<A extends Access, E extends PickerEntry>(declared: {
  name: string;
  access: A;
  list(call: CallWith<A>, args: readonly string[]): Promise<Listing<E>>;
}): Picker {
  async function show(call: Call, args: readonly string[], where: number | string, note?: string) {
    const { title, intro, entries, rows } = await declared.list(call as CallWith<A>, args);
    const count = Math.ceil(entries.length / PER_PAGE);
    const wanted =
      typeof where === "number"
        ? where
        : Math.floor(entries.findIndex(({ value }) => value === where) / PER_PAGE);
    const idOf = (to: string) => paging.id(...args, to);
    const { page, pager, footer } = pageAt(wanted, count, idOf, count > 3);
    const shown = entries.slice(page * PER_PAGE, (page + 1) * PER_PAGE);
    const embeds = [embed(title, [intro, "", ...shown.map(lineOf)].join("\n").trim(), footer)];
    await call.answer.show({ content: note, embeds, components: [...rows(shown), ...pager] });
  }

  const paging = pageAction(declared, show);
  return { ...paging, open: (call, args, { note, at } = {}) => show(call, args, at ?? 0, note) };
}
