import { batchesOf } from "../../lib/batches.ts";
import type { Sliced } from "../../lib/slices.ts";
import { oneLine } from "../../lib/text.ts";
import { splitWords } from "../prose/words.ts";
import { type BranchPassages, olderCount } from "./branch-passages.ts";
import type { StorySearch } from "./search.ts";
import { queryWords } from "./terms.ts";
import type { VectorIndex } from "./vector-index.ts";
import { quantise } from "./vectors.ts";
import { bestOf, isQuestion } from "./word-scores.ts";

/** What a query's nearest passage scores, beside 1 for its best match of words. */
const MEANING_WEIGHT = 0.6;

/** The standard deviation that fits the highest `nearness` of unrelated passages, with MiniLM and e5. */
const CHANCE_SPREAD = 0.095;

/**
 * The `nearness` at which meaning alone calls a passage up: what chance gives the nearest of so many.
 * A bar on the cosine would suit one model only: unrelated texts have 0.1 with MiniLM, and 0.75 with e5.
 */
const nearEnough = (passages: number) =>
  CHANCE_SPREAD * Math.sqrt(2 * Math.log(Math.max(passages, 30)));

/** Each query is a pass over all vectors, so queries are joined to keep within both of these. */
const MOST_QUERIES = 12;
const MOST_NUMBERS_PASSED = 20_000_000;

/** In a story with more passages, only this many get their cosine: the nearest by a rough measure. */
const MOST_COMPARED = 1000;

/** About how many passages a median is taken from, in a story that has more. */
const MEDIAN_SAMPLE = 400;

/** Passages are embedded with their speaker's name, so a name would be near to all that they said. */
function withoutNames(text: string, names: readonly string[] = []): string {
  const all = names.join(" ");
  const nameWords = new Set(splitWords(all).map(({ start, end }) => all.slice(start, end)));
  const named = splitWords(text).filter(({ start, end }) =>
    nameWords.has(text.slice(start, end).replace(/['’]s$/, "")),
  );
  return named.reduceRight((left, { start, end }) => left.slice(0, start) + left.slice(end), text);
}

/** The texts to embed for a search. Chatter and small talk, such as a greeting, ask about nothing. */
export function meaningQueries(search: StorySearch, indexes: readonly VectorIndex[]): string[] {
  const { queries, present, onlyGoodMatches } = search;
  const asks = (text: string) =>
    !onlyGoodMatches || queryWords(text, present).some(({ everyday }) => !everyday);
  const texts = queries
    .filter(({ text, weight }) => weight >= 1 && asks(text))
    .flatMap(({ text }) => oneLine(withoutNames(text, present)) || [])
    // A model reads only the start of a long text.
    .sort((a, b) => Number(isQuestion(b)) - Number(isQuestion(a)));
  const numbers = indexes.reduce((sum, index) => sum + index.numbers, 0);
  const most = Math.min(MOST_QUERIES, Math.floor(MOST_NUMBERS_PASSED / numbers)) || 1;
  return batchesOf(texts, Math.ceil(texts.length / most) || 1).map((it) => it.join("\n"));
}

/** A search's queries as vectors, and the digest of the name of the model that made them. */
export interface EmbeddedQueries {
  model: string;
  vectors: readonly number[][];
}

/** The median of `valueAt` over a sample of `count` places. Passes over NaN. */
function medianOf(count: number, valueAt: (at: number) => number): number {
  // An odd step does not fall in with a story's alternating speakers.
  const step = Math.floor(count / MEDIAN_SAMPLE) | 1;
  const sample: number[] = [];
  for (let at = count - 1; at >= 0; at -= step) sample.push(valueAt(at));
  const known = sample.filter((it) => !Number.isNaN(it)).sort((a, b) => a - b);
  return known[known.length >> 1] ?? 0;
}

/** A measure of each passage, by its place in the branch. `measures` has one for each scene. */
function byPlace(
  { count, scenes, messages, numbers }: BranchPassages,
  measures: readonly ((id: number, passage: number) => number)[],
): (at: number) => number {
  const sceneOf = new Uint16Array(count);
  for (const [scene, { first, end }] of scenes.entries()) sceneOf.fill(scene, first, end);
  return (at) => measures[sceneOf[at] ?? 0]?.(messages[at] ?? 0, numbers[at] ?? 0) ?? Number.NaN;
}

/** Says of a passage whether it is among the `MOST_COMPARED` nearest, by `distanceAt`. */
function roughlyNearest(count: number, distanceAt: (at: number) => number) {
  if (count <= MOST_COMPARED) return () => true;
  const distances = new Uint16Array(count);
  for (let at = 0; at < count; at++) distances[at] = distanceAt(at);
  const furthest = distances.toSorted()[MOST_COMPARED] ?? 0;
  return (at: number) => (distances[at] ?? 0) <= furthest;
}

/**
 * How near each passage is to a query: 0 for the story's median passage, and 1 for the query itself.
 * One that has no vector, or is not roughly near, gets 0.
 */
function* nearness(
  branch: BranchPassages,
  indexes: readonly VectorIndex[],
  model: string,
  query: Int8Array,
) {
  const { count } = branch;
  const cosines = indexes.map((index) => index.comparer(model, query));
  const distances = indexes.map((index) => index.roughComparer(model, query));
  const cosineAt = byPlace(branch, cosines);
  const isCompared = roughlyNearest(count, byPlace(branch, distances));
  yield;
  const median = medianOf(count, cosineAt);
  // A broken model may give every text almost the same vector, and then only rounding tells them apart.
  const range = Math.max(1 - median, 0.05);
  const near = new Float32Array(count);
  for (let at = 0; at < count; at++)
    if (isCompared(at)) near[at] = (cosineAt(at) - median) / range || 0;
  yield;
  return near;
}

/** What meaning made of the scores by words. `near` marks the passages that it would call up alone. */
export interface FusedScores {
  scores: Float32Array;
  near: Uint8Array;
}

/**
 * Adds meaning to the scores by words. If neither calls for any old passage, all stay at 0. `indexes`
 * has one for each of the branch's scenes.
 */
export function* addMeaning(
  branch: BranchPassages,
  byWords: Float32Array,
  indexes: readonly VectorIndex[],
  { model, vectors }: EmbeddedQueries,
  before?: number,
): Sliced<FusedScores> {
  const older = olderCount(branch, before);
  const wordsCall = bestOf(byWords) > 0;
  const bar = nearEnough(older);
  const [scores, near] = [byWords.slice(), new Uint8Array(branch.count)];
  for (const vector of vectors) {
    const all = yield* nearness(branch, indexes, model, quantise(vector));
    const best = bestOf(all.subarray(0, older));
    const weight = MEANING_WEIGHT / Math.max(best, bar);
    for (let at = 0; at < older; at++) {
      const own = Math.max(all[at] ?? 0, 0);
      if (best >= bar || wordsCall) scores[at] = (scores[at] ?? 0) + weight * own;
      if (own >= bar) near[at] = 1;
    }
  }
  return { scores, near };
}
