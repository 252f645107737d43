import { LRUCache } from "lru-cache";
import { oneLine } from "../../lib/text.ts";
import type { Arrival } from "./arrivals.ts";

// A proxy bot posts a copy of someone's message under another name, and deletes the original.
// Those events come in any order, so the pairing is worked out afresh after each of them.

/** A proxy bot answers within a second or two. This leaves room for a bad day. */
const MEMORY_MS = 15_000;

/** A message that is still standing is only taken for an original this close to the copy. */
const GUESS_MS = 5000;

export interface Sender {
  senderId: string;
  originalId: string;
}

/** Finds out who sent a PluralKit post. Undefined whenever it cannot say. */
export type LookUp = (postId: string) => Promise<Sender | undefined>;

export interface Post extends Arrival {
  seenAt: number;
  /** It was written while the scene was playing. */
  inPlay: boolean;
  /** On a copy: what PluralKit said of it, and the likeliest original so far. */
  told?: Sender;
  original?: Post | undefined;
  /** How the story has it at present. */
  credit?: Credit | undefined;
}

/** Whose a post is, and for a copy, the message that it stands in for. */
export interface Credit {
  authorId: string;
  originalId?: string | undefined;
}

const newestFirst = (a: Post, b: Post) => Number(BigInt(b.postId) - BigInt(a.postId));

/** The last few seconds of one scene's channel. */
export class RecentPosts {
  readonly #posts = new Map<string, Post>();
  /** When each deletion came, which may be before its post did. */
  readonly #deletions = new Map<string, number>();

  get all(): Post[] {
    return [...this.#posts.values()];
  }

  get(postId: string): Post | undefined {
    return this.#posts.get(postId);
  }

  add(post: Post): void {
    this.#posts.set(post.postId, post);
  }

  markDeleted(postId: string, at: number): void {
    this.#deletions.set(postId, at);
  }

  isDeleted({ postId }: Post): boolean {
    return this.#deletions.has(postId);
  }

  isCopied(original: Post): boolean {
    return this.all.some((copy) => copy.original === original && !this.isDeleted(copy));
  }

  forgetBy(memberId: string): void {
    for (const { postId, authorId, credit, original } of this.all) {
      if ([authorId, credit?.authorId, original?.authorId].includes(memberId)) {
        this.#posts.delete(postId);
      }
    }
  }

  /** A copy is forgotten with its original, so that neither is left to pair with another. */
  forgetBefore(time: number): void {
    for (const post of this.all) {
      if ((post.original ?? post).seenAt < time) this.#posts.delete(post.postId);
    }
    for (const [postId, at] of this.#deletions) {
      if (at < time && !this.#posts.has(postId)) this.#deletions.delete(postId);
    }
  }

  /** The messages that a copy could be of, likeliest first: the deleted, then the nearest. */
  candidatesFor(copy: Post, wordsOf = (post: Post) => oneLine(post.text)): Post[] {
    const words = oneLine(copy.text);
    const fitting = this.all
      .filter((post) => !post.proxy && newestFirst(copy, post) < 0)
      .filter((post) => (words ? wordsOf(post).includes(words) : post.attachments.length > 0))
      .sort(newestFirst);
    const near = (post: Post) => Math.abs(copy.seenAt - post.seenAt) <= GUESS_MS;
    return [
      ...fitting.filter((post) => this.isDeleted(post)),
      ...fitting.filter((post) => !this.isDeleted(post) && near(post)),
    ];
  }

  /**
   * Gives each copy its original. A copy uses up the words that it repeats, so one message can
   * become several posts, while two messages with the same words get one each, in order.
   */
  pair(): void {
    const unused = new Map<Post, string>();
    const wordsOf = (post: Post) => unused.get(post) ?? oneLine(post.text);
    const claim = (copy: Post, original: Post | undefined) => {
      copy.original = original;
      if (original) unused.set(original, wordsOf(original).replace(oneLine(copy.text), "\n"));
    };
    const copies = this.all.filter((post) => post.proxy && !this.isDeleted(post)).sort(newestFirst);
    for (const copy of copies) if (copy.told) claim(copy, this.get(copy.told.originalId));
    for (const copy of copies) {
      if (!copy.told) claim(copy, this.candidatesFor(copy, wordsOf)[0] ?? copy.original);
    }
  }
}

export class Proxies {
  readonly lookUp: LookUp;
  readonly #byScene = new LRUCache<string, RecentPosts>({ max: 10_000 });

  constructor(lookUp: LookUp) {
    this.lookUp = lookUp;
  }

  /** Forgets a scene's recent posts: all, or one member's. */
  forget(sceneId: string, memberId?: string): void {
    if (memberId) this.#byScene.get(sceneId)?.forgetBy(memberId);
    else this.#byScene.delete(sceneId);
  }

  recentIn(sceneId: string, now: number): RecentPosts {
    const recent = this.#byScene.get(sceneId) ?? new RecentPosts();
    this.#byScene.set(sceneId, recent);
    recent.forgetBefore(now - MEMORY_MS);
    return recent;
  }
}
