import type { Sliced } from "../../lib/slices.ts";
import type { SearchQuery, StorySearch } from "./search.ts";
import { type QueryWord, queryWords } from "./terms.ts";
import type { BranchPassages } from "./word-index.ts";

/** BM25's usual constants: how soon repeating a word stops counting, and how much length counts. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** What an everyday word counts for, beside a telling one that is as rare in the story. */
const EVERYDAY_WEIGHT = 0.5;

/**
 * A passage matches a line well if chance would give the telling words that they share to few
 * passages: to this share of them, divided by how many telling words the line has.
 */
const GOOD_SHARE = 0.1;

/**
 * A word that more than this share of the passages have is everyday in this story. A question asks
 * to be answered, so any rarer word is a good match for it.
 */
const COMMON_SHARE = 0.25;

/** This many passages are few in any story: a line, its reply, their chapter and one more mention. */
const FEW = 4;

/** How many terms or matches are read between two pauses. */
const SLICE = 500_000;

export const isQuestion = (text: string): boolean => /[?？؟][\s\p{P}]*$/u.test(text.slice(-20));

/** A query, with the passages that have each of its words: in order, once for each time that they do. */
interface Matched extends SearchQuery {
  words: (QueryWord & { passages: number[] })[];
}

/** Fills in the queries' `passages`, and gives each passage's length as a multiple of the mean. */
function* scan(branch: BranchPassages, queries: readonly Matched[]): Sliced<Float32Array> {
  const lists = new Map<number, number[][]>();
  // Most terms are not wanted, and their last bits tell so far sooner than the Map can.
  const mayBeWanted = new Uint8Array(0x10000);
  for (const { terms, passages } of queries.flatMap(({ words }) => words)) {
    for (const term of terms) {
      lists.set(term, [...(lists.get(term) ?? []), passages]);
      mayBeWanted[term & 0xffff] = 1;
    }
  }
  const lengths = new Float32Array(branch.count);
  let total = 0;
  for (let passage = 0, pauseAt = SLICE; passage < branch.count; passage++) {
    const terms = branch.termsAt(passage);
    for (let at = 0; at < terms.length; at++) {
      const term = terms[at] ?? 0;
      if (mayBeWanted[term & 0xffff]) for (const list of lists.get(term) ?? []) list.push(passage);
    }
    lengths[passage] = terms.length;
    total += terms.length;
    if (total < pauseAt) continue;
    pauseAt += SLICE;
    yield;
  }
  return lengths.map((length) => (length * branch.count) / total);
}

function distinctIn(sorted: readonly number[]): number {
  let count = 0;
  for (let at = 0; at < sorted.length; at++) if (sorted[at] !== sorted[at - 1]) count++;
  return count;
}

/** A query's BM25 scores for the first `older` passages, and whether any of those matches it well. */
function* scoreQuery({ text, words }: Matched, lengths: Float32Array, older: number) {
  const all = lengths.length;
  const scores = new Float32Array(older);
  /** By passage: how many passages chance would give all the query's telling words that it has. */
  const byChance = new Float32Array(older).fill(all);
  let fewest = Infinity;
  let read = 0;
  for (const { passages, everyday } of words) {
    const having = distinctIn(passages);
    const rarity = Math.log(1 + (all - having + 0.5) / (having + 0.5));
    const weight = rarity * (everyday ? EVERYDAY_WEIGHT : 1);
    const tells = !everyday && having <= Math.max(FEW, all * COMMON_SHARE);
    for (let at = 0, count = 1; at < passages.length; at += count) {
      const passage = passages[at] ?? older;
      if (passage >= older) break;
      for (count = 1; passages[at + count] === passage; ) count++;
      const length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * (lengths[passage] ?? 1);
      scores[passage] = (scores[passage] ?? 0) + (weight * count) / (count + SATURATION * length);
      if (!tells) continue;
      const expected = ((byChance[passage] ?? all) * having) / all;
      byChance[passage] = expected;
      fewest = Math.min(fewest, expected);
    }
    read += passages.length;
    if (read < SLICE) continue;
    read = 0;
    yield;
  }
  const telling = Math.max(1, words.filter(({ everyday }) => !everyday).length);
  const share = isQuestion(text) ? COMMON_SHARE : GOOD_SHARE / telling;
  return { scores, isGood: fewest <= Math.max(FEW, all * share) };
}

/** How many of the branch's passages are older than the search's bound. They come first. */
export function olderCount({ messages, count }: BranchPassages, before = Infinity): number {
  return messages.subarray(0, count).findLastIndex((id) => id < before) + 1;
}

export function bestOf(scores: Float32Array): number {
  let best = 0;
  for (let at = 0; at < scores.length; at++) best = Math.max(best, scores[at] ?? 0);
  return best;
}

/**
 * Scores each passage by its words. Each query's scores are scaled so that its best is its weight,
 * and then added. How rare a word is, is counted over the whole branch.
 */
export function* scoreWords(branch: BranchPassages, search: StorySearch): Sliced<Float32Array> {
  const { onlyGoodMatches, present } = search;
  const queries = search.queries.map((query) => ({
    ...query,
    words: queryWords(query.text, present).map((word) => ({ ...word, passages: [] })),
  }));
  const lines = queries.filter(
    ({ weight, words }) => weight >= 1 && words.some((it) => !(onlyGoodMatches && it.everyday)),
  );
  const chatter = queries.filter(({ weight }) => weight < 1);
  const total = new Float32Array(branch.count);
  if (lines.length === 0) return total;

  const older = olderCount(branch, search.before);
  const lengths = yield* scan(branch, [...lines, ...chatter]);
  for (const query of [...lines, ...chatter]) {
    const { scores, isGood } = yield* scoreQuery(query, lengths, older);
    const isChatter = chatter.includes(query);
    const best = bestOf(scores);
    if (best === 0 || (onlyGoodMatches && !isChatter && !isGood)) continue;
    for (let passage = 0; passage < older; passage++) {
      const sum = total[passage] ?? 0;
      const added = (query.weight * (scores[passage] ?? 0)) / best;
      if (sum > 0 || !isChatter) total[passage] = sum + added;
    }
    yield;
  }
  return total;
}
