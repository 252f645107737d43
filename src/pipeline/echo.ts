import type { Problem } from "../story/exchange.ts";
import { lettersOf } from "../story/prose/repeats.ts";

// A weak model hands its task back as its answer. State and feedback are shown to the players, so
// such an answer would put instructions in the channel.

export const ECHO: Problem = {
  code: "copied_instructions",
  text: "It only repeats what was asked for.",
};

/** Fewer letters than this may be in a good answer by chance. */
const SHORTEST_OPENING = 32;
const SHORTEST_SENTENCE = 20;

const sentencesOf = (text: string) => text.split(/(?<=[.!?])\s+/);

/** A good answer may open with its description's words, and then finishes the sentence its own way. */
export function echoesDescription(text: string, description: string): boolean {
  const [asked, given] = [lettersOf(description), lettersOf(text)];
  const at = asked.length < SHORTEST_OPENING ? -1 : given.indexOf(asked.slice(0, SHORTEST_OPENING));
  if (at === -1) return false;
  const [first = description] = sentencesOf(description);
  return asked.startsWith(given.slice(at)) || (/[.!?]$/.test(first) && text.includes(first));
}

/** Whether an answer has a whole sentence of the `wording` that Troupe puts around a description. */
export function echoesWording(text: string, wording: readonly string[]): boolean {
  const given = lettersOf(text);
  return wording
    .flatMap(sentencesOf)
    .map(lettersOf)
    .some((sentence) => sentence.length >= SHORTEST_SENTENCE && given.includes(sentence));
}
