import type { Message } from "../message.ts";
import {
  differingSigns,
  dotProduct,
  embeddedDigest,
  lengthOf,
  type StoredVectors,
  signsOf,
} from "./vectors.ts";

/** What one scene's vectors may take: at least 25,000 passages of 384 numbers, or 11,000 of 1,536. */
const SCENE_BYTES = 24 * 2 ** 20;

/** Roughly what an entry's objects take, besides its vectors. */
const ENTRY_BYTES = 600;

/** Vectors can be compared only within one of these. `dimensions` is absent until the model has answered. */
export interface VectorSpace {
  model: string;
  dimensions?: number | undefined;
}

interface Entry extends Omit<StoredVectors, "bytes"> {
  numbers: Int8Array;
  /** The length of each vector in `numbers`. */
  lengths: number[];
  /** The `signsOf` each, one after another. */
  signs: Int32Array;
}

/** The vectors of one scene's messages, on all branches. When it is full, the oldest give way. */
export class VectorIndex {
  /** How many numbers all its vectors have together. */
  numbers = 0;
  readonly #mostBytes: number;
  readonly #entries = new Map<number, Entry>();
  /** There is no room for messages with lower ids. */
  #oldest = 0;

  constructor(mostBytes = SCENE_BYTES) {
    this.#mostBytes = mostBytes;
  }

  get bytes(): number {
    return this.numbers + this.#entries.size * ENTRY_BYTES;
  }

  /** Takes a message's stored vectors, if they were made from its present text. */
  put(message: Message, stored: StoredVectors): void {
    if (message.id < this.#oldest || stored.texts !== embeddedDigest(message)) return;
    const { model, texts, dimensions } = stored;
    const numbers = new Int8Array(Buffer.from(stored.bytes, "base64"));
    const each = Array.from({ length: numbers.length / dimensions }, (_, passage) =>
      numbers.subarray(passage * dimensions, (passage + 1) * dimensions),
    );
    const [lengths, signs] = [each.map(lengthOf), Int32Array.from(each.flatMap(signsOf))];
    const entry = { model, texts, dimensions, numbers, lengths, signs };
    this.#remove(message.id);
    this.#entries.set(message.id, entry);
    this.numbers += numbers.length;
    if (this.bytes > this.#mostBytes) this.dropOldest(this.#mostBytes);
  }

  /** It goes a twentieth below `bytes` at once, so that the ids are seldom sorted. */
  dropOldest(bytes = this.bytes): void {
    for (const id of Int32Array.from(this.#entries.keys()).sort()) {
      if (this.bytes <= bytes * 0.95) return;
      this.#remove(id);
      this.#oldest = id + 1;
    }
  }

  /** Drops a message's vectors if its text has changed. */
  renew(message: Message): void {
    const entry = this.#entries.get(message.id);
    if (entry && entry.texts !== embeddedDigest(message)) this.#remove(message.id);
  }

  /** Whether a message has no vectors in that space, though there would be room for them. */
  lacks(id: number, space: VectorSpace): boolean {
    return id >= this.#oldest && !this.#entryIn(space, id);
  }

  /** What it returns gives a passage's cosine with the query, or NaN if the passage has no vector. */
  comparer(model: string, query: Int8Array): (id: number, passage: number) => number {
    const [space, queryLength] = [{ model, dimensions: query.length }, lengthOf(query)];
    return (id, passage) => {
      const entry = this.#entryIn(space, id);
      const length = entry?.lengths[passage];
      if (!length) return Number.NaN;
      return dotProduct(query, entry.numbers, passage * query.length) / (length * queryLength);
    };
  }

  /** Like `comparer`, for a rough distance that takes a tenth of the time: the signs that differ. */
  roughComparer(model: string, query: Int8Array): (id: number, passage: number) => number {
    const [space, signs] = [{ model, dimensions: query.length }, Int32Array.from(signsOf(query))];
    return (id, passage) => {
      const entry = this.#entryIn(space, id);
      if (!entry?.lengths[passage]) return query.length;
      return differingSigns(signs, entry.signs, passage * signs.length);
    };
  }

  #entryIn({ model, dimensions }: VectorSpace, id: number): Entry | undefined {
    const entry = this.#entries.get(id);
    const fits = entry?.model === model && entry.dimensions === (dimensions ?? entry.dimensions);
    return fits ? entry : undefined;
  }

  #remove(id: number): void {
    this.numbers -= this.#entries.get(id)?.numbers.length ?? 0;
    this.#entries.delete(id);
  }
}
