import { batchesOf } from "../../lib/batches.ts";
import type { Sliced } from "../../lib/slices.ts";
import type { StorySearch } from "./search.ts";
import { queryWords } from "./terms.ts";
import type { VectorIndex } from "./vector-index.ts";
import { lengthOf, quantise } from "./vectors.ts";
import type { BranchPassages } from "./word-index.ts";
import { olderCount } from "./word-scores.ts";

/** What a query's closest passage scores, beside 1 for its best match of words. */
const MEANING_WEIGHT = 0.6;

/**
 * The `nearness` at which a passage is found by meaning alone. A bar on the cosine would suit one
 * model only: unrelated texts have about 0.1 with MiniLM, and 0.75 with e5.
 */
const NEAR_ENOUGH = 0.35;

/** Each query is a pass over all vectors, so the lines of a longer round are joined into this many. */
const MOST_QUERIES = 3;

/** How many numbers are multiplied between two pauses. */
const SLICE = 3_000_000;

/** The texts to embed for a search. Chatter and small talk, such as a greeting, ask about nothing. */
export function meaningQueries({ queries, present, onlyGoodMatches }: StorySearch): string[] {
  const asks = (text: string) =>
    !onlyGoodMatches || queryWords(text, present).some(({ everyday }) => !everyday);
  const texts = queries.flatMap(({ text, weight }) =>
    weight >= 1 && text.trim() && asks(text) ? text : [],
  );
  const together = Math.ceil(texts.length / MOST_QUERIES) || 1;
  return [...batchesOf(texts, together)].map((it) => it.join("\n"));
}

/** A search's queries as vectors, and the digest of the name of the model that made them. */
export interface EmbeddedQueries {
  model: string;
  vectors: readonly number[][];
}

/**
 * How near each passage is to a query: 0 for the story's median passage, and 1 for the query itself.
 * One that has no vector gets 0.
 */
function* nearness(branch: BranchPassages, index: VectorIndex, model: string, query: Int8Array) {
  const cosines = new Float32Array(branch.count);
  const length = lengthOf(query);
  const perSlice = Math.ceil(SLICE / query.length);
  const measure = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      cosines[at] =
        index.closeness(branch.messages[at] ?? 0, branch.numbers[at] ?? 0, model, query) / length;
    }
  };
  for (let from = 0; from < branch.count; from += perSlice) {
    measure(from, Math.min(from + perSlice, branch.count));
    yield;
  }
  const known = cosines.filter((it) => !Number.isNaN(it)).sort();
  const median = known[known.length >> 1] ?? 0;
  // A broken model may give every text almost the same vector, and then only rounding tells them apart.
  const range = Math.max(1 - median, 0.05);
  return cosines.map((cosine) => (cosine - median) / range || 0);
}

/** What meaning made of the scores by words. `near` marks the passages that it would find alone. */
export interface FusedScores {
  scores: Float32Array;
  near: Uint8Array;
}

/** Adds meaning to the scores by words. It ranks all that words found, and finds what is near enough. */
export function* addMeaning(
  branch: BranchPassages,
  byWords: Float32Array,
  index: VectorIndex,
  { model, vectors }: EmbeddedQueries,
  before?: number,
): Sliced<FusedScores> {
  const older = olderCount(branch, before);
  const fused = { scores: byWords.slice(), near: new Uint8Array(branch.count) };
  for (const vector of vectors) {
    const all = (yield* nearness(branch, index, model, quantise(vector))).subarray(0, older);
    // A query that nothing is near must not have its best passage count in full.
    const best = all.reduce((most, it) => Math.max(most, it), NEAR_ENOUGH);
    all.forEach((it, at) => {
      if (it >= NEAR_ENOUGH) fused.near[at] = 1;
      if (it >= NEAR_ENOUGH || (it > 0 && byWords[at])) {
        fused.scores[at] = (fused.scores[at] ?? 0) + (MEANING_WEIGHT * it) / best;
      }
    });
  }
  return fused;
}
