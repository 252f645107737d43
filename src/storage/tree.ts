import { isReply, type Message, type Reply, ROOT } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import { isLaterSpeaker, stateAfter } from "../story/state/branch.ts";
import type { State } from "../story/state/state.ts";
import type { Readable } from "./records.ts";

/** A message's ancestors mostly have the ids just below its own, so this many are read at once. */
const READ_AHEAD = 100;

/** Reads one scene's messages. To change them, see `TreeWriter`. */
export class Tree {
  readonly #messages: Readable<Message>;
  readonly #sceneId: string;

  constructor(messages: Readable<Message>, sceneId: string) {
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

  /** Yields every message on every branch, newest first. */
  async *everything({ lastMessage }: Scene): AsyncGenerator<Message> {
    for (let id = lastMessage; id >= ROOT; id--) {
      await this.#readAhead(id);
      const message = await this.find(id);
      if (message) yield message;
    }
  }

  /** Leaves out children that a crash left uncommitted, whose ids may since have been used again. */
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

  /** The state after `leaf`. With `exchangeGoesOn`, it is the state that the next speaker sees. */
  async stateAt(leaf: number, exchangeGoesOn = false): Promise<State> {
    const branch = await this.tail(leaf, ({ snapshot }) => snapshot !== undefined);
    return stateAfter(branch, exchangeGoesOn);
  }

  /** Yields a message and then its ancestors, reading only as far as the caller goes. */
  async *ancestry(from: number): AsyncGenerator<Message> {
    for (let id: number | null = from; id !== null; ) {
      await this.#readAhead(id);
      const message: Message = await this.get(id);
      yield message;
      id = message.parent;
    }
  }

  /** The end of a branch, oldest first: back to and with the message for which `enough` holds. */
  async tail(from: number, enough: (message: Message) => boolean): Promise<Message[]> {
    const messages: Message[] = [];
    for await (const message of this.ancestry(from)) {
      messages.push(message);
      if (enough(message)) break;
    }
    return messages.reverse();
  }

  /** The replies of one exchange, up to and with this message. None if it is no reply. */
  async repliesUpTo(id: number): Promise<Reply[]> {
    return (await this.tail(id, (it) => !isLaterSpeaker(it))).filter(isReply);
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

  async #readAhead(id: number): Promise<void> {
    if (this.#messages.isLoaded([this.#sceneId, id])) return;
    const length = Math.min(READ_AHEAD, id + 1);
    await this.#messages.preload(Array.from({ length }, (_, back) => [this.#sceneId, id - back]));
  }
}
