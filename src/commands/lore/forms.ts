import { type FormField, INPUT_LIMIT } from "../../bot/interactions/forms.ts";
import { Refusal } from "../../lib/refusal.ts";
import { formatNumber, oneLine, onOrOff } from "../../lib/text.ts";
import {
  BOOK_NAME_LIMIT,
  chanceOf,
  LORE_DEFAULTS,
  type Lorebook,
  type LoreEntry,
} from "../../story/lore/book.ts";
import { splitKeys } from "../../story/lore/keys.ts";

/** A box in a form, which shows one setting of its owner, a book or an entry, and changes it. */
interface Box<T> extends Omit<FormField, "value"> {
  read(owner: T): string;
  change(typed: string, owner: T): Partial<T>;
}

export const boxFields = <T>(boxes: readonly Box<T>[], owner: T): FormField[] =>
  boxes.map(({ read, change: _, ...field }) => {
    const value = read(owner);
    return value.length > INPUT_LIMIT
      ? { ...field, hint: "Too long to show. Leave this empty to keep it." }
      : { ...field, value, kind: value.includes("\n") ? "text" : field.kind };
  });

/** Only a box that was changed is read, so that opening a form and saving it alters nothing. */
export function withBoxChanges<T extends object>(
  boxes: readonly Box<T>[],
  owner: T,
  texts: Readonly<Record<string, string>>,
): T {
  const changes = boxes.map(({ key, read, change }) => {
    const typed = texts[key]?.trim() ?? "";
    const shown = read(owner).length > INPUT_LIMIT ? "" : read(owner).trim();
    return typed === shown ? {} : change(typed, owner);
  });
  return Object.assign({}, owner, ...changes);
}

type Range = readonly [min: number, max: number];
const ANY: Range = [-1e9, 1e9];
const DEPTHS: Range = [0, 100];

function numeric<Key extends string, T extends Record<Key, number | null>>(
  key: Key,
  label: string,
  hint: string,
  [min, max]: Range,
  whenEmpty: number | null = null,
): Box<T> {
  return {
    key: label,
    kind: "line",
    label,
    hint,
    max: 24,
    read: (owner) => String(owner[key] ?? ""),
    change(typed) {
      const value = Number(/^([+-]?\d+) ?%?$/.exec(typed)?.[1]);
      if (typed && !(value >= min && value <= max)) {
        const range = `${formatNumber(min)} to ${formatNumber(max)}`;
        throw new Refusal(`${label}: must be a whole number from ${range}, or empty.`);
      }
      return { [key]: typed ? value : whenEmpty } as Partial<T>;
    },
  };
}

const probability: Box<LoreEntry> = numeric(
  "probability",
  "Probability",
  "The chance in 100 that it fires when it could.",
  [0, 100],
  100,
);

const keyList = (key: "keys" | "secondaryKeys", label: string, hint: string): Box<LoreEntry> => ({
  key,
  kind: "text",
  label,
  hint,
  read: (entry) => entry[key].join("\n"),
  // An imported key may hold a comma, so a line that was not edited is not split.
  change: (typed, entry) => ({
    [key]: typed
      .split("\n")
      .flatMap((line) => (entry[key].includes(line) ? line : splitKeys(line))),
  }),
});

const nameBox: Box<{ name: string }> = {
  key: "name",
  kind: "line",
  label: "Name",
  read: ({ name }) => name,
  change: (typed) => ({ name: oneLine(typed) }),
};

/** An entry's forms, by name. Its content is in none of them, because that takes an upload too. */
export const ENTRY_FORMS: Partial<Record<string, Box<LoreEntry>[]>> = {
  keys: [
    { ...nameBox, hint: "For you and the Inspector. The model never sees it.", max: 200 },
    keyList(
      "keys",
      "Keys",
      "Any of them fires it. Part them with commas or lines. /text/i is a pattern.",
    ),
    keyList("secondaryKeys", "Secondary keys", "A further condition, once a key is found."),
  ],
  numbers: [
    numeric("order", "Order", "Lower prints earlier.", ANY, 100),
    numeric("priority", "Priority", "Over budget, lower is dropped first. Empty: its order.", ANY),
    {
      ...probability,
      read: (entry) => String(chanceOf(entry)),
      change: (typed, entry) => ({ ...probability.change(typed, entry), useProbability: true }),
    },
    numeric("scanDepth", "Scan depth", "How many messages to search. Empty: the book's.", DEPTHS),
  ],
};

export const BOOK_FORM: Box<Lorebook>[] = [
  { ...nameBox, max: BOOK_NAME_LIMIT, required: true },
  {
    key: "description",
    kind: "text",
    label: "Description",
    hint: "For people only.",
    read: ({ description }) => description,
    change: (description) => ({ description }),
  },
  numeric(
    "scanDepth",
    "Scan depth",
    `How many messages to search for keys. Empty: ${LORE_DEFAULTS.scanDepth}.`,
    DEPTHS,
  ),
  numeric(
    "tokenBudget",
    "Token budget",
    "The most that it adds to a prompt. Empty: up to a quarter of the context.",
    [0, 1e9],
  ),
  {
    key: "recursive",
    kind: "line",
    label: "Recursion",
    hint: "Whether entries can fire others: on or off.",
    max: 5,
    read: ({ recursive }) => onOrOff(recursive ?? LORE_DEFAULTS.recursive),
    change(typed) {
      if (/^(on|yes|true|)$/i.test(typed)) return { recursive: true };
      if (/^(off|no|false)$/i.test(typed)) return { recursive: false };
      throw new Refusal("Recursion: must be on or off.");
    },
  },
];
