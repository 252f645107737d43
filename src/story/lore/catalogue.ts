import type { Sliced } from "../../lib/slices.ts";
import type { Member } from "../cast.ts";
import { type Book, DEFAULTS, type LoreEntry, undecorated } from "./book.ts";
import { hasNames, type Key, KeyFinder } from "./keys.ts";
import { isPattern } from "./patterns.ts";

/** An entry that can fire, with its defaults filled in. */
export interface Article {
  entry: LoreEntry;
  /** In its book, which breaks ties. */
  place: number;
  text: string;
  constant: boolean;
  depth: number;
  keys: Term[];
  secondaryKeys: Term[];
}

export interface Term extends Key {
  /** The articles that it is a main key of. */
  articles: Article[];
  /** The most messages that any article looks for it in. */
  depth: number;
}

/** A book laid out for scanning. */
export interface Catalogue {
  book: Book;
  articles: Article[];
  constants: Article[];
  finder: KeyFinder<Term>;
  /** Plain keys that hold `{{user}}` or `{{char}}`, and so differ between exchanges. */
  named: Term[];
  patterns: Term[];
  depth: number;
  recursive: boolean;
}

export interface BookInScene {
  id: string;
  catalogue: Catalogue;
  /** The cast member whose card it is on. */
  owner?: Member | undefined;
}

const KEYS_IN_A_SLICE = 20_000;

export function* catalogueOf(book: Book): Sliced<Catalogue> {
  const terms = new Map<string, Term>();
  const articles: Article[] = [];
  let sincePause = 0;
  for (const [place, entry] of book.entries.entries()) {
    const article = articleOf(book, entry, place, terms);
    if (article) articles.push(article);
    sincePause += entry.keys.length + entry.secondaryKeys.length;
    if (sincePause < KEYS_IN_A_SLICE) continue;
    sincePause = 0;
    yield;
  }
  const plain: [string, Term][] = [];
  const named: Term[] = [];
  const patterns: Term[] = [];
  for (const term of terms.values()) {
    if (isPattern(term.text)) patterns.push(term);
    else if (hasNames(term.text)) named.push(term);
    else plain.push([term.text, term]);
  }
  yield;
  return {
    book,
    articles,
    constants: articles.filter(({ constant }) => constant),
    finder: new KeyFinder(plain),
    named,
    patterns,
    depth: articles.reduce((most, { depth }) => Math.max(most, depth), 0),
    recursive: book.recursive ?? DEFAULTS.recursive,
  };
}

function articleOf(book: Book, entry: LoreEntry, place: number, terms: Map<string, Term>) {
  const { text, decorators } = undecorated(entry.content);
  const forced = decorators.includes("@@activate");
  if (!entry.enabled || !text || (!forced && decorators.includes("@@dont_activate"))) {
    return undefined;
  }
  const constant = entry.constant || forced;
  const depth = constant ? 0 : (entry.scanDepth ?? book.scanDepth ?? DEFAULTS.scanDepth);
  const caseSensitive = entry.caseSensitive ?? DEFAULTS.caseSensitive;
  const wholeWords = entry.wholeWords ?? DEFAULTS.wholeWords;
  const manner = String(Number(caseSensitive) * 2 + Number(wholeWords));

  const termFor = (key: string): Term => {
    const id = manner + key;
    const term = terms.get(id) ?? { text: key, caseSensitive, wholeWords, articles: [], depth };
    term.depth = Math.max(term.depth, depth);
    terms.set(id, term);
    return term;
  };
  const keys = constant ? [] : entry.keys.map(termFor);
  const secondaryKeys = constant || !entry.selective ? [] : entry.secondaryKeys.map(termFor);
  const article: Article = { entry, place, text, constant, depth, keys, secondaryKeys };
  for (const term of keys) term.articles.push(article);
  return article;
}
