import { z } from "zod";

// Who saw what. Every message records the cast who were in the room, and what is made from messages
// records those who saw all of them.

/** Characters' ids, sorted. Where none are recorded, the scene's whole cast counts. */
export const witnessesSchema = z.array(z.string()).optional();

export type Witnesses = z.infer<typeof witnessesSchema>;

/** A message, a chapter, an arc or a typed pin. */
export interface Witnessed {
  witnesses?: Witnesses;
}

export const wasWitnessedBy = (characterId: string, { witnesses }: Witnessed): boolean =>
  witnesses?.includes(characterId) ?? true;

export const sameWitnesses = (a: Witnessed, b: Witnessed): boolean =>
  a.witnesses?.join() === b.witnesses?.join();

/** Those who witnessed every one of these. */
export const commonWitnesses = (all: readonly Witnessed[]): Witnesses =>
  all
    .find((it) => it.witnesses)
    ?.witnesses?.filter((id) => all.every((it) => wasWitnessedBy(id, it)));
