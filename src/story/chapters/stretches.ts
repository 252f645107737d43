import { runsOf } from "../../lib/groups.ts";
import { isRound, type Message } from "../message.ts";
import { isLaterSpeaker } from "../state/branch.ts";

/** Cuts a branch into exchanges, each with the round that it answers. A chapter never splits one. */
export const groupByExchange = (branch: readonly Message[]): Message[][] =>
  runsOf(branch, (previous, next) => (isRound(previous) && !isRound(next)) || isLaterSpeaker(next));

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
