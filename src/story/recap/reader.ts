import { isInOtherLanguage, type Language } from "../languages.ts";
import { isRound, type Message } from "../message.ts";

/** Up to this length, reading the posts is quicker than waiting for a model. */
export const SHORT_TOKENS = 400;

/** A language is told from at least this many messages, since a recap may be of a word or two. */
export const LANGUAGE_SAMPLE = 10;

export interface RecapReader {
  id: string;
  /** Undefined for the story's own. */
  language: Language | undefined;
  /** They named the language. Otherwise it is the one that their Discord is set to. */
  chosen: boolean;
}

/**
 * The language to write a recap in, or undefined for the story's own. Many people leave Discord in
 * English whatever they speak, so English gives way to the language that they play in.
 */
export function languageFor({ id, language, chosen }: RecapReader, story: readonly Message[]) {
  if (chosen || language?.id !== "en") return language;
  const own = story
    .filter(isRound)
    .flatMap(({ lines }) => lines.filter((it) => it.authorId === id && !it.roll));
  return isInOtherLanguage(own.map(({ text }) => text).join("\n"), language) ? undefined : language;
}
