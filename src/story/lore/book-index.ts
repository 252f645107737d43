import type { Sliced } from "../../lib/slices.ts";
import type { CastMember } from "../cast.ts";
import { LORE_DEFAULTS, type Lorebook, type LoreEntry, splitDecorators } from "./book.ts";
import { hasNameMacros, KeyFinder, type LoreKey } from "./keys.ts";
import { isPattern } from "./patterns.ts";

/** An entry that can fire, with its defaults filled in. */
export interface IndexedEntry {
  entry: LoreEntry;
  /** The entry's position in its book, which breaks ties. */
  place: number;
  text: string;
  constant: boolean;
  depth: number;
  keys: IndexedKey[];
  secondaryKeys: IndexedKey[];
}

export interface IndexedKey extends LoreKey {
  /** The entries that have it as a main key. */
  entries: IndexedEntry[];
  /** The most messages that any entry looks for it in. */
  depth: number;
}

export interface BookIndex {
  book: Lorebook;
  entries: IndexedEntry[];
  finder: KeyFinder<IndexedKey>;
  /** Plain keys that hold `{{user}}` or `{{char}}`, and so differ between exchanges. */
  named: IndexedKey[];
  patterns: IndexedKey[];
  depth: number;
  recursive: boolean;
}

export interface BookInScene {
  id: string;
  bookIndex: BookIndex;
  /** The cast member whose card it is on. */
  owner?: CastMember;
}

type KeysById = Map<string, IndexedKey>;

const KEYS_IN_A_SLICE = 20_000;

/** Yields now and then, so that indexing a large book does not block every scene. */
export function* indexBook(book: Lorebook): Sliced<BookIndex> {
  const terms: KeysById = new Map();
  const entries: IndexedEntry[] = [];
  let sincePause = 0;
  for (const [place, entry] of book.entries.entries()) {
    const indexed = indexEntry(book, entry, place, terms);
    if (indexed) entries.push(indexed);
    sincePause += entry.keys.length + entry.secondaryKeys.length;
    if (sincePause < KEYS_IN_A_SLICE) continue;
    sincePause = 0;
    yield;
  }
  const literal = [...terms.values()].filter(({ text }) => !isPattern(text));
  const plain = literal.filter(({ text }) => !hasNameMacros(text));
  yield;
  return {
    book,
    entries,
    finder: new KeyFinder(plain.map((term) => [term.text, term])),
    named: literal.filter(({ text }) => hasNameMacros(text)),
    patterns: [...terms.values()].filter(({ text }) => isPattern(text)),
    depth: entries.reduce((most, { depth }) => Math.max(most, depth), 0),
    recursive: book.recursive ?? LORE_DEFAULTS.recursive,
  };
}

function indexEntry(book: Lorebook, entry: LoreEntry, place: number, terms: KeysById) {
  const { text, decorators } = splitDecorators(entry.content);
  const forced = decorators.includes("@@activate");
  if (!entry.enabled || !text || (!forced && decorators.includes("@@dont_activate"))) {
    return undefined;
  }
  const constant = entry.constant || forced;
  const depth = constant ? 0 : (entry.scanDepth ?? book.scanDepth ?? LORE_DEFAULTS.scanDepth);
  const caseSensitive = entry.caseSensitive ?? LORE_DEFAULTS.caseSensitive;
  const wholeWords = entry.wholeWords ?? LORE_DEFAULTS.wholeWords;

  const indexKey = (key: string): IndexedKey => {
    const id = `${caseSensitive} ${wholeWords} ${key}`;
    const term = terms.get(id) ?? { text: key, caseSensitive, wholeWords, entries: [], depth };
    term.depth = Math.max(term.depth, depth);
    terms.set(id, term);
    return term;
  };
  const keys = constant ? [] : entry.keys.map(indexKey);
  const secondaryKeys = constant || !entry.selective ? [] : entry.secondaryKeys.map(indexKey);
  const indexed: IndexedEntry = { entry, place, text, constant, depth, keys, secondaryKeys };
  for (const term of keys) term.entries.push(indexed);
  return indexed;
}
