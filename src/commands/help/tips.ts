import { bullets } from "../../lib/text.ts";
import { type Access, refusalReason } from "../../scenes/access.ts";
import type { Context } from "../kit/call.ts";

export const hasAccess = ({ actor, scene }: Context, access: Access): boolean =>
  !refusalReason(access, actor, scene);

/** A list of the tips that apply to the reader. Give `false` for one that does not. */
export const tips = (...all: (string | false)[]): string =>
  bullets(all.filter((tip) => tip !== false));
