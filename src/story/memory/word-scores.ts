import type { Sliced } from "../../lib/slices.ts";
import type { StorySearch } from "./search.ts";
import { type QueryWord, queryWords } from "./terms.ts";
import type { BranchPassages } from "./word-index.ts";

/** BM25's usual constants: how soon repeating a word stops counting, and how much length counts. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** What an everyday word counts for, beside another that is as rare in the story. */
const EVERYDAY_WEIGHT = 0.5;

/** A match is good if chance would give its words to no more than this share of the passages, */
const GOOD_SHARE = 0.1;
/** or to no more than this many, in a story that is too short for shares. */
const GOOD_COUNT = 2;

/** How many passages are read between two pauses. */
const SLICE = 10_000;

/** By term: the passages that have it, once for each time that they do. */
type Occurrences = Map<number, number[]>;

function* scan(branch: BranchPassages, words: readonly QueryWord[]) {
  const found: Occurrences = new Map(words.flatMap(({ terms }) => terms.map((it) => [it, []])));
  // Most terms are not wanted, and their last bits tell so far sooner than the Map can.
  const mayBeWanted = new Uint8Array(0x10000);
  for (const term of found.keys()) mayBeWanted[term & 0xffff] = 1;
  const lengths = new Float32Array(branch.count);
  let total = 0;
  for (let passage = 0; passage < branch.count; passage++) {
    const terms = branch.termsAt(passage);
    for (const term of terms) if (mayBeWanted[term & 0xffff]) found.get(term)?.push(passage);
    lengths[passage] = terms.length;
    total += terms.length;
    if (passage % SLICE === SLICE - 1) yield;
  }
  return { found, lengths, meanLength: total / branch.count };
}

type Scan = ReturnType<typeof scan> extends Sliced<infer Result> ? Result : never;

/** By passage: how often it has the word. */
function countsOf({ terms }: QueryWord, found: Occurrences): Map<number, number> {
  const counts = new Map<number, number>();
  for (const term of terms) {
    for (const passage of found.get(term) ?? [])
      counts.set(passage, (counts.get(passage) ?? 0) + 1);
  }
  return counts;
}

/** One query's BM25 scores for the first `older` passages, and whether any of those matches well. */
function* scoreQuery(
  words: readonly QueryWord[],
  { found, lengths, meanLength }: Scan,
  older: number,
) {
  const all = lengths.length;
  const scores = new Float32Array(all);
  /** By passage: how many passages chance would give all the telling words that it has. */
  const byChance = new Float32Array(all).fill(all);
  let fewest = Infinity;
  let read = 0;
  for (const word of words) {
    const counts = countsOf(word, found);
    const rarity = Math.log(1 + (all - counts.size + 0.5) / (counts.size + 0.5));
    const weight = rarity * (word.everyday ? EVERYDAY_WEIGHT : 1);
    for (const [passage, count] of counts) {
      if (passage >= older) continue;
      const length = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (lengths[passage] ?? 0)) / meanLength;
      scores[passage] = (scores[passage] ?? 0) + (weight * count) / (count + SATURATION * length);
      if (word.everyday) continue;
      const expected = ((byChance[passage] ?? all) * counts.size) / all;
      byChance[passage] = expected;
      fewest = Math.min(fewest, expected);
    }
    read += counts.size;
    if (read < SLICE) continue;
    read = 0;
    yield;
  }
  // The more words a query has, the likelier it is that one of them matches by accident.
  const telling = words.filter(({ everyday }) => !everyday).length;
  return {
    scores,
    isGood: telling > 0 && fewest <= Math.max(GOOD_COUNT, (all * GOOD_SHARE) / telling),
  };
}

/** How many of the branch's passages are older than the search's bound. They come first. */
export function olderCount({ messages, count }: BranchPassages, before = Infinity): number {
  return messages.subarray(0, count).findLastIndex((id) => id < before) + 1;
}

export const bestOf = (scores: Float32Array): number =>
  scores.reduce((best, score) => Math.max(best, score), 0);

/**
 * Scores each passage by its words. Each query's scores are scaled so that its best is its weight,
 * and then added. How rare a word is, is counted over the whole branch.
 */
export function* scoreWords(branch: BranchPassages, search: StorySearch): Sliced<Float32Array> {
  const queries = search.queries
    .map(({ text, weight }) => ({ words: queryWords(text, search.present), weight }))
    .sort((a, b) => b.weight - a.weight);
  const older = olderCount(branch, search.before);
  const total = new Float32Array(branch.count);
  const scanned = yield* scan(
    branch,
    queries.flatMap(({ words }) => words),
  );
  for (const { words, weight } of queries) {
    const { scores, isGood } = yield* scoreQuery(words, scanned, older);
    const isChatter = weight < 1;
    const best = bestOf(scores);
    if (best === 0 || (search.onlyGoodMatches && !isChatter && !isGood)) continue;
    for (let passage = 0; passage < older; passage++) {
      const sum = total[passage] ?? 0;
      if (sum > 0 || !isChatter) total[passage] = sum + (weight * (scores[passage] ?? 0)) / best;
    }
    yield;
  }
  return total;
}
