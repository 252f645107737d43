import type { Sliced } from "../../lib/slices.ts";
import { type BranchPassages, olderCount, type SceneRange } from "./branch-passages.ts";
import type { SearchQuery, StorySearch } from "./search.ts";
import { type QueryWord, queryWords } from "./terms.ts";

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

/** The same in a campaign, whose first scene may be short and all about one thing, and is in no prompt. */
const FEW_IN_CAMPAIGN = 15;

/** How many passages are scanned, and how many matches scored, between two pauses. */
const SCANNED_AT_ONCE = 50_000;
const SLICE = 1_000_000;

/** In a story with more passages than this, there is a pause after each query too. */
const MANY_PASSAGES = 100_000;

export const isQuestion = (text: string): boolean => /[?？؟][\s\p{P}]*$/u.test(text.slice(-20));

/** A word, with the passages that have it: in order, once for each time that they do. */
type Sought = QueryWord & { passages: number[] };

interface Matched extends SearchQuery {
  words: Sought[];
}

/** The queries' words, with no passages yet. Those with the same terms share one list. */
function wordsToSeek({ queries, present }: StorySearch): Matched[] {
  const lists = new Map<string, number[]>();
  function sought(word: QueryWord): Sought {
    const passages = lists.get(word.terms.join()) ?? [];
    lists.set(word.terms.join(), passages);
    return { ...word, passages };
  }
  return queries.map((it) => ({ ...it, words: queryWords(it.text, present).map(sought) }));
}

const LAST_BITS = 0xffff;

/** The terms that are looked for. */
interface Wanted {
  /** By term: the lists to note it in. */
  lists: Map<number, number[][]>;
  /** By a term's last bits: 1 if it may be among them. It spares most terms the Map, which is too slow for all. */
  mayHave: Uint8Array;
}

function wantedFor(words: readonly Sought[]): Wanted {
  const wanted: Wanted = { lists: new Map(), mayHave: new Uint8Array(LAST_BITS + 1) };
  for (const [passages, terms] of new Map(words.map((it) => [it.passages, it.terms]))) {
    for (const term of terms) {
      wanted.lists.set(term, [...(wanted.lists.get(term) ?? []), passages]);
      wanted.mayHave[term & LAST_BITS] = 1;
    }
  }
  return wanted;
}

function noteTerms({ lists, mayHave }: Wanted, branch: BranchPassages, range: SceneRange) {
  const { termsFrom, termsTo } = branch;
  const { list } = range;
  for (let passage = range.first; passage < range.end; passage++) {
    for (let at = termsFrom[passage] ?? 0, end = termsTo[passage] ?? 0; at < end; at++) {
      const term = list[at] ?? 0;
      if (mayHave[term & LAST_BITS] === 0) continue;
      for (const passages of lists.get(term) ?? []) passages.push(passage);
    }
  }
}

/** Fills in the words' `passages`. */
function* scan(branch: BranchPassages, words: readonly Sought[]): Sliced<void> {
  const wanted = wantedFor(words);
  for (const { first, end, list } of branch.scenes) {
    for (let from = first, to = first; from < end; from = to) {
      const pauseAt = (Math.floor(from / SCANNED_AT_ONCE) + 1) * SCANNED_AT_ONCE;
      to = Math.min(end, pauseAt);
      noteTerms(wanted, branch, { first: from, end: to, list });
      if (to === pauseAt) yield;
    }
  }
}

/** Each passage's length, as a multiple of the mean. */
function relativeLengths({ count, termsFrom, termsTo }: BranchPassages): Float32Array {
  const lengths = new Float32Array(count);
  let total = 0;
  for (let at = 0; at < count; at++) {
    lengths[at] = (termsTo[at] ?? 0) - (termsFrom[at] ?? 0);
    total += lengths[at] ?? 0;
  }
  for (let at = 0; at < count; at++) lengths[at] = ((lengths[at] ?? 0) * count) / total;
  return lengths;
}

function distinctIn(sorted: readonly number[]): number {
  let count = Math.min(1, sorted.length);
  for (let at = 1; at < sorted.length; at++) if (sorted[at] !== sorted[at - 1]) count++;
  return count;
}

/** What every query is scored against. */
interface Story {
  lengths: Float32Array;
  /** How many of the passages are old enough to be found. */
  older: number;
  /** A word that no more passages than this have is never too common to call them up. */
  few: number;
}

/** What a query's words add up to, for each passage that is old enough to be found. */
interface Sums {
  scores: Float32Array;
  /** The share of all passages that chance would give those telling words of the query which it has. */
  byChance: Float32Array;
}

/** Adds a word's BM25 scores. Gives the lowest `byChance` that this leads to. */
function addWord({ passages, everyday }: Sought, { lengths, few }: Story, sums: Sums): number {
  const { scores, byChance } = sums;
  const all = lengths.length;
  const having = distinctIn(passages);
  const rarity = Math.log(1 + (all - having + 0.5) / (having + 0.5));
  const weight = rarity * (everyday ? EVERYDAY_WEIGHT : 1);
  const tells = !everyday && having <= Math.max(few, all * COMMON_SHARE);
  let lowest = Infinity;
  for (let at = 0, count = 1; at < passages.length; at += count) {
    const passage = passages[at] ?? 0;
    if (passage >= scores.length) break;
    for (count = 1; at + count < passages.length && passages[at + count] === passage; ) count++;
    const length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * (lengths[passage] ?? 1);
    scores[passage] = (scores[passage] ?? 0) + (weight * count) / (count + SATURATION * length);
    if (!tells) continue;
    const chance = ((byChance[passage] ?? 1) * having) / all;
    byChance[passage] = chance;
    lowest = Math.min(lowest, chance);
  }
  return lowest;
}

/** A query's scores for the first `older` passages, and whether any of those matches it well. */
function* scoreQuery({ text, words }: Matched, story: Story) {
  const { lengths, older, few } = story;
  const sums = { scores: new Float32Array(older), byChance: new Float32Array(older).fill(1) };
  let lowest = Infinity;
  let read = 0;
  for (const word of words) {
    lowest = Math.min(lowest, addWord(word, story, sums));
    read += word.passages.length;
    if (read < SLICE) continue;
    read = 0;
    yield;
  }
  const telling = Math.max(1, words.filter(({ everyday }) => !everyday).length);
  const share = isQuestion(text) ? COMMON_SHARE : GOOD_SHARE / telling;
  return { scores: sums.scores, isGood: lowest <= Math.max(few / lengths.length, share) };
}

export function bestOf(scores: Float32Array): number {
  let best = 0;
  for (let at = 0; at < scores.length; at++) best = Math.max(best, scores[at] ?? 0);
  return best;
}

/** Chatter adds only to passages that a line has found. */
function addScores(total: Float32Array, scores: Float32Array, factor: number, isChatter: boolean) {
  for (let passage = 0; passage < scores.length; passage++) {
    const sum = total[passage] ?? 0;
    if (sum > 0 || !isChatter) total[passage] = sum + factor * (scores[passage] ?? 0);
  }
}

/**
 * Scores each passage by its words. Each query's scores are scaled so that its best is its weight,
 * and then added. How rare a word is, is counted over the whole branch, in all its scenes.
 */
export function* scoreWords(branch: BranchPassages, search: StorySearch): Sliced<Float32Array> {
  const { onlyGoodMatches } = search;
  const queries = wordsToSeek(search);
  const lines = queries.filter(
    ({ weight, words }) => weight >= 1 && words.some((it) => !(onlyGoodMatches && it.everyday)),
  );
  const chatter = queries.filter(({ weight }) => weight < 1);
  const total = new Float32Array(branch.count);
  if (lines.length === 0) return total;

  const older = olderCount(branch, search.before);
  const few = search.others?.length ? FEW_IN_CAMPAIGN : FEW;
  const story = { lengths: relativeLengths(branch), older, few };
  yield* scan(
    branch,
    [...lines, ...chatter].flatMap(({ words }) => words),
  );
  for (const query of [...lines, ...chatter]) {
    const { scores, isGood } = yield* scoreQuery(query, story);
    const isChatter = chatter.includes(query);
    const best = bestOf(scores);
    if (best === 0 || (onlyGoodMatches && !isChatter && !isGood)) continue;
    addScores(total, scores, query.weight / best, isChatter);
    if (older > MANY_PASSAGES) yield;
  }
  return total;
}
