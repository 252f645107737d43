import { findCopiedWords } from "./copied-words.ts";
import { type Detector, quoteWords } from "./detector.ts";

const MIN_WORDS = 6;

export const findRecycledPhrases: Detector = (parsed) =>
  findCopiedWords(parsed, parsed.recentReplies, MIN_WORDS).map(({ sentence, words }) => ({
    sentence,
    detail: `reuses ${quoteWords(words)} from an earlier reply`,
  }));
