import type { Sliced } from "../../lib/slices.ts";
import type { Logic } from "./book.ts";
import type { Article, BookInScene, Term } from "./catalogue.ts";
import type { Effort } from "./effort.ts";
import { type Comparable, comparable, hasNames, KeyFinder, withNames } from "./keys.ts";
import type { PatternRunner } from "./patterns.ts";
import type { Mention } from "./record.ts";

/** A message, or the content of an entry that has fired. */
export interface Page extends Comparable {
  text: string;
  source: NonNullable<Mention["found"]>;
}

export const pageOf = (text: string, source: Page["source"]): Page => ({
  text,
  source,
  ...comparable(text),
});

/** What a book is read with in one scene. */
export interface Reader {
  char: string;
  users: readonly string[];
  effort: Effort;
  runner: PatternRunner;
}

/** Why an article is up for firing. It is `held` back if its secondary keys object. */
export interface Trigger extends Pick<Mention, "key" | "found"> {
  held?: boolean;
}

const NAMING_STEPS = 50;

const PASSES: Record<Logic, (present: number, of: number) => boolean> = {
  any: (present) => present > 0,
  not_all: (present, of) => present < of,
  none: (present) => present === 0,
  all: (present, of) => present === of,
};

/** What one scan has seen of one book's keys. */
export class Reading {
  readonly book: BookInScene;
  readonly #reader: Reader;
  readonly #finders: KeyFinder<Term>[];
  /** The nearest message that each key is in, and the first entry. */
  readonly #inMessages = new Map<Term, Page["source"]>();
  readonly #inEntries = new Map<Term, Page["source"]>();
  /** The articles with a main key in sight, until they are settled. */
  readonly #pending: Set<Article>;
  readonly #settled = new Set<Article>();

  constructor(book: BookInScene, reader: Reader) {
    const { finder, named, constants } = book.catalogue;
    const { char, users, effort } = reader;
    const filled = named
      .filter(({ text }) => effort.spend((NAMING_STEPS + text.length) * (users.length + 1)))
      .flatMap((term) => withNames(term.text, char, users).map((text) => [text, term] as const));
    this.book = book;
    this.#reader = reader;
    this.#finders = [finder, new KeyFinder(filled)];
    this.#pending = new Set(constants);
  }

  /** The newest comes first. */
  readMessages(pages: readonly Page[]): Sliced<void> {
    const within = (term: Pick<Term, "depth">) => pages.slice(0, term.depth);
    return this.#read(within, this.#inMessages);
  }

  readEntries(pages: readonly Page[]): Sliced<void> {
    return this.#read(() => pages, this.#inEntries);
  }

  /** The articles that have a main key present, and have not been settled. */
  *triggered(): Iterable<[Article, Trigger]> {
    for (const article of this.#pending) {
      const trigger = this.#triggerOf(article);
      if (trigger) yield [article, trigger];
    }
  }

  settle(article: Article): void {
    this.#pending.delete(article);
    this.#settled.add(article);
  }

  *#read(
    pagesFor: (seeker: Pick<Term, "depth">) => readonly Page[],
    seen: Map<Term, Page["source"]>,
  ): Sliced<void> {
    const { catalogue } = this.book;
    const { effort, runner } = this.#reader;
    const note = (term: Term, { source }: Page) => {
      if (seen.has(term)) return;
      seen.set(term, source);
      for (const article of term.articles) {
        if (!this.#settled.has(article)) this.#pending.add(article);
      }
    };
    for (const page of pagesFor(catalogue)) {
      for (const finder of this.#finders) {
        for (const term of finder.keysIn(page, effort)) note(term, page);
      }
    }
    for (const term of catalogue.patterns) {
      if (runner.effort.exhausted) break;
      if (seen.has(term)) continue;
      const nearest = yield* this.#firstMatch(term, pagesFor(term));
      if (nearest) note(term, nearest);
    }
  }

  *#firstMatch({ text: key }: Term, pages: readonly Page[]): Sliced<Page | undefined> {
    const { char, users, runner } = this.#reader;
    let first = pages.length;
    for (const pattern of hasNames(key) ? withNames(key, char, users) : [key]) {
      const texts = pages.slice(0, first).map(({ text }) => text);
      const at = yield* runner.firstMatch(pattern, texts);
      if (at >= 0) first = at;
    }
    return pages[first];
  }

  #triggerOf(article: Article): Trigger | undefined {
    const { entry, constant, depth, keys, secondaryKeys } = article;
    if (constant) return {};
    const sourceOf = (term: Term) => {
      const back = this.#inMessages.get(term);
      if (typeof back === "number" && back <= depth) return back;
      return entry.excludeRecursion ? undefined : this.#inEntries.get(term);
    };
    const isPresent = (term: Term) => sourceOf(term) !== undefined;
    const term = keys.find(isPresent);
    if (!term) return undefined;
    const held =
      secondaryKeys.length > 0 &&
      !PASSES[entry.logic](secondaryKeys.filter(isPresent).length, secondaryKeys.length);
    return { key: term.text, found: sourceOf(term), held };
  }
}
