import { mayRead, type SearchReader, storyPassagesOf } from "./passages.ts";
import { type PinnedPost, pinnedLineIndex, type TypedPin } from "./pins.ts";
import type { SearchHit } from "./search.ts";
import { type KnownWords, type QueryWord, termsIn } from "./terms.ts";

/** A typed pin, and the words of the round or the search that it has. */
export interface TypedPinHit {
  pin: TypedPin;
  words: string[];
}

/** What an everyday word counts for, beside any other. */
const EVERYDAY_SHARE = 0.5;

/** The items whose texts have enough of the words, best first. A word that few of them have ranks higher. */
function rankByWords<T>(
  items: readonly T[],
  textOf: (item: T) => string,
  words: readonly QueryWord[],
  isEnough: (shared: QueryWord[]) => boolean,
) {
  const known: KnownWords = new Map();
  const shared = items.map((item) => {
    const terms = new Set(termsIn(textOf(item), known));
    return { item, has: words.filter((word) => word.terms.some((term) => terms.has(term))) };
  });
  const counts = new Map<QueryWord, number>();
  for (const word of shared.flatMap(({ has }) => has))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  const worth = (word: QueryWord) => (word.everyday ? EVERYDAY_SHARE : 1) / (counts.get(word) ?? 1);
  return shared
    .filter(({ has }) => has.length > 0 && isEnough(has))
    .map(({ item, has }) => ({
      item,
      words: has.map(({ text }) => text),
      score: has.reduce((sum, word) => sum + worth(word), 0),
    }))
    .reverse()
    .sort((a, b) => b.score - a.score);
}

/** The passages of the line or the reply that a pin points to. */
function pinnedPassages({ pin, message }: PinnedPost, reader: SearchReader): SearchHit[] {
  const line = pinnedLineIndex(message, pin);
  const place = { message: message.id, depth: message.depth, pin: pin.id, score: 1, words: [] };
  return storyPassagesOf(message)
    .map((it, passage) => ({ ...it, ...place, passage }))
    .filter((it) => it.kind !== "chapter" && it.line === line && mayRead(reader, it));
}

interface PinSearch {
  words: readonly QueryWord[];
  reader: SearchReader;
  /** A person has asked, so even one everyday word finds a pin. */
  asked?: boolean;
}

/** The pins that have some of the words, best first. The other parts of a long post come last. */
export function matchPins(
  typedPins: readonly TypedPin[],
  postPins: readonly PinnedPost[],
  { words, reader, asked }: PinSearch,
): { typed: TypedPinHit[]; passages: SearchHit[] } {
  const isTelling = (has: QueryWord[]) => asked || has.some(({ everyday }) => !everyday);
  // A typed pin is short, so even two everyday words are seldom in it by chance.
  const typed = rankByWords(
    typedPins,
    ({ text }) => text,
    words,
    (has) => isTelling(has) || has.length > 1,
  );
  const all = postPins.flatMap((post) => pinnedPassages(post, reader));
  const parts = rankByWords(all, ({ text }) => text, words, isTelling);
  const pinIds = new Set(parts.map(({ item }) => item.pin));
  const rest = all.filter(
    (it) => !asked && pinIds.has(it.pin) && !parts.some(({ item }) => item === it),
  );
  return {
    typed: typed.map(({ item, words }) => ({ pin: item, words })),
    passages: [...parts.map(({ item, words }) => ({ ...item, words })), ...rest],
  };
}

/** The hits with each passage once, where it first stands. */
export const withoutRepeats = (...hits: SearchHit[]): SearchHit[] =>
  hits.filter(
    (hit) => hits.find((it) => it.message === hit.message && it.passage === hit.passage) === hit,
  );
