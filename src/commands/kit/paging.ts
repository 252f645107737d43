import type { Access } from "../../scenes/access.ts";
import type { Call } from "./call.ts";
import { type Action, action } from "./declare.ts";

/** The action that turns a view's pages. Its last argument is the page, counted from 0. */
export const pageTurner = (
  { name, access }: { name: string; access: Access },
  show: (call: Call, args: readonly string[], page: number) => Promise<void>,
): Action =>
  action({
    name,
    access,
    run: (call, { args }) =>
      show(call, args.slice(0, -1), Number.parseInt(args.at(-1) ?? "", 10) || 0),
  });

export const pageFooter = (page: number, count: number): string =>
  count > 1 ? `Page ${page + 1} of ${count}` : "";
