import { batchesOf } from "../../lib/batches.ts";
import type { Sliced } from "../../lib/slices.ts";
import { oneLine } from "../../lib/text.ts";
import { splitWords } from "../prose/words.ts";
import type { StorySearch } from "./search.ts";
import { queryWords } from "./terms.ts";
import type { VectorIndex } from "./vector-index.ts";
import { quantise } from "./vectors.ts";
import type { BranchPassages } from "./word-index.ts";
import { bestOf, isQuestion, olderCount } from "./word-scores.ts";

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

/** Each query is a pass over all vectors. Queries are joined to keep within both of these. */
const MOST_QUERIES = 12;
const MOST_MULTIPLICATIONS = 20_000_000;

/** How many multiplications there are between two pauses. */
const SLICE = 4_000_000;

/** About how many passages a median is taken from, in a story that has more. */
const MEDIAN_SAMPLE = 1000;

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
export function meaningQueries(search: StorySearch, { numbers }: VectorIndex): string[] {
  const { queries, present, onlyGoodMatches } = search;
  const asks = (text: string) =>
    !onlyGoodMatches || queryWords(text, present).some(({ everyday }) => !everyday);
  const texts = queries
    .filter(({ text, weight }) => weight >= 1 && asks(text))
    .flatMap(({ text }) => oneLine(withoutNames(text, present)) || [])
    // A model reads only the start of a long text.
    .sort((a, b) => Number(isQuestion(b)) - Number(isQuestion(a)));
  const most = Math.min(MOST_QUERIES, Math.floor(MOST_MULTIPLICATIONS / numbers)) || 1;
  return batchesOf(texts, Math.ceil(texts.length / most) || 1).map((it) => it.join("\n"));
}

/** A search's queries as vectors, and the digest of the name of the model that made them. */
export interface EmbeddedQueries {
  model: string;
  vectors: readonly number[][];
}

/** Passes over NaN. */
function medianOf(values: Float32Array): number {
  // An odd step does not fall in with a story's alternating speakers.
  const step = Math.floor(values.length / MEDIAN_SAMPLE) | 1;
  const sample: number[] = [];
  for (let at = values.length - 1; at >= 0; at -= step) {
    const value = values[at] ?? Number.NaN;
    if (!Number.isNaN(value)) sample.push(value);
  }
  return sample.sort((a, b) => a - b)[sample.length >> 1] ?? 0;
}

/**
 * How near each passage is to a query: 0 for the story's median passage, and 1 for the query itself.
 * One that has no vector gets 0.
 */
function* nearness(branch: BranchPassages, index: VectorIndex, model: string, query: Int8Array) {
  const { count, messages, numbers } = branch;
  const cosineOf = index.comparer(model, query);
  const near = new Float32Array(count);
  const perSlice = Math.ceil(SLICE / query.length);
  for (let at = 0; at < count; at++) {
    near[at] = cosineOf(messages[at] ?? 0, numbers[at] ?? 0);
    if (at % perSlice === perSlice - 1) yield;
  }
  const median = medianOf(near);
  // A broken model may give every text almost the same vector, and then only rounding tells them apart.
  const range = Math.max(1 - median, 0.05);
  for (let at = 0; at < count; at++) near[at] = ((near[at] ?? 0) - median) / range || 0;
  return near;
}

/** What meaning made of the scores by words. `near` marks the passages that it would call up alone. */
export interface FusedScores {
  scores: Float32Array;
  near: Uint8Array;
}

/** Adds meaning to the scores by words. If neither calls for any old passage, all stay at 0. */
export function* addMeaning(
  branch: BranchPassages,
  byWords: Float32Array,
  index: VectorIndex,
  { model, vectors }: EmbeddedQueries,
  before?: number,
): Sliced<FusedScores> {
  const older = olderCount(branch, before);
  const wordsCall = bestOf(byWords) > 0;
  const bar = nearEnough(older);
  const [scores, near] = [byWords.slice(), new Uint8Array(branch.count)];
  for (const vector of vectors) {
    const all = yield* nearness(branch, index, model, quantise(vector));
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
