import { LORE_DEFAULTS, type LoreEntry } from "../../story/lore/book.ts";

/** An entry's settings that are picked in a select: each option, and the change that it makes. */
const CHOICES: Record<string, Record<string, Partial<LoreEntry>>> = {
  Fires: {
    "On a key": { enabled: true, constant: false },
    Always: { enabled: true, constant: true },
    Never: { enabled: false },
  },
  "Secondary keys": {
    "Any is present": { selective: true, logic: "any" },
    "All are present": { selective: true, logic: "all" },
    "None is present": { selective: true, logic: "none" },
    "Not all are present": { selective: true, logic: "not_all" },
    Ignored: { selective: false },
  },
  Case: { Any: { caseSensitive: false }, Exact: { caseSensitive: true } },
  Match: { "Whole words": { wholeWords: true }, "Inside words too": { wholeWords: false } },
  "Fired by other entries": { Yes: { excludeRecursion: false }, No: { excludeRecursion: true } },
  "Fires other entries": { Yes: { preventRecursion: false }, No: { preventRecursion: true } },
};

/** Every option of every setting, and whether it holds for the entry. */
export function entryChoices(entry: LoreEntry) {
  const now: Record<string, unknown> = {
    ...entry,
    caseSensitive: entry.caseSensitive ?? LORE_DEFAULTS.caseSensitive,
    wholeWords: entry.wholeWords ?? LORE_DEFAULTS.wholeWords,
  };
  return Object.entries(CHOICES).flatMap(([label, options]) =>
    Object.entries(options).map(([name, change]) => {
      const holds = Object.entries(change).every(([key, value]) => now[key] === value);
      return { label, name, value: `${label}: ${name}`, change, holds };
    }),
  );
}
