import { button, buttons } from "../../bot/components.ts";
import { splitMessage } from "../../bot/posting/split.ts";
import type { Access } from "../../scenes/access.ts";
import type { Call } from "./call.ts";
import { type Action, action } from "./declare.ts";

/** About a phone's screen and a half, and well within an embed's description. */
const PAGE_LENGTH = 1800;

/** Lays blocks of Markdown out over as many pages as they need. Nothing is cut. */
export function paginate(blocks: readonly string[]): string[] {
  const pages: string[] = [];
  for (const part of blocks.flatMap((block) => splitMessage(block, PAGE_LENGTH))) {
    const last = pages.at(-1);
    if (last === undefined || last.length + 2 + part.length > PAGE_LENGTH) pages.push(part);
    else pages[pages.length - 1] = `${last}\n\n${part}`;
  }
  return pages;
}

/** The action that shows one page of a view. Its last argument is the page, counted from 0. */
export const pageAction = (
  { name, access }: { name: string; access: Access },
  show: (call: Call, args: readonly string[], page: number) => Promise<void>,
): Action =>
  action({
    name,
    access,
    run: (call, { args }) =>
      show(call, args.slice(0, -1), Number.parseInt(args.at(-1) ?? "", 10) || 0),
  });

/** The page nearest to the wanted one, with its footer and the buttons that lead to the others. */
export function pageAt(
  wanted: number,
  count: number,
  idOf: (page: string) => string,
  withEnds = false,
) {
  const last = Math.max(0, count - 1);
  const page = Math.max(0, Math.min(wanted, last));
  // The letter keeps apart two buttons that lead to one page: a message may not repeat an id.
  const link = (label: string, to: number) => ({
    ...button(label, idOf(`${to}${label[0]}`)),
    disabled: to === page || to < 0 || to > last,
  });
  const steps = last > 0 ? [link("Previous", page - 1), link("Next", page + 1)] : [];
  const pager = buttons(withEnds && link("First", 0), ...steps, withEnds && link("Last", last));
  return { page, pager, footer: last > 0 ? `Page ${page + 1} of ${count}` : "" };
}
