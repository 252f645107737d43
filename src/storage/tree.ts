import { type Message, type NewMessage, ROOT } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import type { Collection } from "./records.ts";

/** Ancestors mostly have the ids just below, so a walk reads that many in one trip. */
const READ_AHEAD = 100;

/** One scene's messages. Change them only inside `Store.changeScene`. */
export class Tree {
  readonly #messages: Collection<Message>;
  readonly #sceneId: string;

  constructor(messages: Collection<Message>, sceneId: string) {
    this.#messages = messages;
    this.#sceneId = sceneId;
  }

  get(id: number): Promise<Message> {
    return this.#messages.require([this.#sceneId, id]);
  }

  put(message: Message): Promise<void> {
    return this.#messages.set([this.#sceneId, message.id], message);
  }

  plant(at: number): Promise<void> {
    return this.put({ kind: "root", id: ROOT, parent: null, children: [], horizon: ROOT, at });
  }

  /** Stores a message under `parentId`. It is part of the story once the returned scene is saved. */
  async add(scene: Scene, parentId: number, content: NewMessage, at: number): Promise<Scene> {
    const parent = await this.get(parentId);
    const id = scene.lastMessage + 1;
    await this.put({ ...content, id, parent: parentId, children: [], horizon: parent.horizon, at });
    await this.put({ ...parent, children: [...parent.children.filter((c) => c !== id), id] });
    return { ...scene, head: id, lastMessage: id };
  }

  /** Yields a message and then its ancestors, reading only as far as the caller goes. */
  async *ancestry(from: number): AsyncGenerator<Message> {
    for (let id: number | null = from; id !== null; ) {
      if (!this.#messages.isLoaded([this.#sceneId, id])) await this.#readAhead(id);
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

  #readAhead(id: number): Promise<void> {
    const length = Math.min(READ_AHEAD, id + 1);
    return this.#messages.preload(Array.from({ length }, (_, back) => [this.#sceneId, id - back]));
  }
}
