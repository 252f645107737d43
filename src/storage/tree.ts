import {
  isReply,
  type Message,
  type NewMessage,
  placeUnder,
  type Reply,
  ROOT,
  rootMessage,
} from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import { isLaterSpeaker, stateAfter } from "../story/state/branch.ts";
import type { State } from "../story/state/state.ts";
import type { Batch, Collection } from "./records.ts";

/** Ancestors mostly have the ids just below, so a walk reads that many in one trip. */
const READ_AHEAD = 100;

/** One message in this many along a branch holds a snapshot of the state. */
export const SNAPSHOT_EVERY = 16;

/** One scene's messages. Change them only inside `Store.changeScene`. */
export class Tree {
  readonly #messages: Collection<Message>;
  readonly #sceneId: string;

  readonly #batch: () => Batch | undefined;

  constructor(messages: Collection<Message>, sceneId: string, batch: () => Batch | undefined) {
    this.#batch = batch;
    this.#messages = messages;
    this.#sceneId = sceneId;
  }

  get(id: number): Promise<Message> {
    return this.#messages.require([this.#sceneId, id]);
  }

  /** A checkpoint keeps its messages' ids, so not every id is in use. */
  find(id: number): Promise<Message | undefined> {
    return this.#messages.get([this.#sceneId, id]);
  }

  put(message: Message): Promise<void> {
    return this.#messages.set([this.#sceneId, message.id], message, this.#batch());
  }

  /** Only for a tree that no saved scene points to. */
  discard(id: number): Promise<void> {
    return this.#messages.delete([this.#sceneId, id]);
  }

  /** Yields every message on every branch, newest first. */
  async *everything({ lastMessage }: Scene): AsyncGenerator<Message> {
    for (let id = lastMessage; id >= ROOT; id--) {
      if (!this.#messages.isLoaded([this.#sceneId, id])) await this.#readAhead(id);
      const message = await this.find(id);
      if (message) yield message;
    }
  }

  plant(at: number, changes: Message["changes"] = []): Promise<void> {
    return this.put({ ...rootMessage(at), changes });
  }

  /** Stores a message under `parentId`. It is part of the story once the returned scene is saved. */
  async add(scene: Scene, parentId: number, content: NewMessage, at: number): Promise<Scene> {
    await this.#link((await this.between(scene.head, parentId)).leaving);
    const parent = await this.get(parentId);
    const id = scene.lastMessage + 1;
    const message = placeUnder(parent, content, id, at);
    const due = message.depth % SNAPSHOT_EVERY === 0;
    const snapshot = due ? await this.stateAt(parentId, isLaterSpeaker(message)) : undefined;
    await this.put({ ...message, snapshot });
    const children = [...parent.children.filter((child) => child !== id), id];
    await this.put({ ...parent, children, next: id });
    return { ...scene, head: id, lastMessage: id };
  }

  /** Without any that a crash left uncommitted, whose id may since have gone to another message. */
  async childrenOf(scene: Scene, parent: Message): Promise<Message[]> {
    const ids = parent.children.filter((id) => id <= scene.lastMessage);
    const children = await Promise.all(ids.map((id) => this.get(id)));
    return children.filter((child) => child.parent === parent.id);
  }

  /** A reply and the other versions of it, oldest first. */
  async takesOf(scene: Scene, reply: Reply): Promise<Reply[]> {
    return (await this.childrenOf(scene, await this.get(reply.parent ?? ROOT)))
      .filter(isReply)
      .filter(({ struck }) => !struck);
  }

  /** Yields a message, and then whatever the story last went on with, to its end. */
  async *onward(scene: Scene, from: number): AsyncGenerator<Message> {
    let message: Message | undefined = await this.get(from);
    while (message) {
      yield message;
      const next: number | null = message.next;
      message = (await this.childrenOf(scene, message)).find(({ id }) => id === next);
    }
  }

  /** Makes the branch that ends at `head` the active one. */
  async moveHead(scene: Scene, head: number): Promise<Scene> {
    const { fork, leaving, entering } = await this.between(scene.head, head);
    await this.#link(leaving);
    await this.#link([await this.get(fork), ...entering]);
    return { ...scene, head, underway: null };
  }

  /**
   * Has each message go on with the next. On the active branch, a change that was never committed
   * may have left `next` astray, so that is put right as the branch is left and `next` starts to count.
   */
  async #link(path: readonly Message[]): Promise<void> {
    for (const [index, message] of path.entries()) {
      const next = path[index + 1]?.id ?? null;
      if (message.next !== next) await this.put({ ...message, next });
    }
  }

  /**
   * Saves a message whose changes or summary are new. What follows it on any branch has snapshots
   * that no longer hold, and may have a new summary to start from.
   */
  async amend(scene: Scene, message: Message): Promise<void> {
    const summaryAt = message.summary === undefined ? undefined : message.id;
    const latest = (own: number | undefined) => (summaryAt ? Math.max(own ?? 0, summaryAt) : own);
    const below = await this.childrenOf(scene, message);
    for (const child of below) below.push(...(await this.childrenOf(scene, child)));

    // In this order, a crash leaves nothing stale and nothing that points to a missing summary.
    for (const it of below) if (it.snapshot) await this.put({ ...it, snapshot: undefined });
    await this.put({ ...message, summaryAt: latest(message.summaryAt) });
    for (const it of below) {
      const fresh = it.snapshot && (await this.stateAt(it.parent ?? ROOT, isLaterSpeaker(it)));
      if (fresh || latest(it.summaryAt) !== it.summaryAt) {
        await this.put({ ...it, snapshot: fresh, summaryAt: latest(it.summaryAt) });
      }
    }
  }

  /** The state once `leaf` has happened, as the rest of its exchange sees it if that goes on. */
  async stateAt(leaf: number, exchangeGoesOn = false): Promise<State> {
    const branch = await this.tail(leaf, ({ snapshot }) => snapshot !== undefined);
    return stateAfter(branch, exchangeGoesOn);
  }

  /** Yields a message and then its ancestors, reading only as far as the caller goes. */
  async *ancestry(from: number): AsyncGenerator<Message> {
    for (let id: number | null = from; id !== null; ) {
      const message: Message = this.#peek(id) ?? (await this.#load(id));
      yield message;
      id = message.parent;
    }
  }

  /** The end of a branch, oldest first: back to and with the message for which `enough` holds. */
  async tail(from: number, enough: (message: Message) => boolean): Promise<Message[]> {
    const messages: Message[] = [];
    // Not through `ancestry`: a promise for each message would cost more than the walk.
    for (let id: number | null = from; id !== null; ) {
      const message: Message = this.#peek(id) ?? (await this.#load(id));
      messages.push(message);
      id = enough(message) ? null : message.parent;
    }
    return messages.reverse();
  }

  async lastReply(from: number): Promise<Reply | undefined> {
    return (await this.tail(from, isReply)).find(isReply);
  }

  /** Where two branches part, and what each holds from there on, oldest first. */
  async between(
    from: number,
    to: number,
  ): Promise<{ fork: number; leaving: Message[]; entering: Message[] }> {
    const leaving: Message[] = [];
    const entering: Message[] = [];
    while (from !== to) {
      const later = await this.get(Math.max(from, to));
      if (later.id === from) {
        leaving.push(later);
        from = later.parent ?? ROOT;
      } else {
        entering.push(later);
        to = later.parent ?? ROOT;
      }
    }
    return { fork: from, leaving: leaving.reverse(), entering: entering.reverse() };
  }

  #peek(id: number): Message | undefined {
    return this.#messages.peek([this.#sceneId, id]);
  }

  async #load(id: number): Promise<Message> {
    await this.#readAhead(id);
    return this.get(id);
  }

  #readAhead(id: number): Promise<void> {
    const length = Math.min(READ_AHEAD, id + 1);
    return this.#messages.preload(Array.from({ length }, (_, back) => [this.#sceneId, id - back]));
  }
}
