import { groupBy } from "../../lib/groups.ts";
import type { Sliced } from "../../lib/slices.ts";
import type { BranchPins, OtherScene } from "./linked-story.ts";
import { mayRead, type SearchReader, storyPassagesOf } from "./passages.ts";
import { PINS_PER_SCENE, type PinnedPost, pinnedLineIndex, type TypedPin } from "./pins.ts";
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

/** A pin's text, or a part of it. `record` is the stored pin or message that has it, and `part` its number there. */
interface PinnedText<T> {
  item: T;
  text: string;
  record: object;
  part: number;
}

/** A campaign may have thousands of pins, too many to stem for each reply. A changed record is a new object. */
const TERMS = new WeakMap<object, number[][]>();

function termsOf({ text, record, part }: PinnedText<unknown>, known: KnownWords): number[] {
  const parts = TERMS.get(record) ?? [];
  TERMS.set(record, parts);
  parts[part] ??= termsIn(text, known);
  return parts[part];
}

/** The items whose texts have enough of the words, best first. A word that few of them have ranks higher. */
function* rankByWords<T>(
  texts: readonly PinnedText<T>[],
  words: readonly QueryWord[],
  isEnough: (shared: QueryWord[]) => boolean,
) {
  const known: KnownWords = new Map();
  const wanted = new Set(words.flatMap(({ terms }) => terms));
  const shared: { item: T; has: QueryWord[] }[] = [];
  for (const [index, text] of texts.entries()) {
    if (index > 0 && index % PINS_PER_SCENE === 0) yield;
    const found = termsOf(text, known).filter((term) => wanted.has(term));
    if (found.length === 0) continue;
    const has = words.filter(({ terms }) => terms.some((term) => found.includes(term)));
    shared.push({ item: text.item, has });
  }
  const counts = new Map<QueryWord, number>();
  for (const word of shared.flatMap(({ has }) => has))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  const worth = (word: QueryWord) => (word.everyday ? EVERYDAY_SHARE : 1) / (counts.get(word) ?? 1);
  return shared
    .filter(({ has }) => isEnough(has))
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
function pinnedPassages(
  { pin, message }: PinnedPost,
  { from, reader }: SearchedPins,
): PinnedText<SearchHit>[] {
  const line = pinnedLineIndex(message, pin);
  const place = { message: message.id, depth: message.depth, pin: pin.id, score: 1, words: [] };
  return storyPassagesOf(message)
    .map((it, passage) => ({ ...it, ...place, passage, from }))
    .filter((it) => it.kind !== "chapter" && it.line === line && mayRead(reader, it))
    .map((item) => ({ item, text: item.text, record: message, part: item.passage }));
}

interface PinSearch {
  words: readonly QueryWord[];
  /** A person has asked, so even one everyday word finds a pin. */
  asked?: boolean;
}

/** The pins that have some of the words, best first. The other parts of a long post come last. */
export function* matchPins(
  scenes: readonly SearchedPins[],
  { words, asked }: PinSearch,
): Sliced<{ typed: TypedPinHit[]; passages: SearchHit[] }> {
  const isTelling = (has: QueryWord[]) => asked || has.some(({ everyday }) => !everyday);
  // A typed pin is short, so even two everyday words are seldom in it by chance.
  const typed = yield* rankByWords(
    scenes.flatMap(({ typedPins, from }) =>
      typedPins.map((pin) => ({ item: { pin, from }, text: pin.text, record: pin, part: 0 })),
    ),
    words,
    (has) => isTelling(has) || has.length > 1,
  );
  const all = scenes.flatMap((it) => it.postPins.flatMap((post) => pinnedPassages(post, it)));
  const parts = yield* rankByWords(all, words, isTelling);
  const pinOf = ({ from, pin }: SearchHit) => `${from?.sceneId} ${pin}`;
  const pins = new Set(parts.map(({ item }) => pinOf(item)));
  const matched = new Set(parts.map(({ item }) => item));
  const rest = all
    .map(({ item }) => item)
    .filter((it) => !asked && pins.has(pinOf(it)) && !matched.has(it));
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
