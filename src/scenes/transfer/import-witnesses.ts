import { hasWords, type Message, ROOT } from "../../story/message.ts";
import {
  commonWitnesses,
  sameWitnesses,
  type Witnessed,
  type Witnesses,
  wasWitnessedBy,
} from "../../story/witnesses.ts";

/** The sorted ids of the characters that a file names. `idFor` gives one's id on this server. */
export const idsOfNames = (names: readonly string[] | undefined, idFor: (name: string) => string) =>
  names && [...new Set(names.map(idFor))].sort();

/** Since when each character has missed nothing of a branch. With it, no chapter needs a walk back. */
export interface Attendance extends Witnessed {
  /** The branch's latest message with words, whose `witnesses` these are. */
  latest: number;
  /** By the id of each of those witnesses: the latest message with words that they missed. */
  missed: ReadonlyMap<string, number>;
}

export const AT_ROOT: Attendance = { latest: ROOT, missed: new Map() };

export function attendanceAfter(before: Attendance, message: Message): Attendance {
  if (!hasWords(message)) return before;
  if (sameWitnesses(before, message)) return { ...before, latest: message.id };
  const lastMissedBy = (id: string) =>
    wasWitnessedBy(id, before) ? (before.missed.get(id) ?? ROOT) : before.latest;
  const { id: latest, witnesses } = message;
  return { latest, witnesses, missed: new Map(witnesses?.map((id) => [id, lastMissedBy(id)])) };
}

/**
 * Who knows a chapter or an arc that ends with `last`. A file may name fewer than those who witnessed
 * all its words, but never more.
 */
export function witnessesOfSummary(
  claimed: Witnessed & { after: number },
  last: Message,
  { latest, witnesses, missed }: Attendance,
): Witnesses {
  const { after } = claimed;
  const present = witnesses?.filter((id) => (missed.get(id) ?? ROOT) <= after);
  return commonWitnesses([claimed, latest > after ? { witnesses: present } : last]);
}
