import { z } from "zod";
import { passageDigest } from "./passages.ts";
import type { TypedPinHit } from "./pin-matches.ts";
import type { SearchHit } from "./search.ts";

/** Points to a passage, and holds none of its words. See `passageDigest`. */
export const passageReferenceSchema = z.object({ message: z.number(), digest: z.string() });

const recalledSchema = passageReferenceSchema.extend({
  /** 1 for the best that the search found. */
  score: z.number(),
  /** The round's own words that the passage had. With none, it was found by meaning or its neighbours. */
  words: z.array(z.string()),
  byMeaning: z.boolean().optional(),
  /** The id of the pin that called it up. */
  pin: z.number().optional(),
});

/** A typed pin that a Writer's prompt called for, with the round's own words that it had. */
const recalledPinSchema = z.object({
  id: z.number(),
  words: z.array(z.string()),
  noRoom: z.boolean().optional(),
});

/** What an exchange recalled, for the Inspector. */
export const recallRecordSchema = z.object({
  /** Those that rode in a Writer's prompt, best first. */
  passages: z.array(recalledSchema),
  pins: z.array(recalledPinSchema).optional(),
  /** How many the search found, with those that had no room. */
  found: z.number(),
  /** The index was still being built, so the oldest part of the story was not searched. */
  partial: z.boolean(),
});

export type PassageReference = z.infer<typeof passageReferenceSchema>;
export type RecalledPassage = z.infer<typeof recalledSchema>;
export type RecalledPin = z.infer<typeof recalledPinSchema>;
export type RecallRecord = z.infer<typeof recallRecordSchema>;

export const referenceTo = (hit: SearchHit): PassageReference => ({
  message: hit.message,
  digest: passageDigest(hit),
});

/** The record with the hits that rode in one more prompt. Speakers may have room for different ones. */
export function withRecalled(record: RecallRecord, hits: readonly SearchHit[]): RecallRecord {
  const added = hits.map((hit) => ({
    ...referenceTo(hit),
    score: hit.score,
    words: hit.words,
    byMeaning: hit.byMeaning,
    pin: hit.pin,
  }));
  const byKey = new Map([...record.passages, ...added].map((it) => [it.message + it.digest, it]));
  return { ...record, passages: [...byKey.values()].sort((a, b) => b.score - a.score) };
}

/** The record with the typed pins of one more prompt. A pin has had room if any speaker had it. */
export function withPins(
  record: RecallRecord | undefined,
  hits: readonly (TypedPinHit & { noRoom?: boolean })[],
): RecallRecord | undefined {
  if (hits.length === 0) return record;
  const byId = new Map(record?.pins?.map((it) => [it.id, it]));
  for (const { pin, words, noRoom } of hits) {
    if (!noRoom || !byId.has(pin.id)) byId.set(pin.id, { id: pin.id, words, noRoom });
  }
  return { passages: [], found: 0, partial: false, ...record, pins: [...byId.values()] };
}
