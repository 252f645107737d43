import { groupBy } from "../../lib/groups.ts";
import type { BranchPins, OtherScene } from "./linked-story.ts";
import { mayRead, type SearchReader, storyPassagesOf } from "./passages.ts";
import { type PinnedPost, pinnedLineIndex, type TypedPin } from "./pins.ts";
import type { PlacedPassage, SearchHit } from "./search.ts";
import { type KnownWords, type QueryWord, termsIn } from "./terms.ts";

export interface PlacedPin {
  pin: TypedPin;
  /** Absent for the scene's own. */
  from?: OtherScene | undefined;
}

/** A typed pin, and the words of the round or the search that it has. */
export interface TypedPinHit extends PlacedPin {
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

type SearchedPins = BranchPins & { reader: SearchReader };

/** The passages of the line or the reply that a pin points to. */
function pinnedPassages({ pin, message }: PinnedPost, { from, reader }: SearchedPins): SearchHit[] {
  const line = pinnedLineIndex(message, pin);
  const place = { message: message.id, depth: message.depth, pin: pin.id, score: 1, words: [] };
  return storyPassagesOf(message)
    .map((it, passage) => ({ ...it, ...place, passage, from }))
    .filter((it) => it.kind !== "chapter" && it.line === line && mayRead(reader, it));
}

interface PinSearch {
  words: readonly QueryWord[];
  /** A person has asked, so even one everyday word finds a pin. */
  asked?: boolean;
}

/** The pins that have some of the words, best first. The other parts of a long post come last. */
export function matchPins(
  scenes: readonly SearchedPins[],
  { words, asked }: PinSearch,
): { typed: TypedPinHit[]; passages: SearchHit[] } {
  const isTelling = (has: QueryWord[]) => asked || has.some(({ everyday }) => !everyday);
  // A typed pin is short, so even two everyday words are seldom in it by chance.
  const typed = rankByWords(
    scenes.flatMap(({ typedPins, from }) => typedPins.map((pin) => ({ pin, from }))),
    ({ pin }) => pin.text,
    words,
    (has) => isTelling(has) || has.length > 1,
  );
  const all = scenes.flatMap((it) => it.postPins.flatMap((post) => pinnedPassages(post, it)));
  const parts = rankByWords(all, ({ text }) => text, words, isTelling);
  const pinOf = ({ from, pin }: SearchHit) => `${from?.sceneId} ${pin}`;
  const pins = new Set(parts.map(({ item }) => pinOf(item)));
  const rest = all.filter(
    (it) => !asked && pins.has(pinOf(it)) && !parts.some(({ item }) => item === it),
  );
  return {
    typed: typed.map(({ item, words }) => ({ ...item, words })),
    passages: [...parts.map(({ item, words }) => ({ ...item, words })), ...rest],
  };
}

/** Tells a passage from those of every scene. */
export const placeKey = ({ from, message, passage }: PlacedPassage): string =>
  `${from?.sceneId} ${message} ${passage}`;

/** The hits with each passage once, where it first stands. */
export const withoutRepeats = (...hits: SearchHit[]): SearchHit[] =>
  [...groupBy(hits, placeKey).values()].flatMap((same) => same.slice(0, 1));
