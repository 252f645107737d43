import { LRUCache } from "lru-cache";
import { isStorageFault, STORAGE_RETRY_MS } from "../../storage/faults.ts";
import type { Tree } from "../../storage/tree.ts";
import type { Hit } from "../../story/limits.ts";
import { closingTime, PROXY_MS } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { beginExchange, closeRound } from "../exchange/begin.ts";
import type { Change, Exchanges, Job } from "../exchange/exchanges.ts";
import { perform } from "../exchange/perform.ts";
import { activeLines } from "../players.ts";
import type { Backstage } from "../ports.ts";
import { noteHits, paidBy, payersOf } from "./held-rounds.ts";

/** Closes each scene's open round when its time comes. */
export class Rounds {
  readonly #backstage: Backstage;
  readonly #exchanges: Exchanges;
  readonly #isBehind: (channelId: string) => boolean;
  readonly #timers = new Map<string, () => void>();
  /** By scene, then by member: when they were last seen typing. */
  readonly #typing = new Map<string, Map<string, number>>();
  /** By scene: until when a proxy bot may yet replace a message. */
  readonly #proxyUntil = new LRUCache<string, number>({ max: 10_000 });
  readonly #rosterChangedAt = new LRUCache<string, number>({ max: 10_000 });

  constructor(
    backstage: Backstage,
    exchanges: Exchanges,
    isBehind: (channelId: string) => boolean,
  ) {
    this.#backstage = backstage;
    this.#exchanges = exchanges;
    this.#isBehind = isBehind;
    backstage.closing.addEventListener("abort", () => {
      for (const cancel of this.#timers.values()) cancel();
    });
  }

  startedTyping(sceneId: string, memberId: string, at: number): void {
    this.#typing.set(sceneId, (this.#typing.get(sceneId) ?? new Map()).set(memberId, at));
  }

  stoppedTyping(sceneId: string, memberId: string): void {
    const typists = this.#typing.get(sceneId);
    typists?.delete(memberId);
    if (typists?.size === 0) this.#typing.delete(sceneId);
  }

  forget(sceneId: string): void {
    this.#setTimer(sceneId, 0);
    this.#typing.delete(sceneId);
  }

  rosterChanged(sceneId: string): void {
    this.#rosterChangedAt.set(sceneId, this.#backstage.clock.now());
  }

  /** Holds the round for a moment from `at`, on a server where a proxy bot has been seen. */
  async awaitProxy({ id, serverId }: Scene, at: number): Promise<void> {
    const server = await this.#backstage.store.servers.get(serverId);
    if (server?.usesProxies)
      this.#proxyUntil.set(id, Math.max(this.#proxyUntil.get(id) ?? 0, at + PROXY_MS));
  }

  /** Changes the open round. If that makes it due, closing it takes no second write. */
  async change(current: Scene, first: Change<Scene>): Promise<void> {
    const { id } = current;
    const answered = this.#backstage.stage.isReady(current);
    // A fault in closing must not cost the change. The review meets it again, and reports it.
    const begin: Change<Scene | undefined> = (scene, tree) =>
      answered && scene.settings.replies !== "manual"
        ? this.#beginIfDue(scene, tree).catch(() => undefined)
        : undefined;
    const started = await this.#exchanges.start(id, begin, {
      first,
      job: this.#answer,
    });
    if (!started) await this.review(id);
  }

  /** Closes the round if it is due, or else looks again when it will be. Safe to call any time. */
  async review(sceneId: string): Promise<void> {
    const hits = await this.#closeIfDue(sceneId).catch((error: unknown) => {
      if (isStorageFault(error)) this.#setTimer(sceneId, STORAGE_RETRY_MS);
      throw error;
    });
    await noteHits(this.#backstage, sceneId, hits);
    // Who is awaited may have changed.
    void this.#backstage.stage.show(sceneId);
  }

  /** Resolves with the limits that hold it back, if any do. */
  async #closeIfDue(sceneId: string): Promise<Hit[]> {
    const { store } = this.#backstage;
    const current = await store.scenes.require(sceneId);
    const hits: Hit[] = [];
    if (current.arrivals.length === 0) {
      if (current.called) await this.#dropCall(sceneId);
    } else if (await this.#goesUnanswered(current)) {
      await store.changeScene(sceneId, async (scene, tree) =>
        !this.#exchanges.isRunning(sceneId) && (await this.#isDue(scene, tree))
          ? closeRound(this.#backstage, scene)
          : scene,
      );
    } else {
      const begin: Change<Scene | undefined> = (scene, tree) => this.#beginIfDue(scene, tree, hits);
      await this.#exchanges.start(sceneId, begin, { job: this.#answer });
    }
    return hits;
  }

  /** Replies that nobody would see are not worth their tokens. */
  async #goesUnanswered(scene: Scene): Promise<boolean> {
    return (
      scene.settings.replies === "manual" || Boolean(await this.#backstage.stage.obstacle(scene))
    );
  }

  /** If it is not due yet, the timer is set for when it will be. */
  async #isDue(scene: Scene, tree: Tree): Promise<boolean> {
    if (scene.status !== "playing" || scene.arrivals.length === 0) return false;
    if (this.#isBehind(scene.channelId)) return false;
    const left = (await this.#closingTime(scene, tree)) - this.#backstage.clock.now();
    this.#setTimer(scene.id, left);
    return left <= 0;
  }

  /** The limits that hold it back are added to `hits`. */
  async #beginIfDue(scene: Scene, tree: Tree, hits: Hit[] = []): Promise<Scene | undefined> {
    const { limits, clock } = this.#backstage;
    if (!(await this.#isDue(scene, tree))) return undefined;
    const payers = payersOf(scene);
    hits.push(...(await limits.admit(scene.serverId, payers)));
    if (hits.length === 0) {
      return paidBy(payers, await beginExchange(this.#backstage, scene, { kind: "round" }));
    }
    const lifts = Math.min(...hits.map(({ until = Infinity }) => until));
    this.#setTimer(scene.id, Math.max(1, lifts - clock.now()));
    return undefined;
  }

  readonly #answer: Job = (scene, slot) => {
    this.#backstage.stage.expectReply(scene);
    return perform(this.#backstage, scene, slot);
  };

  /** A `/go` lapses when its round has been deleted, unless a proxy bot's copy refills it. */
  async #dropCall(sceneId: string): Promise<void> {
    const { store, clock } = this.#backstage;
    await store.changeScene(sceneId, (scene) => {
      if (scene.arrivals.length > 0) return scene;
      const left = (this.#proxyUntil.get(sceneId) ?? 0) - clock.now();
      this.#setTimer(sceneId, left);
      return left > 0 ? scene : { ...scene, called: false };
    });
  }

  async #closingTime(scene: Scene, tree: Tree): Promise<number> {
    const typing = [...(this.#typing.get(scene.id)?.values() ?? [])];
    return closingTime(scene, {
      active: await activeLines(scene, tree),
      proxyUntil: this.#proxyUntil.get(scene.id) ?? 0,
      rosterChangedAt: this.#rosterChangedAt.get(scene.id) ?? 0,
      typingAt: typing.length > 0 ? Math.max(...typing) : undefined,
    });
  }

  #setTimer(sceneId: string, ms: number): void {
    const { clock, tasks, closing } = this.#backstage;
    this.#timers.get(sceneId)?.();
    this.#timers.delete(sceneId);
    if (ms <= 0 || !Number.isFinite(ms) || closing.aborted) return;
    const cancel = clock.after(ms, () => {
      this.#timers.delete(sceneId);
      void tasks.run("close a round", () => this.review(sceneId));
    });
    this.#timers.set(sceneId, cancel);
  }
}
