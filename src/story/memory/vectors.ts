import { z } from "zod";
import { digest } from "../../lib/digest.ts";
import type { Message } from "../message.ts";
import { storyPassagesOf } from "./passages.ts";

/** The vectors of one message's passages. They count only for that model and those texts. */
export const storedVectorsSchema = z.object({
  /** The digest of the model's name. */
  model: z.string(),
  /** See `embeddedDigest`. */
  texts: z.string(),
  dimensions: z.int().positive(),
  /** One vector after another, a signed byte for each number, in base64. */
  bytes: z.string(),
});

export type StoredVectors = z.infer<typeof storedVectorsSchema>;

/**
 * What is embedded of a message, by passage number. A chapter is not: its messages are, and so each
 * vector is made from one message alone, and goes with it.
 */
export const embeddedTexts = (message: Message): string[] =>
  storyPassagesOf(message).flatMap(({ kind, speaker, text }) =>
    kind === "chapter" ? [] : `${speaker}: ${text}`,
  );

export const embeddedDigest = (message: Message): string => digest(embeddedTexts(message));

/** Only a vector's direction counts, so it is stretched until its largest number fills a byte. */
export function quantise(vector: readonly number[]): Int8Array {
  const largest = vector.reduce((most, it) => Math.max(most, Math.abs(it)), 0);
  return Int8Array.from(vector, (it) => Math.round((it / largest) * 127));
}

/** `vectors` has one for each of the message's `embeddedTexts`. */
export function storeVectors(
  message: Message,
  model: string,
  vectors: readonly number[][],
): StoredVectors {
  const bytes = Buffer.concat(vectors.map((it) => new Uint8Array(quantise(it).buffer)));
  return {
    model,
    texts: embeddedDigest(message),
    dimensions: vectors[0]?.length ?? 1,
    bytes: bytes.toString("base64"),
  };
}

/** The dot product of `query` with the vector that starts at `start` in `vectors`. */
export function dotProduct(query: Int8Array, vectors: Int8Array, start = 0): number {
  let sum = 0;
  for (let at = 0; at < query.length; at++) sum += (query[at] ?? 0) * (vectors[start + at] ?? 0);
  return sum;
}

export const lengthOf = (vector: Int8Array): number => Math.sqrt(dotProduct(vector, vector));

/** The signs of a vector's numbers, 32 to a word. Near vectors share most of them. */
export function signsOf(vector: Int8Array): number[] {
  const signs = Array.from({ length: Math.ceil(vector.length / 32) }, () => 0);
  for (let at = 0; at < vector.length; at++) {
    if ((vector[at] ?? 0) > 0) signs[at >> 5] = (signs[at >> 5] ?? 0) | (1 << at);
  }
  return signs;
}

/** How many of the query's signs differ from those that start at `start` in `signs`. */
export function differingSigns(query: Int32Array, signs: Int32Array, start: number): number {
  let count = 0;
  for (let at = 0; at < query.length; at++) {
    // Counts the set bits: in pairs, then in fours, then in bytes.
    let bits = (query[at] ?? 0) ^ (signs[start + at] ?? 0);
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    count += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}
