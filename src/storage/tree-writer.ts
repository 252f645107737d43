import type { Chapter } from "../story/chapters/record.ts";
import { withTurnOnBranch } from "../story/initiative/record.ts";
import {
  beginsExchange,
  childMessage,
  type Message,
  type NewMessage,
  ROOT,
} from "../story/message.ts";
import { keepingWitnesses, witnessesAfter } from "../story/presence.ts";
import type { Scene } from "../story/scene.ts";
import type { WritableCollection } from "./records.ts";
import { Tree } from "./tree.ts";

/** One message in this many along a branch holds a snapshot of the state. */
export const SNAPSHOT_EVERY = 16;

/** How far back exchanges are counted in a scene of an earlier release. */
const COUNTED_BACK = 100;

/** A scene's tree inside a transaction. It reads its own writes, which are saved with the scene. */
export class TreeWriter extends Tree<WritableCollection<Message>> {
  put(message: Message): Promise<void> {
    return this.messages.set([this.sceneId, message.id], message);
  }

  /** Adds a message under `parentId`, and returns the scene with that message as its head. */
  async add(scene: Scene, parentId: number, content: NewMessage, at: number): Promise<Scene> {
    const { leaving, entering } = await this.between(scene.head, parentId);
    await this.#link(leaving);
    const parent = await this.#withExchangeCount(await this.get(parentId));
    const id = scene.lastMessage + 1;
    const witnesses = content.witnesses ?? witnessesAfter(parent, content, scene);
    const message = childMessage(parent, { ...content, witnesses }, id, at);
    const due = message.depth % SNAPSHOT_EVERY === 0;
    const snapshot = due ? await this.stateBefore(message) : undefined;
    await this.put({ ...message, snapshot });
    const children = [...parent.children.filter((child) => child !== id), id];
    await this.put({ ...parent, children, next: id });
    const moved = withTurnOnBranch(scene, leaving, entering);
    return keepingWitnesses(scene, { ...moved, head: id, lastMessage: id, out: message.out });
  }

  /** Makes the branch that ends at `head` the active one. */
  async moveHead(scene: Scene, head: number): Promise<Scene> {
    const { fork, leaving, entering } = await this.between(scene.head, head);
    await this.#link(leaving);
    await this.#link([await this.get(fork), ...entering]);
    const { out } = await this.get(head);
    const moved = withTurnOnBranch(scene, leaving, entering);
    return keepingWitnesses(scene, { ...moved, head, out, underway: null });
  }

  /** Saves a message whose state changes are new, and brings the snapshots that follow it up to date. */
  async amend(scene: Scene, message: Message): Promise<void> {
    const below = await this.childrenOf(scene, message);
    for (const child of below) below.push(...(await this.childrenOf(scene, child)));
    const withSnapshots = below.filter(({ snapshot }) => snapshot);

    // A long change is saved in parts. In this order, a crash between two leaves no stale snapshot.
    for (const it of withSnapshots) await this.put({ ...it, snapshot: undefined });
    await this.put(message);
    for (const it of withSnapshots) await this.put({ ...it, snapshot: await this.stateBefore(it) });
  }

  /** Ends a chapter with the message `id`, on every branch that has it. */
  async putChapter(scene: Scene, id: number, chapter: Chapter): Promise<void> {
    const below: Message[] = [{ ...(await this.get(id)), chapter }];
    for (const message of below) {
      await this.put({ ...message, chapterAt: id });
      const children = await this.childrenOf(scene, message);
      below.push(...children.filter(({ chapterAt = ROOT }) => chapterAt < id));
    }
  }

  /** Counts for a message of an earlier release. Far back, an exchange's id stands in for its place. */
  async #withExchangeCount(message: Message): Promise<Message> {
    if (message.exchangeCount !== undefined) return message;
    const branch = await this.branchBackTo(message.id, (_, count) => count === COUNTED_BACK);
    const ids = branch.flatMap((it) =>
      beginsExchange(it) && "exchange" in it ? (it.exchange ?? []) : [],
    );
    const earlier = branch[0]?.id === ROOT ? 0 : (ids[0] ?? 1) - 1;
    return { ...message, exchangeCount: earlier + ids.length };
  }

  /**
   * Points each message's `next` along the path. A branch that is being left needs this too: a crash
   * may have left a wrong `next` on it, which did no harm while `head` showed the way.
   */
  async #link(path: readonly Message[]): Promise<void> {
    for (const [index, message] of path.entries()) {
      const next = path[index + 1]?.id ?? null;
      if (message.next !== next) await this.put({ ...message, next });
    }
  }
}
