import { z } from "zod";
import type { OtherScene } from "./linked-story.ts";
import { passageDigest } from "./passages.ts";
import type { TypedPinHit } from "./pin-matches.ts";
import type { PlacedPassage, SearchHit, Visits } from "./search.ts";

/** Points to another scene, and to the end of the branch that was read there. It holds no title. */
const sceneReferenceSchema = z.object({ sceneId: z.string(), leaf: z.number() });

/** Points to a passage, and holds none of its words. See `passageDigest`. */
export const passageReferenceSchema = z.object({
  message: z.number(),
  digest: z.string(),
  /** Absent for the scene's own. */
  from: sceneReferenceSchema.optional(),
});

/** Points to the passages of `Visits`. */
export const visitsReferenceSchema = z.object({
  scenes: z.array(z.array(passageReferenceSchema)),
  ending: z.array(passageReferenceSchema),
});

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
  /** The id of the scene that it is from, if that is another. */
  sceneId: z.string().optional(),
  words: z.array(z.string()),
  noRoom: z.boolean().optional(),
});

/** What an exchange recalled, for the Inspector. */
export const recallRecordSchema = z.object({
  /** Those that rode in a Writer's prompt, best first. */
  passages: z.array(recalledSchema),
  pins: z.array(recalledPinSchema).optional(),
  /** The other scenes that each speaker was told they had been in. */
  visits: z.array(visitsReferenceSchema.extend({ speakerId: z.string() })).optional(),
  /** How many the search found, with those that had no room. */
  found: z.number(),
  /** The index was still being built, so the oldest part of the story was not searched. */
  partial: z.boolean(),
});

export type PassageReference = z.infer<typeof passageReferenceSchema>;
export type VisitsReference = z.infer<typeof visitsReferenceSchema>;
export type RecalledPassage = z.infer<typeof recalledSchema>;
export type RecalledPin = z.infer<typeof recalledPinSchema>;
export type RecallRecord = z.infer<typeof recallRecordSchema>;

const withoutTitle = ({ sceneId, leaf }: OtherScene) => ({ sceneId, leaf });

export const referenceTo = (passage: PlacedPassage): PassageReference => ({
  message: passage.message,
  digest: passageDigest(passage),
  ...(passage.from && { from: withoutTitle(passage.from) }),
});

export const referenceToVisits = ({ scenes, ending }: Visits): VisitsReference => ({
  scenes: scenes.map((passages) => passages.map(referenceTo)),
  ending: ending.map(referenceTo),
});

/** What rode in one prompt. */
interface Recalled {
  hits: readonly SearchHit[];
  visits?: (Visits & { speakerId: string }) | undefined;
}

/** The record with what rode in one more prompt. Speakers may know, or have room for, different passages. */
export function withRecalled(record: RecallRecord, { hits, visits }: Recalled): RecallRecord {
  const added = hits.map((hit) => ({
    ...referenceTo(hit),
    score: hit.score,
    words: hit.words,
    byMeaning: hit.byMeaning,
    pin: hit.pin,
  }));
  const keyOf = (it: PassageReference) => `${it.from?.sceneId} ${it.message} ${it.digest}`;
  const byKey = new Map([...record.passages, ...added].map((it) => [keyOf(it), it]));
  const passages = [...byKey.values()].sort((a, b) => b.score - a.score);
  if (!visits) return { ...record, passages };
  const { speakerId } = visits;
  const others = record.visits?.filter((it) => it.speakerId !== speakerId) ?? [];
  return { ...record, passages, visits: [...others, { ...referenceToVisits(visits), speakerId }] };
}

/** The record with the typed pins of one more prompt. A pin has had room if any speaker had it. */
export function withPins(
  record: RecallRecord | undefined,
  hits: readonly (TypedPinHit & { noRoom?: boolean })[],
): RecallRecord | undefined {
  if (hits.length === 0) return record;
  const keyOf = ({ sceneId, id }: RecalledPin) => `${sceneId} ${id}`;
  const byKey = new Map(record?.pins?.map((it) => [keyOf(it), it]));
  for (const { pin, from, words, noRoom } of hits) {
    const recalled = { id: pin.id, sceneId: from?.sceneId, words, noRoom };
    if (!noRoom || !byKey.has(keyOf(recalled))) byKey.set(keyOf(recalled), recalled);
  }
  return { passages: [], found: 0, partial: false, ...record, pins: [...byKey.values()] };
}
