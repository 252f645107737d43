import type { Sliced } from "../../lib/slices.ts";
import type { SecondaryKeyLogic } from "./book.ts";
import type { BookInScene, IndexedEntry, IndexedKey } from "./book-index.ts";
import { type ComparableText, fillNames, hasNameMacros, KeyFinder, toComparable } from "./keys.ts";
import type { PatternRunner } from "./patterns.ts";
import type { RecordedEntry } from "./record.ts";
import type { StepLimit } from "./step-limit.ts";

/** A text in which keys are sought: a message, or the content of an entry that has fired. */
export interface SearchText extends ComparableText {
  text: string;
  source: NonNullable<RecordedEntry["found"]>;
}

export const toSearchText = (text: string, source: SearchText["source"]): SearchText => ({
  text,
  source,
  ...toComparable(text),
});

/** The names that fill a book's keys in one scene, and the limits on searching for them. */
interface SearchContext {
  char: string;
  users: readonly string[];
  limit: StepLimit;
  runner: PatternRunner;
}

/** Why an entry may fire. It is `held` back while its secondary keys do not allow that. */
export interface EntryTrigger extends Pick<RecordedEntry, "key" | "found"> {
  held?: boolean;
}

/** The steps counted for filling names into one key, besides its length. */
const NAMING_STEPS = 50;

const PASSES: Record<SecondaryKeyLogic, (present: number, of: number) => boolean> = {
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
  readonly #context: SearchContext;
  readonly #finders: KeyFinder<IndexedKey>[];
  /** The nearest message that each key is in, and the first fired entry that it is in. */
  readonly #inMessages = new Map<IndexedKey, SearchText["source"]>();
  readonly #inEntries = new Map<IndexedKey, SearchText["source"]>();
  readonly #pending: Set<IndexedEntry>;
  readonly #settled = new Set<IndexedEntry>();

  constructor(book: BookInScene, context: SearchContext) {
    const { finder, named, constants } = book.bookIndex;
    const { char, users, limit } = context;
    const filled = named
      .filter(({ text }) => limit.spend((NAMING_STEPS + text.length) * (users.length + 1)))
      .flatMap((term) => fillNames(term.text, char, users).map((text) => [text, term] as const));
    this.book = book;
    this.#context = context;
    this.#finders = [finder, new KeyFinder(filled)];
    this.#pending = new Set(constants);
  }

  /** Searches messages, which are given newest first. */
  searchMessages(texts: readonly SearchText[]): Sliced<void> {
    const within = (term: Pick<IndexedKey, "depth">) => texts.slice(0, term.depth);
    return this.#read(within, this.#inMessages);
  }

  searchEntries(texts: readonly SearchText[]): Sliced<void> {
    return this.#read(() => texts, this.#inEntries);
  }

  /** The entries that have a main key present, and have not been settled. */
  *triggered(): Iterable<[IndexedEntry, EntryTrigger]> {
    for (const indexed of this.#pending) {
      const trigger = this.#triggerOf(indexed);
      if (trigger) yield [indexed, trigger];
    }
  }

  settle(indexed: IndexedEntry): void {
    this.#pending.delete(indexed);
    this.#settled.add(indexed);
  }

  *#read(
    textsFor: (seeker: Pick<IndexedKey, "depth">) => readonly SearchText[],
    seen: Map<IndexedKey, SearchText["source"]>,
  ): Sliced<void> {
    const { bookIndex } = this.book;
    const { limit, runner } = this.#context;
    const note = (term: IndexedKey, { source }: SearchText) => {
      if (seen.has(term)) return;
      seen.set(term, source);
      for (const indexed of term.entries) {
        if (!this.#settled.has(indexed)) this.#pending.add(indexed);
      }
    };
    for (const searched of textsFor(bookIndex)) {
      for (const finder of this.#finders) {
        for (const term of finder.keysIn(searched, limit)) note(term, searched);
      }
    }
    for (const term of bookIndex.patterns) {
      if (runner.limit.exhausted) break;
      if (seen.has(term)) continue;
      const nearest = yield* this.#firstMatch(term, textsFor(term));
      if (nearest) note(term, nearest);
    }
  }

  *#firstMatch(
    { text: key }: IndexedKey,
    texts: readonly SearchText[],
  ): Sliced<SearchText | undefined> {
    const { char, users, runner } = this.#context;
    let first = texts.length;
    for (const pattern of hasNameMacros(key) ? fillNames(key, char, users) : [key]) {
      const nearer = texts.slice(0, first).map(({ text }) => text);
      const at = yield* runner.firstMatch(pattern, nearer);
      if (at >= 0) first = at;
    }
    return texts[first];
  }

  #triggerOf(indexed: IndexedEntry): EntryTrigger | undefined {
    const { entry, constant, depth, keys, secondaryKeys } = indexed;
    if (constant) return {};
    const sourceOf = (term: IndexedKey) => {
      const back = this.#inMessages.get(term);
      if (typeof back === "number" && back <= depth) return back;
      return entry.excludeRecursion ? undefined : this.#inEntries.get(term);
    };
    const isPresent = (term: IndexedKey) => sourceOf(term) !== undefined;
    const term = keys.find(isPresent);
    if (!term) return undefined;
    const held =
      secondaryKeys.length > 0 &&
      !PASSES[entry.logic](secondaryKeys.filter(isPresent).length, secondaryKeys.length);
    return { key: term.text, found: sourceOf(term), held };
  }
}
