import { NumberList } from "../../lib/number-list.ts";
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

/** Roughly what a message's entry and signs take, besides its vectors. */
const ENTRY_BYTES = 600;

/** Vectors can be compared only within one of these. `dimensions` is absent until the model has answered. */
export interface VectorSpace {
  model: string;
  dimensions?: number | undefined;
}

const isWithin = (own: VectorSpace, { model, dimensions = own.dimensions }: VectorSpace) =>
  own.model === model && own.dimensions === dimensions;

interface Entry extends Pick<StoredVectors, "texts"> {
  numbers: Int8Array;
  /** The length of each vector in `numbers`. */
  lengths: number[];
}

/** The numbers that are kept for each message, by their offsets. A `space` of 0 means that it has no vectors. */
const MESSAGE = { space: 0, signsFrom: 1, signsTo: 2, size: 3 };

/** The vectors of one scene's messages, on all branches. When it is full, the oldest give way. */
export class VectorIndex {
  /** How many numbers all its vectors have together. */
  numbers = 0;
  readonly #mostBytes: number;
  readonly #entries = new Map<number, Entry>();
  /** What a pass over all messages reads is kept in lists too, since their entries lie all over memory. */
  readonly #messages = new NumberList();
  readonly #signs = new NumberList();
  /** A space's number is its place here, from 1. */
  readonly #spaces: VectorSpace[] = [];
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
    const space = this.#numberOf({ model, dimensions }) || this.#spaces.push({ model, dimensions });
    const signs = each.flatMap(signsOf);
    const signsFrom = this.#signs.append(signs);
    this.#remove(message.id);
    this.#entries.set(message.id, { texts, numbers, lengths: each.map(lengthOf) });
    this.#messages.set(message.id * MESSAGE.size, [space, signsFrom, signsFrom + signs.length]);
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
    const own = this.#spaces[this.#of(id, MESSAGE.space) - 1];
    return id >= this.#oldest && !(own && isWithin(own, space));
  }

  /** What it returns gives a passage's cosine with the query, or NaN if the passage has no vector. */
  comparer(model: string, query: Int8Array): (id: number, passage: number) => number {
    const space = this.#numberOf({ model, dimensions: query.length });
    const queryLength = lengthOf(query);
    return (id, passage) => {
      const entry = this.#of(id, MESSAGE.space) === space ? this.#entries.get(id) : undefined;
      const length = entry?.lengths[passage];
      if (!length) return Number.NaN;
      return dotProduct(query, entry.numbers, passage * query.length) / (length * queryLength);
    };
  }

  /** Like `comparer`, for a rough distance that takes a tenth of the time: the signs that differ. */
  roughComparer(model: string, query: Int8Array): (id: number, passage: number) => number {
    const space = this.#numberOf({ model, dimensions: query.length });
    const signs = Int32Array.from(signsOf(query));
    return (id, passage) => {
      const start = this.#of(id, MESSAGE.signsFrom) + passage * signs.length;
      const has = this.#of(id, MESSAGE.space) === space && start < this.#of(id, MESSAGE.signsTo);
      return has ? differingSigns(signs, this.#signs.numbers, start) : query.length;
    };
  }

  #of(id: number, field: number): number {
    return this.#messages.at(id * MESSAGE.size + field);
  }

  /** 0 if no vector has been in that space. */
  #numberOf(space: VectorSpace): number {
    return this.#spaces.findIndex((it) => isWithin(it, space)) + 1;
  }

  #remove(id: number): void {
    this.numbers -= this.#entries.get(id)?.numbers.length ?? 0;
    if (this.#entries.delete(id)) this.#messages.set(id * MESSAGE.size, [0, 0, 0]);
  }
}
