import { type Button, button, buttons, type ComponentRow } from "../../bot/components.ts";
import type { View } from "../../bot/interactions/answer.ts";
import { paginate } from "../../bot/interactions/pages.ts";
import type { Access } from "../../scenes/access.ts";
import type { Call, CallWith } from "./call.ts";
import type { Action } from "./declare.ts";
import { embed } from "./embed.ts";
import { pageFooter, pageTurner } from "./paging.ts";

const THUMBNAIL = "thumbnail.png";

export interface Layout {
  title: string;
  /** Markdown, paged as needed. Empty ones are left out. */
  blocks: string[];
  /** A link, or a PNG. */
  thumbnail?: string | Uint8Array;
  /** Four at most: the fifth turns the pages. */
  rows?: ComponentRow[];
}

type Args = readonly (string | number)[];

/** A private, paged embed that is drawn afresh from its arguments, so it outlives a restart. */
export interface Screen extends Action {
  view(call: Call, args: Args): Promise<View>;
  /** Shows it, with `note` as a line above. */
  open(call: Call, args?: Args, note?: string): Promise<void>;
  link(label: string, args: Args, look?: Parameters<typeof button>[2]): Button;
}

export function screen<A extends Access>(declared: {
  name: string;
  access: A;
  layout(call: CallWith<A>, args: readonly string[]): Promise<Layout>;
}): Screen {
  async function view(call: Call, args: Args, wanted = 0): Promise<View> {
    const layout = await declared.layout(call as CallWith<A>, args.map(String));
    const pages = paginate(layout.blocks);
    const page = Math.max(0, Math.min(wanted, pages.length - 1));
    // The sign keeps these ids apart from a link to the same page; a message may not repeat one.
    const turn = (label: string, to: number, sign: string) =>
      button(label, turner.id(...args, `${to}${sign}`), { disabled: pages[to] === undefined });
    const pager =
      pages.length > 1 ? [turn("Previous", page - 1, "-"), turn("Next", page + 1, "+")] : [];
    const { title, thumbnail, rows = [] } = layout;
    const files = thumbnail instanceof Uint8Array ? [{ name: THUMBNAIL, bytes: thumbnail }] : [];
    const url = thumbnail instanceof Uint8Array ? `attachment://${THUMBNAIL}` : thumbnail;
    const text = embed(title, pages[page], pageFooter(page, pages.length));
    return {
      embeds: [url ? { ...text, thumbnail: { url } } : text],
      components: [...rows, ...buttons(...pager)],
      files,
    };
  }

  const turner: Action = pageTurner(declared, async (call, args, page) =>
    call.answer.show(await view(call, args, page)),
  );

  return {
    ...turner,
    view,
    open: async (call, args = [], note) =>
      call.answer.show({ ...(await view(call, args)), content: note }),
    link: (label, args, look) => button(label, turner.id(...args, 0), look),
  };
}
