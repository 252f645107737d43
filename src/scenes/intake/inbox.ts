import { KeyedQueue } from "../../lib/queue.ts";
import { isStorageFault, STORAGE_RETRY_MS } from "../../storage/faults.ts";
import { UnreadableRecord } from "../../storage/records.ts";
import { mayPlay } from "../../story/roster.ts";
import { isAfter } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { endScene, sceneIn } from "../lifecycle.ts";
import type { Playhouse } from "../playhouse.ts";
import { belated, CATCH_UP_LIMIT, type Happening, missedIn, moveMark } from "./catch-up.ts";

/** How one channel stands. */
interface Tray {
  /** Known once a scene has been seen there. */
  serverId?: string | undefined;
  /** Something may be missing from the story, so rounds stay open and the mark stays put. */
  behind: boolean;
  /** What is missing has to be read from the channel's history. */
  unread: boolean;
  /** What is known to be missing, in order. */
  held: Happening[];
  /** The scene as it was before each command that could not wait for the catch-up. */
  before: { commandId: string; scene: Scene | undefined }[];
  /** By member: the command with which they erased all that they had written. */
  erased?: Record<string, string> | undefined;
  /** How many happenings are being taken in, and the newest message that has been. */
  inHand: number;
  newest?: string;
  catchingUp?: Promise<void> | undefined;
  cancelRetry?: (() => void) | undefined;
}

/** The way in for all that players write. It keeps each channel's story free of gaps. */
export class Inbox {
  readonly #house: () => Playhouse;
  readonly #trays = new Map<string, Tray>();
  readonly #marking = new KeyedQueue();
  /** Channels that nobody is waiting on are read one at a time. */
  #backlog: Promise<void> = Promise.resolve();

  constructor(house: () => Playhouse, closing: AbortSignal) {
    this.#house = house;
    closing.addEventListener("abort", () => {
      for (const tray of this.#trays.values()) tray.cancelRetry?.();
    });
  }

  isBehind(channelId: string): boolean {
    return this.#trays.get(channelId)?.behind ?? true;
  }

  /** Takes a live event in now or, in a channel that is behind, after what came before it. */
  async take(channelId: string, happening: Happening): Promise<void> {
    const tray = this.#trayOf(channelId);
    if (tray.behind) {
      if (tray.held.length < CATCH_UP_LIMIT) tray.held.push(happening);
      else tray.unread = true;
      if (!tray.cancelRetry) await this.#catchUp(channelId);
      return;
    }
    try {
      await this.#takeIn(tray, happening);
      if (!tray.behind) await this.#mark(channelId, tray);
    } catch (error) {
      if (isStorageFault(error)) {
        tray.held.push(belated(happening));
        this.#retryLater(channelId, tray);
      }
      throw error;
    }
  }

  /** A scene has come into play, and nothing up to the command that opened it is its story. */
  async opened(scene: Scene, commandId: string): Promise<void> {
    const { channelId, serverId } = scene;
    this.#trayOf(channelId).serverId = serverId;
    await this.#marking.run(channelId, () => moveMark(this.#house().store, scene, commandId));
    await this.#catchUp(channelId);
  }

  /** A command may change who can play, so what was written before it goes first. */
  async precede(channelId: string, commandId: string): Promise<void> {
    await this.#catchUp(channelId);
    const tray = this.#trayOf(channelId);
    if (!tray.behind) return;
    tray.before.push({ commandId, scene: await sceneIn(this.#house().store, channelId) });
  }

  /** Keeps out what a member wrote before they asked to be erased, if it is not in the story yet. */
  async disown(channelId: string, memberId: string, commandId: string): Promise<void> {
    const tray = this.#trayOf(channelId);
    if (tray.behind) tray.erased = { ...tray.erased, [memberId]: commandId };
    await this.#catchUp(channelId);
  }

  /** Events of this server may have been lost. */
  lostTouch(serverId: string): void {
    for (const tray of this.#trays.values()) {
      if (tray.serverId === serverId) Object.assign(tray, { behind: true, unread: true });
    }
  }

  /** Has a channel's history read again, which also shows whether it is still there. */
  doubt(channelId: string): void {
    Object.assign(this.#trayOf(channelId), { behind: true, unread: true });
    this.catchUpSoon(channelId);
  }

  /** Catches a channel up in its turn, or sooner if someone acts in it. */
  catchUpSoon(channelId: string): void {
    const { tasks, stage, closing } = this.#house();
    const earlier = this.#backlog;
    this.#backlog = tasks.run("catch up", async () => {
      await earlier;
      if (!closing.aborted) await stage.lull();
      await this.#catchUp(channelId);
    });
  }

  #trayOf(channelId: string): Tray {
    const unknown = { behind: true, unread: true, held: [], before: [], inHand: 0 };
    const tray = this.#trays.get(channelId) ?? unknown;
    this.#trays.set(channelId, tray);
    return tray;
  }

  /** Never rejects. */
  async #catchUp(channelId: string): Promise<void> {
    const { tasks, closing } = this.#house();
    const tray = this.#trayOf(channelId);
    tray.cancelRetry?.();
    tray.cancelRetry = undefined;
    if (!tray.behind || closing.aborted) return;
    tray.catchingUp ??= tasks.run("catch up with a channel", async () => {
      try {
        await this.#drain(channelId, tray);
      } catch (error) {
        tray.catchingUp = undefined;
        // Waiting will not mend a record.
        if (!(error instanceof UnreadableRecord)) this.#retryLater(channelId, tray);
        throw error;
      }
      await this.#review(channelId);
    });
    await tray.catchingUp;
  }

  async #drain(channelId: string, tray: Tray): Promise<void> {
    const { closing, log } = this.#house();
    do {
      if (tray.unread) await this.#read(channelId, tray);
      for (let next = tray.held[0]; next && !closing.aborted; next = tray.held[0]) {
        try {
          if (wasAllowed(tray, next)) await this.#takeIn(tray, next);
        } catch (err) {
          tray.held[0] = belated(next);
          if (isStorageFault(err)) throw err;
          // One message that can never be taken in must not hold up the rest.
          log.error({ err }, "Could not take in a message");
        }
        tray.held.shift();
      }
      if (closing.aborted) return;
      if (!tray.unread) await this.#mark(channelId, tray);
    } while (tray.unread || tray.held.length > 0);
    Object.assign(tray, { behind: false, before: [], erased: undefined, catchingUp: undefined });
  }

  async #read(channelId: string, tray: Tray): Promise<void> {
    const house = this.#house();
    tray.unread = false;
    try {
      const scene = await sceneIn(house.store, channelId);
      if (!scene) return;
      tray.serverId = scene.serverId;
      const missed = await missedIn(house, scene);
      if (missed === "deleted") return await endScene(house, scene.id);
      const live = new Set(tray.held.flatMap(({ arrival }) => arrival?.postId ?? []));
      const news = missed.happenings.filter(({ arrival }) => !live.has(arrival?.postId ?? ""));
      tray.held.unshift(...news);
      noteNewest(tray, missed.upTo);
    } catch (error) {
      tray.unread = true;
      throw error;
    }
  }

  async #takeIn(tray: Tray, { arrival, takeIn }: Happening): Promise<void> {
    tray.inHand++;
    try {
      await takeIn(this.#house());
    } finally {
      tray.inHand--;
    }
    noteNewest(tray, arrival?.postId);
  }

  /** Left to whichever finishes last, since an older message in hand may yet fail. */
  async #mark(channelId: string, { newest, inHand }: Tray): Promise<void> {
    if (!newest || inHand > 0) return;
    const { store } = this.#house();
    await this.#marking.run(channelId, async () => {
      const scene = await sceneIn(store, channelId);
      if (scene) await moveMark(store, scene, newest);
    });
  }

  async #review(channelId: string): Promise<void> {
    const { store, rounds } = this.#house();
    const scene = await sceneIn(store, channelId);
    if (scene) await rounds.review(scene.id);
  }

  #retryLater(channelId: string, tray: Tray): void {
    const { clock, closing } = this.#house();
    tray.behind = true;
    if (closing.aborted) return;
    tray.cancelRetry ??= clock.after(STORAGE_RETRY_MS, () => void this.#catchUp(channelId));
  }
}

function noteNewest(tray: Tray, postId: string | undefined): void {
  if (postId && isAfter(postId, tray.newest ?? "0")) tray.newest = postId;
}

function wasAllowed({ before, erased }: Tray, { arrival }: Happening): boolean {
  if (arrival && isAfter(erased?.[arrival.authorId] ?? "0", arrival.postId)) return false;
  const then = arrival && before.find(({ commandId }) => isAfter(commandId, arrival.postId));
  return !then || (then.scene?.status === "playing" && mayPlay(then.scene, arrival.authorId));
}
