import { LRUCache } from "lru-cache";
import { oneLine } from "../story/text.ts";
import type { Arrival } from "./arrivals.ts";

/** A proxy bot answers within a second or two. This leaves room for a bad day. */
const MEMORY_MS = 15_000;

/** Finds out who sent a PluralKit post. Undefined whenever it cannot say. */
export type LookUp = (
  postId: string,
) => Promise<{ senderId: string; originalId: string } | undefined>;

export interface Seen {
  arrival: Arrival;
  deleted: boolean;
  /** For an original: a copy of it has come. For a copy: its original has. */
  paired: boolean;
}

const holds = (original: Arrival, copy: Arrival) =>
  oneLine(original.text).includes(oneLine(copy.text)) &&
  (copy.text.trim() !== "" || original.attachments.length > 0);

/** The last few seconds of each channel, to pair a proxy bot's copies with what people typed. */
export class Proxies {
  readonly lookUp: LookUp;
  readonly #byChannel = new LRUCache<string, Seen[]>({ max: 10_000 });

  constructor(lookUp: LookUp) {
    this.lookUp = lookUp;
  }

  /** True for an event that has come before. */
  knows(arrival: Arrival): boolean {
    return this.#around(arrival).some((it) => it.arrival.postId === arrival.postId);
  }

  remember(arrival: Arrival): Seen {
    const others = this.#around(arrival).filter((it) => it.arrival.postId !== arrival.postId);
    const seen = { arrival, deleted: false, paired: false };
    this.#byChannel.set(arrival.channelId, [...others, seen]);
    return seen;
  }

  /** Notes a deletion. True if a copy may be on its way. */
  deleted(channelId: string, postId: string): boolean {
    const seen = this.#byChannel.get(channelId)?.find(({ arrival }) => arrival.postId === postId);
    if (seen) seen.deleted = true;
    return seen !== undefined && !seen.paired && !seen.arrival.proxy;
  }

  /** The messages that a copy could be of, likeliest first. Those with no copy yet rule out the rest. */
  originalsOf(copy: Arrival): Seen[] {
    const all = this.#around(copy).filter(({ arrival }) => !arrival.proxy && holds(arrival, copy));
    const free = all.filter(({ paired }) => !paired);
    const deleted = free.filter((it) => it.deleted);
    return (deleted.length > 0 ? deleted : free.length > 0 ? free : all).toReversed();
  }

  /** Copies that came ahead of this, their original. */
  copiesOf(original: Arrival): Seen[] {
    return this.#around(original).filter(
      ({ arrival, paired }) =>
        arrival.proxy &&
        !paired &&
        BigInt(arrival.postId) > BigInt(original.postId) &&
        holds(original, arrival),
    );
  }

  #around({ channelId, at }: Arrival): Seen[] {
    return (this.#byChannel.get(channelId) ?? []).filter(
      ({ arrival }) => at - arrival.at < MEMORY_MS,
    );
  }
}
