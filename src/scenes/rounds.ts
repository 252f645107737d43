import { LRUCache } from "lru-cache";
import { isStorageFault, STORAGE_RETRY_MS } from "../storage/faults.ts";
import type { Tree } from "../storage/tree.ts";
import type { Hit } from "../story/limits.ts";
import { closingTime, PROXY_MS } from "../story/rounds.ts";
import type { Scene } from "../story/scene.ts";
import { beginExchange, closeRound } from "./begin.ts";
import type { Exchanges } from "./exchanges.ts";
import { noteHits, paidBy, payersOf } from "./limits/holds.ts";
import { activeLines } from "./players.ts";
import type { Backstage } from "./ports.ts";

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
    const { store, stage, clock, limits } = this.#backstage;
    const due = async (scene: Scene, tree: Tree) => {
      if (scene.status !== "playing" || scene.arrivals.length === 0) return false;
      if (this.#isBehind(scene.channelId)) return false;
      const left = (await this.#closingTime(scene, tree)) - clock.now();
      this.#setTimer(sceneId, left);
      return left <= 0;
    };
    const current = await store.scenes.require(sceneId);
    if (current.arrivals.length === 0) {
      if (current.called) await this.#dropCall(sceneId);
      return [];
    }
    // Replies that nobody would see are not worth their tokens.
    const unanswered = current.settings.replies === "manual" || (await stage.obstacle(current));
    if (!unanswered) {
      let hits: Hit[] = [];
      await this.#exchanges.start(sceneId, async (scene, tree) => {
        if (!(await due(scene, tree))) return undefined;
        const payers = payersOf(scene);
        hits = await limits.admit(scene.serverId, payers);
        if (hits.length === 0) {
          return paidBy(payers, await beginExchange(this.#backstage, scene, { kind: "round" }));
        }
        const lifts = Math.min(...hits.map(({ until = Infinity }) => until));
        this.#setTimer(sceneId, Math.max(1, lifts - clock.now()));
        return undefined;
      });
      return hits;
    }
    await store.changeScene(sceneId, async (scene, tree) =>
      !this.#exchanges.isRunning(sceneId) && (await due(scene, tree))
        ? closeRound(this.#backstage, scene)
        : scene,
    );
    return [];
  }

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
