import { type Button, button, type ComponentRow } from "../../bot/components.ts";
import type { View } from "../../bot/interactions/answer.ts";
import { type Access, needsScene } from "../../scenes/access.ts";
import { type Call, type CallWith, type ServiceName, sceneOf } from "./call.ts";
import { type Action, action, type Command, command } from "./declare.ts";
import { embed } from "./embed.ts";
import { pageAction, pageAt, paginate } from "./paging.ts";

const THUMBNAIL = "thumbnail.png";

interface Layout {
  title: string;
  /** Markdown, paged as needed. Empty ones are left out. */
  blocks: string[];
  /** A link, or a PNG. */
  thumbnail?: string | Uint8Array;
  /** Four rows at most: the fifth is for paging. */
  rows?: ComponentRow[];
}

type Args = readonly (string | number)[];

/** A private, paged embed that is drawn afresh from its arguments, so it outlives a restart. */
export interface Screen extends Action {
  view(call: Call, args: Args): Promise<View>;
  /** Shows the screen, with `note` as a line above. */
  open(call: Call, args?: Args, note?: string): Promise<void>;
  link(label: string, args: Args): Button;
  /** The command that opens the screen, for whoever has access to it. */
  command(name: string, description: string): Command;
  /** The action for a select that opens the screen, with the picked value as its last argument. */
  pickAction(name: string): Action;
}

export function screen<A extends Access, U extends ServiceName = never>(declared: {
  name: string;
  access: A;
  /** Any other handler that opens the screen must name these too. */
  uses?: readonly U[];
  layout(call: CallWith<A, NoInfer<U>>, args: readonly string[]): Promise<Layout>;
}): Screen {
  async function view(call: Call, args: Args, wanted = 0): Promise<View> {
    const layout = await declared.layout(call as CallWith<A, U>, args.map(String));
    const { title, blocks, thumbnail, rows = [] } = layout;
    const pages = paginate(blocks);
    const { page, pager, footer } = pageAt(wanted, pages.length, (to) => paging.id(...args, to));
    const files = thumbnail instanceof Uint8Array ? [{ name: THUMBNAIL, bytes: thumbnail }] : [];
    const url = thumbnail instanceof Uint8Array ? `attachment://${THUMBNAIL}` : thumbnail;
    const embeds = [{ ...embed(title, pages[page], footer), ...(url && { thumbnail: { url } }) }];
    return { embeds, components: [...rows, ...pager], files };
  }

  const paging = pageAction(declared, async (call, args, page) =>
    call.answer.show(await view(call, args, page)),
  );
  const { access, uses = [] } = declared;
  const open: Screen["open"] = async (call, args = [], note) =>
    call.answer.show({ ...(await view(call, args)), content: note });
  const run = (call: Call) => open(call, needsScene(access) ? [sceneOf(call).id] : []);

  return {
    ...paging,
    uses,
    view,
    open,
    link: (label, args) => button(label, paging.id(...args, 0)),
    command: (name, description) => command({ name, description, access, uses, run }),
    pickAction: (name) =>
      action({
        name,
        access,
        uses,
        run: (call, { args, picked }) => open(call, [...args, picked]),
      }),
  };
}
