import type { View } from "../../bot/answer.ts";
import { type Button, button, buttons, type Row } from "../../bot/components.ts";
import { literal } from "../../bot/markdown.ts";
import { paginate } from "../../bot/pages.ts";
import type { Access } from "../../scenes/access.ts";
import { clip } from "../../story/text.ts";
import type { Call, CallWith } from "./call.ts";
import { type Action, action } from "./declare.ts";

export const COLOUR = 0xb8860b;

const THUMBNAIL = "thumbnail.png";

export interface Layout {
  title: string;
  /** Markdown, paged as needed. Empty ones are left out. */
  blocks: string[];
  /** A link, or a PNG. */
  thumbnail?: string | Uint8Array;
  /** Four at most: the fifth turns the pages. */
  rows?: Row[];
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
  const { name, access } = declared;

  async function view(call: Call, args: Args, wanted = 0): Promise<View> {
    const layout = await declared.layout(call as CallWith<A>, args.map(String));
    const pages = paginate(layout.blocks);
    const page = Math.max(0, Math.min(wanted, pages.length - 1));
    // The sign keeps these ids apart from a link to the same page; a message may not repeat one.
    const turn = (label: string, to: number, sign: string) =>
      button(label, turner.id(...args, `${to}${sign}`), { disabled: pages[to] === undefined });
    const paged = pages.length > 1;
    const { thumbnail } = layout;
    const files = thumbnail instanceof Uint8Array ? [{ name: THUMBNAIL, bytes: thumbnail }] : [];
    const url = thumbnail instanceof Uint8Array ? `attachment://${THUMBNAIL}` : thumbnail;
    const embed = {
      color: COLOUR,
      title: clip(literal(layout.title), 256),
      ...(pages[page] ? { description: pages[page] } : {}),
      ...(url ? { thumbnail: { url } } : {}),
      ...(paged ? { footer: { text: `Page ${page + 1} of ${pages.length}` } } : {}),
    };
    const pager = paged
      ? buttons(turn("Previous", page - 1, "-"), turn("Next", page + 1, "+"))
      : [];
    return { embeds: [embed], components: [...(layout.rows ?? []), ...pager], files };
  }

  const turner: Action = action({
    name,
    access,
    async run(call, { args }) {
      const page = Number.parseInt(args.at(-1) ?? "", 10) || 0;
      await call.answer.show(await view(call, args.slice(0, -1), page));
    },
  });

  return {
    ...turner,
    view,
    open: async (call, args = [], note) =>
      call.answer.show({ ...(await view(call, args)), content: note }),
    link: (label, args, look) => button(label, turner.id(...args, 0), look),
  };
}
