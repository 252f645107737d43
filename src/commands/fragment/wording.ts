import { bold } from "../../bot/markdown.ts";
import { clip, oneLine } from "../../lib/text.ts";
import { FRAGMENT_TYPES, type Fragment } from "../../story/fragments/fragment.ts";

export const typeName = ({ type }: Fragment): string => FRAGMENT_TYPES[type].name;

/** A fragment's label on one short line, since an imported label may be of any length. */
export const shortLabel = ({ label }: Fragment, limit = 100): string => clip(oneLine(label), limit);

export const boldLabel = (fragment: Fragment): string => bold(shortLabel(fragment));
