import { runsOf } from "../../lib/groups.ts";
import { hasWords, isRound, type Message } from "../message.ts";
import { witnessesOfQuotes } from "../quotes.ts";
import { isLaterSpeaker } from "../state/branch.ts";
import { commonWitnesses, sameWitnesses } from "../witnesses.ts";
import { type Chapter, mustBeCut } from "./record.ts";

/** Cuts a branch into exchanges, each with the round that it answers. A chapter never splits one. */
export const groupByExchange = (branch: readonly Message[]): Message[][] =>
  runsOf(branch, (previous, next) => (isRound(previous) && !isRound(next)) || isLaterSpeaker(next));

/**
 * What a summary records of the messages, chapters or arcs that it is made from. The owner's own text
 * is never cut anew, so it makes no arc `mixed`: that arc would be removed and written again for ever.
 */
export function witnessesOfAll(parts: readonly Pick<Chapter, "witnesses" | "mixed" | "edited">[]) {
  const isMixed = parts.some(mustBeCut) || runsOf(parts, sameWitnesses).length > 1;
  return { witnesses: commonWitnesses(parts), mixed: isMixed || undefined };
}

/** The same for a stretch of messages, of which only those with words count, and the posts that they quote. */
export function witnessesOfStretch(messages: readonly Message[]) {
  const worded = messages.filter(hasWords).flatMap((it) => [it, witnessesOfQuotes(it)]);
  return witnessesOfAll(worded.length > 0 ? worded : messages.slice(-1));
}

/** Cuts a stretch wherever someone came or went. A message without words starts no part. */
export function splitByWitnesses(messages: readonly Message[]): Message[][] {
  const runs = runsOf(messages.filter(hasWords), sameWitnesses);
  const starts = new Set(runs.slice(1).map(([first]) => first));
  return runsOf(messages, (_, next) => !starts.has(next));
}

function inTwo<T>(items: readonly T[]): T[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

/** Splits a run of messages in two: between messages if it can, else between lines or characters. */
export function splitInHalf(messages: readonly Message[]): Message[][] {
  const [only] = messages;
  const cut = <T extends { text: string }>(whole: T) =>
    inTwo([...whole.text]).map((half) => ({ ...whole, text: half.join("") }));
  if (messages.length > 1 || !only) return inTwo(messages);
  if (only.kind === "reply") return cut(only).map((half) => [half]);
  if (only.kind !== "round") return [];
  const { lines } = only;
  return inTwo(lines.length > 1 ? lines : lines.flatMap(cut)).map((half) => [
    { ...only, lines: half },
  ]);
}
