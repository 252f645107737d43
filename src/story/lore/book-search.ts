import type { Sliced } from "../../lib/slices.ts";
import type { CastMember } from "../cast.ts";
import type { LoreEntry } from "./book.ts";
import type { BookInScene, IndexedEntry, IndexedKey } from "./book-index.ts";
import { type ComparableText, fillNames, KeyFinder, toComparable } from "./keys.ts";
import type { PatternRunner } from "./patterns.ts";
import type { RecordedEntry } from "./record.ts";
import type { StepLimit } from "./step-limit.ts";

type Source = NonNullable<RecordedEntry["found"]>;

/** A text in which keys are sought: a message, or the content of an entry that has fired. */
type SearchText = ComparableText & { text: string; source: Source };

export function toSearchText(text: string, source: Source): SearchText {
  return { text, source, ...toComparable(text) };
}

/** The names that fill a book's keys in one scene, and the limits on searching for them. */
interface SearchContext {
  char: string;
  users: readonly string[];
  limit: StepLimit;
  runner: PatternRunner;
}

/** An entry that may fire, and why. It is `held` back while its secondary keys do not allow that. */
export interface LoreCandidate extends IndexedEntry, Pick<RecordedEntry, "key" | "found"> {
  search: BookSearch;
  held?: boolean;
}

/** The steps counted for filling names into one key, besides its length. */
const NAMING_STEPS = 50;

const PASSES: Record<LoreEntry["logic"], (present: number, of: number) => boolean> = {
  any: (present) => present > 0,
  not_all: (present, of) => present < of,
  none: (present) => present === 0,
  all: (present, of) => present === of,
};

/**
 * The keys of one book that one scan has found. Each entry is in one of three states:
 * - unseen: none of its main keys has been found;
 * - pending: it is constant, or a main key has been found;
 * - settled: it has fired or been dropped, and is not considered again.
 */
export class BookSearch {
  readonly book: BookInScene;
  /** The one character who may read the book, if it is private. */
  readonly onlyFor: CastMember | undefined;
  readonly #context: SearchContext;
  readonly #finders: KeyFinder<IndexedKey>[];
  /** The nearest message that each key is in, and the first fired entry that it is in. */
  readonly #found = {
    messages: new Map<IndexedKey, Source>(),
    entries: new Map<IndexedKey, Source>(),
  };
  /** Pending and settled entries, by their place in the book. */
  readonly #pending = new Map<number, IndexedEntry>();
  readonly #settled = new Set<number>();

  constructor(book: BookInScene, onlyFor: CastMember | undefined, context: SearchContext) {
    const { finder, named, entries } = book.bookIndex;
    const { char, users, limit } = context;
    const filled = named
      .filter(({ text }) => limit.spend((NAMING_STEPS + text.length) * (users.length + 1)))
      .flatMap((term) => fillNames(term.text, char, users).map((text) => [text, term] as const));
    this.book = book;
    this.onlyFor = onlyFor;
    this.#context = context;
    this.#finders = [finder, new KeyFinder(filled)];
    for (const indexed of entries) if (indexed.constant) this.#pending.set(indexed.place, indexed);
  }

  /** The pending entries that are constant, or have a main key within their reach. */
  candidates(): LoreCandidate[] {
    return [...this.#pending.values()].flatMap((indexed) => this.#asCandidate(indexed) ?? []);
  }

  settle({ place }: LoreCandidate): void {
    this.#pending.delete(place);
    this.#settled.add(place);
  }

  /** Searches fired entries, or messages given newest first. Depth limits only the messages. */
  *read(kind: "messages" | "entries", texts: readonly SearchText[]): Sliced<void> {
    const within = (depth: number) => (kind === "messages" ? texts.slice(0, depth) : texts);
    const seen = this.#found[kind];
    const { bookIndex } = this.book;
    const { limit, runner } = this.#context;
    const note = (term: IndexedKey, { source }: SearchText) => {
      if (seen.has(term)) return;
      seen.set(term, source);
      for (const indexed of term.entries) {
        if (!this.#settled.has(indexed.place)) this.#pending.set(indexed.place, indexed);
      }
    };
    for (const searched of within(bookIndex.depth)) {
      for (const finder of this.#finders) {
        for (const term of finder.keysIn(searched, limit)) note(term, searched);
      }
    }
    for (const term of bookIndex.patterns) {
      if (runner.limit.exhausted) break;
      if (seen.has(term)) continue;
      const nearest = yield* this.#firstMatch(term.text, within(term.depth));
      if (nearest) note(term, nearest);
    }
  }

  *#firstMatch(key: string, texts: readonly SearchText[]): Sliced<SearchText | undefined> {
    const { char, users, runner } = this.#context;
    let first = texts.length;
    for (const pattern of fillNames(key, char, users)) {
      const nearer = texts.slice(0, first).map(({ text }) => text);
      const at = yield* runner.firstMatch(pattern, nearer);
      if (at >= 0) first = at;
    }
    return texts[first];
  }

  #asCandidate(indexed: IndexedEntry): LoreCandidate | undefined {
    const { entry, constant, depth, keys, secondaryKeys } = indexed;
    if (constant) return { ...indexed, search: this };
    const sourceOf = (term: IndexedKey) => {
      const back = this.#found.messages.get(term);
      if (typeof back === "number" && back <= depth) return back;
      return entry.excludeRecursion ? undefined : this.#found.entries.get(term);
    };
    const isPresent = (term: IndexedKey) => sourceOf(term) !== undefined;
    const term = keys.find(isPresent);
    if (!term) return undefined;
    const held =
      secondaryKeys.length > 0 &&
      !PASSES[entry.logic](secondaryKeys.filter(isPresent).length, secondaryKeys.length);
    return { ...indexed, search: this, key: term.text, found: sourceOf(term), held };
  }
}
