import { borrowings } from "./borrowing.ts";
import { type Detector, quote } from "./detector.ts";

const MIN_WORDS = 6;

export const recycledPhrases: Detector = (reading) =>
  borrowings(reading, reading.recentReplies, MIN_WORDS).map(({ sentence, words }) => ({
    sentence,
    detail: `reuses ${quote(words)} from an earlier reply`,
  }));
