import {
  type BranchPassages,
  isChapterAt,
  olderCount,
  type PassagePointer,
  pointerTo,
  sceneAt,
  speakerTermsAt,
  termsAt,
} from "./branch-passages.ts";
import type { SearchHit, StorySearch } from "./search.ts";
import { type QueryWord, queryWords } from "./terms.ts";
import { bestOf, isQuestion } from "./word-scores.ts";

/** The share of a passage's score that goes to the one this far after it. An answer follows its question. */
const NEIGHBOURS = [
  { offset: 1, share: 0.5 },
  { offset: 2, share: 0.25 },
  { offset: -1, share: 0.25 },
  { offset: -2, share: 0.125 },
];

/** A subject lasts for some messages, so those around a strong match get a share of its score too. */
const SURROUNDINGS = { reach: 10, share: 0.25, ofMatchesAbove: 0.3 };

/** How much more a passage counts when a query names its speaker. */
const NAMED_SPEAKER = 1.5;

/** A passage that scores less than this share of the best one is not found. A question calls for more. */
const LEAST_SHARE = { asked: 0.2, mentioned: 0.3 };

export type RankedPassage = PassagePointer & Pick<SearchHit, "score" | "words" | "byMeaning">;

/** A chapter is about its whole stretch, so it is nobody's neighbour. Nor is another scene's passage. */
function withNeighbours(branch: BranchPassages, scores: Float32Array, older: number): Float32Array {
  const spread = surroundingScores(branch, scores.subarray(0, older));
  for (let at = 0; at < older; at++) spread[at] = (spread[at] ?? 0) + (scores[at] ?? 0);
  for (const scene of branch.scenes) {
    const [first, end] = [scene.first, Math.min(scene.end, older)];
    for (const { offset, share } of NEIGHBOURS) {
      const last = Math.min(end, end - offset) - 1;
      for (let from = Math.max(first, first - offset); from <= last; from++) {
        const score = scores[from] ?? 0;
        const to = from + offset;
        if (score === 0 || isChapterAt(branch, from) || isChapterAt(branch, to)) continue;
        spread[to] = (spread[to] ?? 0) + score * share;
      }
    }
  }
  return spread;
}

function passagesAbove(scores: Float32Array, least: number): number[] {
  const above: number[] = [];
  for (let at = 0; at < scores.length; at++) if ((scores[at] ?? 0) > least) above.push(at);
  return above;
}

function surroundingScores(branch: BranchPassages, scores: Float32Array): Float32Array {
  const { reach, share, ofMatchesAbove } = SURROUNDINGS;
  const around = new Float32Array(scores.length);
  for (const from of passagesAbove(scores, bestOf(scores) * ofMatchesAbove)) {
    if (isChapterAt(branch, from)) continue;
    const score = (scores[from] ?? 0) * share;
    const { first = 0, end = 0 } = branch.scenes[sceneAt(branch, from)] ?? {};
    const last = Math.min(scores.length - 1, end - 1, from + reach);
    for (let to = Math.max(first, from - reach); to <= last; to++) {
      const isBeyondNeighbours = Math.abs(to - from) > 2;
      if (isBeyondNeighbours && score > (around[to] ?? 0) && !isChapterAt(branch, to))
        around[to] = score;
    }
  }
  return around;
}

/** The passages that may be among the best `limit` once names are counted. Sorting all would be slow. */
function contenders(scores: Float32Array, limit: number, leastShare: number): number[] {
  const best = bestOf(scores);
  let least = best * 0.9;
  while (least > best * leastShare && passagesAbove(scores, least).length < limit) least *= 0.9;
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
  { queries, before, limit, onlyGoodMatches }: StorySearch,
  nearInMeaning?: Uint8Array,
): RankedPassage[] {
  const lines = queries.filter(({ weight }) => weight >= 1).map(({ text }) => text);
  const leastShare =
    LEAST_SHARE[!onlyGoodMatches || lines.some(isQuestion) ? "asked" : "mentioned"];
  const words = lines.flatMap((text) => queryWords(text));
  const names = new Set(words.map(({ name }) => name));
  const isNamed = (passage: number) => speakerTermsAt(branch, passage).some((it) => names.has(it));
  const near = withNeighbours(branch, scores, olderCount(branch, before));
  const ranked = contenders(near, limit, leastShare)
    .map((passage) => ({
      passage,
      score: (near[passage] ?? 0) * (isNamed(passage) ? NAMED_SPEAKER : 1),
    }))
    // Of two that score alike, the later comes first.
    .sort((a, b) => b.score - a.score || b.passage - a.passage)
    .slice(0, limit);
  const best = ranked[0]?.score ?? 0;
  return ranked
    .filter(({ score }) => score > best * leastShare)
    .map(({ passage, score }) => ({
      ...pointerTo(branch, passage),
      score: score / best,
      words: wordsFound(words, termsAt(branch, passage)),
      ...(nearInMeaning?.[passage] && { byMeaning: true }),
    }));
}
