import { LORE_DEFAULTS, type LoreEntry } from "../../story/lore/book.ts";

/** A setting that is picked in a select. An option is its name and the change that it makes. */
interface Choice {
  label: string;
  options: [name: string, change: Partial<LoreEntry>][];
}

const CHOICES: Choice[] = [
  {
    label: "Fires",
    options: [
      ["On a key", { enabled: true, constant: false }],
      ["Always", { enabled: true, constant: true }],
      ["Never", { enabled: false }],
    ],
  },
  {
    label: "Secondary keys",
    options: [
      ["Any is present", { selective: true, logic: "any" }],
      ["All are present", { selective: true, logic: "all" }],
      ["None is present", { selective: true, logic: "none" }],
      ["Not all are present", { selective: true, logic: "not_all" }],
      ["Ignored", { selective: false }],
    ],
  },
  {
    label: "Case",
    options: [
      ["Any", { caseSensitive: false }],
      ["Exact", { caseSensitive: true }],
    ],
  },
  {
    label: "Match",
    options: [
      ["Whole words", { wholeWords: true }],
      ["Inside words too", { wholeWords: false }],
    ],
  },
  {
    label: "Fired by other entries",
    options: [
      ["Yes", { excludeRecursion: false }],
      ["No", { excludeRecursion: true }],
    ],
  },
  {
    label: "Fires other entries",
    options: [
      ["Yes", { preventRecursion: false }],
      ["No", { preventRecursion: true }],
    ],
  },
];

/** Every option of every choice, and whether it holds for the entry. */
export function optionsFor(entry: LoreEntry) {
  const { caseSensitive, wholeWords } = entry;
  const now: Record<string, unknown> = {
    ...entry,
    caseSensitive: caseSensitive ?? LORE_DEFAULTS.caseSensitive,
    wholeWords: wholeWords ?? LORE_DEFAULTS.wholeWords,
  };
  return CHOICES.flatMap(({ label, options }) =>
    options.map(([name, change]) => ({
      label,
      name,
      value: `${label}: ${name}`,
      change,
      holds: Object.entries(change).every(([key, value]) => now[key] === value),
    })),
  );
}
