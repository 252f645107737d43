import type { Sliced } from "../../lib/slices.ts";
import { type Lorebook, type LoreEntry, splitDecorators } from "../../story/lore/book.ts";
import { isPattern } from "../../story/lore/patterns.ts";
import { type Fields, fieldsOf } from "../fields.ts";
import { decodeKept } from "./values.ts";

/** Keys that affect no story in any app, and so are never reported as unused. */
const COSMETIC = new Set([
  ...["id", "uid", "_id", "userId", "kind", "name", "_comment", "originalData"],
  ...["addMemo", "displayIndex", "display_index"],
]);

/** Defaults that exporters write out, which do not show a choice by the book's author. */
const UNTOUCHED = new Map<string, unknown[]>([
  ["position", ["0", "before_char", "before_char_defs"]],
  ["depth", [4]],
  ["groupWeight", [100]],
  ["group_weight", [100]],
]);

const isBlank = (value: unknown): boolean =>
  !value || (typeof value === "object" && Object.values(value).every(isBlank));

function setIn({ extensions, ...fields }: Fields): string[] {
  return [...Object.entries(fields), ...Object.entries(fieldsOf(extensions))]
    .filter(([key, value]) => !COSMETIC.has(key) && !UNTOUCHED.get(key)?.includes(value))
    .filter(([, value]) => !isBlank(value))
    .map(([key]) => key);
}

/** The settings that an entry's author chose and Troupe does not act on, as its file names them. */
export function unusedEntrySettings({ kept, keys, content }: LoreEntry): string[] {
  // SillyTavern sets `use_regex` on every entry, so it matters only where a key reads as a pattern.
  const meansRegex = keys.some((key) => !isPattern(key) && /[\\|[*+?^$]/.test(key));
  const settings = setIn(decodeKept(kept)).filter((key) => key !== "use_regex" || meansRegex);
  const decorators = splitDecorators(content).decorators.filter(
    (name) => name !== "@@activate" && name !== "@@dont_activate",
  );
  return [...new Set([...settings, ...decorators])];
}

/** A book's unused settings, each with the number of entries that have it (0 if only the book does). */
export function* unusedSettings(book: Lorebook): Sliced<Map<string, number>> {
  const counts = new Map(setIn(decodeKept(book.kept)).map((key) => [key, 0]));
  for (const [at, entry] of book.entries.entries()) {
    for (const key of unusedEntrySettings(entry)) counts.set(key, (counts.get(key) ?? 0) + 1);
    if (at % 1000 === 0) yield;
  }
  return counts;
}
