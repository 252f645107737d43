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
  for (let passage = 0; passage < older; passage++) {
    const score = scores[passage] ?? 0;
    if (score === 0 || branch.isChapter(passage)) continue;
    for (const { offset, share } of NEIGHBOURS) {
      const near = passage + offset;
      if (near < 0 || near >= older || branch.isChapter(near)) continue;
      spread[near] = (spread[near] ?? 0) + score * share;
    }
  }
  return spread;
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
  const hopeless = (bestOf(near) * LEAST_SHARE) / NAMED_SPEAKER;
  const final = near.map((score, passage) =>
    score > hopeless && branch.speakerAt(passage).some((term) => names.has(term))
      ? score * NAMED_SPEAKER
      : score,
  );
  const best = bestOf(final);
  const good = final.filter((score) => score > best * LEAST_SHARE).sort();
  const least = good.at(-limit) ?? good[0] ?? Infinity;
  const found: number[] = [];
  for (let passage = final.length - 1; passage >= 0; passage--) {
    if ((final[passage] ?? 0) >= least) found.push(passage);
  }
  // Of two that score alike, the later comes first.
  return found
    .sort((a, b) => (final[b] ?? 0) - (final[a] ?? 0))
    .slice(0, limit)
    .map((passage) => ({
      message: branch.messages[passage] ?? 0,
      passage: branch.numbers[passage] ?? 0,
      score: (final[passage] ?? 0) / best,
      words: wordsFound(words, branch.termsAt(passage)),
      ...(nearInMeaning?.[passage] && { byMeaning: true }),
    }));
}
