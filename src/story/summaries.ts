import type { Message } from "./message.ts";
import { isLaterSpeaker } from "./state/branch.ts";

export const SUMMARY_LIMIT = 20_000;

/** Cuts a branch into exchanges, each with the round that it answers. A summary never splits one. */
export function byExchange(branch: readonly Message[]): Message[][] {
  const groups: Message[][] = [];
  for (const [index, message] of branch.entries()) {
    const answers = message.kind !== "round" && branch[index - 1]?.kind === "round";
    const last = groups.at(-1);
    if (last && (answers || isLaterSpeaker(message))) last.push(message);
    else groups.push([message]);
  }
  return groups;
}
