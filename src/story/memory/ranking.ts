import type { SearchHit, StorySearch } from "./search.ts";
import { type QueryWord, queryWords } from "./terms.ts";
import type { BranchPassages } from "./word-index.ts";
import { bestOf, olderCount } from "./word-scores.ts";

/** The share of a passage's score that goes to the one this far after it. An answer follows its question. */
const NEIGHBOURS = [
  { offset: 1, share: 0.5 },
  { offset: 2, share: 0.25 },
  { offset: -1, share: 0.25 },
  { offset: -2, share: 0.125 },
];

/** How much more a passage counts when a query names its speaker. */
const NAMED_SPEAKER = 1.5;

/** A passage that scores less than this share of the best one is not found. */
const LEAST_SHARE = 0.2;

export type RankedPassage = Pick<
  SearchHit,
  "message" | "passage" | "score" | "words" | "byMeaning"
>;

/** A chapter is about its whole stretch, so it is nobody's neighbour. */
function withNeighbours(branch: BranchPassages, scores: Float32Array, older: number): Float32Array {
  const spread = scores.slice(0, older);
  for (const { offset, share } of NEIGHBOURS) {
    for (let from = Math.max(0, -offset); from < Math.min(older, older - offset); from++) {
      const score = scores[from] ?? 0;
      const to = from + offset;
      if (score === 0 || branch.isChapter(from) || branch.isChapter(to)) continue;
      spread[to] = (spread[to] ?? 0) + score * share;
    }
  }
  return spread;
}

function passagesAbove(scores: Float32Array, least: number): number[] {
  const above: number[] = [];
  for (let at = 0; at < scores.length; at++) if ((scores[at] ?? 0) > least) above.push(at);
  return above;
}

/** The passages that may be among the best `limit` once names are counted. Sorting all would be slow. */
function contenders(scores: Float32Array, limit: number): number[] {
  const best = bestOf(scores);
  let least = best * 0.9;
  while (least > best * LEAST_SHARE && passagesAbove(scores, least).length < limit) least *= 0.9;
  return passagesAbove(scores, least / NAMED_SPEAKER);
}

function wordsFound(words: readonly QueryWord[], terms: Int32Array): string[] {
  const found = words.filter((word) => word.terms.some((term) => terms.includes(term)));
  return [...new Set(found.map(({ text }) => text))];
}

/** The best passages, from a score for each of the branch's. Neighbours and names are added here. */
export function rankPassages(
  branch: BranchPassages,
  scores: Float32Array,
  { queries, before, limit }: StorySearch,
  nearInMeaning?: Uint8Array,
): RankedPassage[] {
  const words = queries.filter(({ weight }) => weight >= 1).flatMap(({ text }) => queryWords(text));
  const names = new Set(words.map(({ name }) => name));
  const near = withNeighbours(branch, scores, olderCount(branch, before));
  const ranked = contenders(near, limit)
    .map((passage) => ({
      passage,
      score: (near[passage] ?? 0) * (branch.isSpokenBy(passage, names) ? NAMED_SPEAKER : 1),
    }))
    // Of two that score alike, the later comes first.
    .sort((a, b) => b.score - a.score || b.passage - a.passage)
    .slice(0, limit);
  const best = ranked[0]?.score ?? 0;
  return ranked
    .filter(({ score }) => score > best * LEAST_SHARE)
    .map(({ passage, score }) => ({
      message: branch.messages[passage] ?? 0,
      passage: branch.numbers[passage] ?? 0,
      score: score / best,
      words: wordsFound(words, branch.termsAt(passage)),
      ...(nearInMeaning?.[passage] && { byMeaning: true }),
    }));
}
