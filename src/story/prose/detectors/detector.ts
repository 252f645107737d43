import { clip, oneLine } from "../../../lib/text.ts";
import type { Sentence } from "../sentences.ts";
import type { KnownLanguage } from "../vocabulary.ts";

export type AuditContext = {
  phrases: readonly string[];
  recentReplies: readonly string[];
  playersText: string;
  /** The names of the cast and the players. Repeating a name is no fault. */
  names: readonly string[];
};

/** A draft, parsed once for all the detectors. */
export type ParsedDraft = AuditContext & {
  draft: string;
  sentences: readonly Sentence[];
  language: KnownLanguage | undefined;
  isName(key: string): boolean;
  /** Whether the word is part of any name, such as a place's, going by its capital. */
  isProperNoun(key: string): boolean;
};

/** Finds one kind of fault. A finding costs a model call, so a detector in doubt reports nothing. */
export type Detector = (parsed: ParsedDraft) => { sentence: Sentence; detail: string }[];

export const quoteWords = (words: string): string => `"${clip(oneLine(words), 80)}"`;
