import { button, buttons, type ComponentRow, select } from "../../bot/components.ts";
import { literal } from "../../bot/markdown.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { Access } from "../../scenes/access.ts";
import type { Call, CallWith } from "./call.ts";
import type { Action } from "./declare.ts";
import { embed } from "./embed.ts";
import { pageFooter, pageTurner } from "./paging.ts";

/** A page of the longest lines, with an introduction, stays within an embed's 4,096 characters. */
const PER_PAGE = 20;
const LABEL_LENGTH = 60;
const DETAIL_LENGTH = 110;

/** Plain text, shortened to one line. Picking an entry is the way to see it whole. */
export interface Entry {
  value: string;
  label: string;
  detail: string;
}

export interface Listing<E extends Entry> {
  title: string;
  /** Markdown, of 400 characters at most. */
  intro: string;
  entries: readonly E[];
  /** The controls for one page's entries. Four rows at most: the fifth turns the pages. */
  rows(shown: readonly E[]): ComponentRow[];
}

/** Like a screen, for a list whose selects turn with its pages. */
export interface Picker extends Action {
  /** Shows the page that holds the entry `at`, with `note` as a line above. */
  open(call: Call, args: readonly string[], view?: { note?: string; at?: string }): Promise<void>;
}

export const menu = (placeholder: string, id: string, entries: readonly Entry[]): ComponentRow[] =>
  select(
    placeholder,
    id,
    entries.map(({ value, label, detail }) => ({
      value,
      label: oneLine(label),
      description: oneLine(detail),
    })),
  );

function lineOf({ label, detail }: Entry): string {
  const short = (text: string, limit: number) => clip(literal(oneLine(text)), limit);
  return `**${short(label, LABEL_LENGTH)}** · ${short(detail, DETAIL_LENGTH)}`;
}

export function picker<A extends Access, E extends Entry>(declared: {
  name: string;
  access: A;
  list(call: CallWith<A>, args: readonly string[]): Promise<Listing<E>>;
}): Picker {
  async function show(call: Call, args: readonly string[], where: number | string, note?: string) {
    const { title, intro, entries, rows } = await declared.list(call as CallWith<A>, args);
    const last = Math.max(0, Math.ceil(entries.length / PER_PAGE) - 1);
    const wanted =
      typeof where === "number"
        ? where
        : Math.floor(entries.findIndex(({ value }) => value === where) / PER_PAGE);
    const page = Math.max(0, Math.min(wanted, last));
    const shown = entries.slice(page * PER_PAGE, (page + 1) * PER_PAGE);
    // The letter keeps apart two buttons that lead to one page; a message may not repeat an id.
    const turn = (label: string, to: number) =>
      button(label, turner.id(...args, `${to}${label[0]}`), {
        disabled: to === page || to < 0 || to > last,
      });
    const pager = buttons(
      last > 2 && turn("First", 0),
      last > 0 && turn("Previous", page - 1),
      last > 0 && turn("Next", page + 1),
      last > 2 && turn("Last", last),
    );
    const description = [intro, "", ...shown.map(lineOf)].join("\n").trim();
    await call.answer.show({
      content: note,
      embeds: [embed(title, description, pageFooter(page, last + 1))],
      components: [...rows(shown), ...pager],
    });
  }

  const turner: Action = pageTurner(declared, show);
  return { ...turner, open: (call, args, { note, at } = {}) => show(call, args, at ?? 0, note) };
}
