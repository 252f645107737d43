import { isDeepStrictEqual } from "node:util";
import { pacer } from "../../lib/slices.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import type { Exchange } from "../../story/exchange.ts";
import {
  exchangeWithoutWords,
  messageWithoutWords,
  type Revision,
  withoutSummariesOf,
} from "../../story/gone/remove.ts";
import { type GoneWords, isQuotedBy } from "../../story/gone/words.ts";
import { isRound, type Message, ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { TRACE_RETENTION } from "../../story/trace.ts";
import { type Aside, mayHaveRead, whispersWithoutWords } from "../../story/whispers.ts";
import { traceWithoutWords } from "../inspector/traces.ts";
import { sweepPins } from "./pins.ts";

/** How many records are read in one query, and changed in one turn of the scene's queue. */
const PAGE = 100;

/** A running exchange's record. It is in memory, so changing the stored one would not last. */
export interface OpenRecord {
  readonly exchange: Exchange;
  /** Takes the words out, also of what the calls that have begun will add. */
  remove(gone: readonly GoneWords[]): Promise<unknown>;
}

const pageFrom = (first: number, last: number) =>
  Array.from({ length: Math.min(PAGE, last - first + 1) }, (_, index) => first + index);

const ownExchange = (it?: Message) => (it && "exchange" in it && it.exchange) || 0;

/**
 * One pass over what a scene has stored since some words were written, however many they are. Each
 * step can be done twice, and passes over a record that cannot be read.
 */
export class WordSweep {
  readonly #store: Store;
  readonly #scene: Scene;
  readonly #gone: readonly GoneWords[];
  readonly #closing: AbortSignal;
  readonly #pace = pacer();
  /** By message: the gone words that stood in it, or before it on its branch. */
  readonly #earlier = new Map<number, readonly Revision[]>();
  /** By exchange: the gone words that stood in its own replies. */
  readonly #inReplies = new Map<number, readonly GoneWords[]>();
  /** Exchanges count up, so none before this one can have seen the words. */
  #firstExchange = 1;
  #asides: readonly Aside[] = [];

  constructor(store: Store, scene: Scene, gone: readonly GoneWords[], closing: AbortSignal) {
    this.#store = store;
    this.#scene = scene;
    this.#gone = gone;
    this.#closing = closing;
  }

  /** Renews quotes, and removes chapters, arcs and feedback. Run it first: it finds what follows what. */
  async messages(): Promise<void> {
    const { id: sceneId, lastMessage } = this.#scene;
    const store = this.#store;
    const first = Math.min(...this.#gone.map(({ message }) => message));
    if (first <= lastMessage) this.#firstExchange = await this.#exchangeBefore(first);
    for (let from = first; from <= lastMessage; from += PAGE) {
      const ids = pageFrom(from, lastMessage);
      await this.#nextPage();
      await store.messages.preload(ids.map((id) => [sceneId, id]));
      await store.changeScene(sceneId, async (scene, { tree }) => {
        for (const id of ids) {
          const message = await tree.find(id).catch(unlessUnreadable);
          if (!message) continue;
          this.#noteEarlier(message);
          const summed = withoutSummariesOf(message, this.#earlier.get(id) ?? []);
          const left = messageWithoutWords(summed, this.#gone, this.#goneUpTo(id));
          if (left !== message) await tree.put(left);
        }
        return scene;
      });
    }
  }

  /** Removes the private answers to whispers that may repeat the words. Run it before the exchanges. */
  async asides(): Promise<void> {
    await this.#store.changeScene(this.#scene.id, async (scene, { whispers }) => {
      const all = (await whispers.get(scene.id).catch(unlessUnreadable)) ?? [];
      this.#asides = all.flatMap(({ aside }) => aside ?? []);
      const left = whispersWithoutWords(all, this.#gone);
      if (!isDeepStrictEqual(left, all)) await whispers.set(scene.id, left);
      return scene;
    });
  }

  async pins(): Promise<void> {
    await this.#store.changeScene(this.#scene.id, async (scene, tx) => {
      await sweepPins(tx, scene.id, this.#gone);
      return scene;
    });
  }

  /** The exchanges that keep their prompts, and that a new take is likely to build on. */
  latestExchanges(openRecord: () => OpenRecord | undefined): Promise<void> {
    return this.#exchanges(this.#oldestTrace, this.#scene.lastExchange, openRecord);
  }

  olderExchanges(): Promise<void> {
    return this.#exchanges(1, this.#oldestTrace - 1, () => undefined);
  }

  /** One more than are kept, since the oldest is deleted only when the running exchange ends. */
  get #oldestTrace(): number {
    return this.#scene.lastExchange - TRACE_RETENTION;
  }

  async #nextPage(): Promise<void> {
    await this.#pace();
    this.#closing.throwIfAborted();
  }

  /** The last exchange that wrote on a message's branch, up to and with that message. */
  async #exchangeBefore(id: number): Promise<number> {
    const tree = this.#store.tree(this.#scene.id);
    const branch = await tree.branchBackTo(id, (it) => ownExchange(it) > 0).catch(unlessUnreadable);
    return Math.max(1, ownExchange(branch?.[0]));
  }

  #goneUpTo(id: number): GoneWords[] {
    return this.#earlier.get(id)?.map(({ words }) => words) ?? [];
  }

  #noteEarlier(message: Message): void {
    const above = this.#earlier.get(message.parent ?? ROOT) ?? [];
    const quoted = isRound(message) ? message.lines.filter(({ quote }) => quote) : [];
    const own = this.#gone.filter(
      (it) => it.message === message.id || quoted.some((line) => isQuotedBy(line, it)),
    );
    const revisions = own.map((words) => ({ message: message.id, words }));
    const earlier = own.length > 0 ? [...above, ...revisions] : above;
    if (earlier.length === 0) return;
    this.#earlier.set(message.id, earlier);
    const exchange = ownExchange(message);
    if (own.length > 0)
      this.#inReplies.set(exchange, [...(this.#inReplies.get(exchange) ?? []), ...own]);
  }

  /** The gone words that an exchange read or wrote. */
  #seenBy({ id, from, occasion }: Exchange): readonly GoneWords[] {
    const read = this.#goneUpTo(from);
    const replaced = occasion.kind === "retake" ? this.#goneUpTo(occasion.of) : [];
    // An aside's answer is in its character's later prompts, on every branch.
    const asides = this.#asides.filter(({ lastExchange }) => lastExchange <= id);
    const inAsides = this.#gone.filter((words) => asides.some((it) => mayHaveRead(it, words)));
    return [...read, ...replaced, ...inAsides, ...(this.#inReplies.get(id) ?? [])];
  }

  async #exchanges(oldest: number, last: number, openRecord: () => OpenRecord | undefined) {
    const { id: sceneId } = this.#scene;
    const store = this.#store;
    for (let from = Math.max(oldest, this.#firstExchange); from <= last; from += PAGE) {
      const ids = pageFrom(from, last);
      await this.#nextPage();
      await store.exchanges.preload(ids.map((id) => [sceneId, id]));
      await store.changeScene(sceneId, async (scene, tx) => {
        const open = openRecord();
        const sweep = (id: number) =>
          open?.exchange.id === id
            ? open.remove(this.#seenBy(open.exchange))
            : this.#exchange(tx, id).catch(unlessUnreadable);
        // Side by side, so that their prompts are saved in one statement.
        await Promise.all(ids.map(sweep));
        return scene;
      });
    }
  }

  async #exchange({ exchanges, store }: Transaction, id: number): Promise<void> {
    const key = [this.#scene.id, id];
    const exchange = await exchanges.get(key);
    const gone = exchange ? this.#seenBy(exchange) : [];
    if (!exchange || gone.length === 0) return;
    const left = exchangeWithoutWords(exchange, gone);
    if (left !== exchange) await exchanges.set(key, left);

    const trace = id >= this.#oldestTrace ? await store.traces.get(key) : undefined;
    const prompts = trace && traceWithoutWords(trace, gone);
    if (prompts && prompts !== trace) await store.traces.set(key, prompts);
  }
}
