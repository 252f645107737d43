import { LRUCache } from "lru-cache";
import { SERVER_IN_USE } from "../../models/http/server-queue.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import type { ModelProvider } from "../../servers/endpoints/model-provider.ts";
import type { WorkSlots } from "../slots.ts";
import { type WarmingServices, warmableModels, warmScene } from "./warm-scene.ts";

/** A scene that has waited this long since its last activity is not warmed any more. */
const WANTED_FOR_MS = 240_000;

/** Discord repeats a typing event every few seconds, and two scenes must not alternate that often. */
const TYPING_PAUSE_MS = 30_000;

interface Services extends CoreServices, WarmingServices {
  modelProvider: ModelProvider;
  slots: WorkSlots;
  /** Closes the scene's open round if it is due. */
  reviewRound(sceneId: string): Promise<void>;
  /** Takes in what a channel has missed, and says whether that succeeded. */
  makeCurrent(channelId: string): Promise<boolean>;
}

/**
 * How a try at warming a scene ended:
 * - done: it was warmed, or failed, or is not to be warmed.
 * - displacesOthers: it was warmed on a server where warming another scene would undo that.
 * - chooseAgain: something came between, so the latest scene must be chosen afresh.
 * - busy: it has an exchange, and is the first to be warmed when that ends.
 */
type Outcome = "done" | "displacesOthers" | "chooseAgain" | "busy";

/**
 * Decides when each scene's next prompt is sent ahead to the host's own model server, so that it is
 * cached by the time the round closes. It warms one scene at a time, the latest to be active first.
 */
export class Warmer {
  readonly #services: Services;
  /** The scenes to warm, each with its last activity, latest last. */
  readonly #wanted = new Map<string, { at: number }>();
  /** By scene: when typing last counted as activity. */
  readonly #typedAt = new LRUCache<string, number>({ max: 10_000 });
  #current: { sceneId: string; stop: AbortController } | undefined;
  #running = false;

  constructor(services: Services) {
    this.#services = services;
    services.tasks.closing.addEventListener("abort", () => this.#current?.stop.abort());
  }

  /** Stops at once what was read before the change, so that no deleted word is sent. */
  sceneChanged(sceneId: string): void {
    if (this.#current?.sceneId === sceneId) this.#current.stop.abort();
    this.#typedAt.delete(sceneId);
    this.#want(sceneId);
  }

  startedTyping(sceneId: string): void {
    const now = this.#services.clock.now();
    if (now - (this.#typedAt.get(sceneId) ?? -Infinity) < TYPING_PAUSE_MS) return;
    this.#typedAt.set(sceneId, now);
    this.#want(sceneId);
  }

  #want(sceneId: string): void {
    const { modelProvider, clock, tasks } = this.#services;
    if (!modelProvider.hasModelToWarm()) return;
    this.#wanted.delete(sceneId);
    this.#wanted.set(sceneId, { at: clock.now() });
    if (this.#running) return;
    this.#running = true;
    void tasks.run("warm the cache", () => this.#warmAll());
  }

  async #warmAll(): Promise<void> {
    const { clock, tasks } = this.#services;
    while (!tasks.closing.aborted) {
      const waiting = [...this.#wanted];
      const latest = waiting.at(-1);
      if (!latest) break;
      const [sceneId, activity] = latest;
      const outcome = clock.now() - activity.at < WANTED_FOR_MS ? await this.#try(sceneId) : "done";
      const isStillLatest = [...this.#wanted.values()].at(-1) === activity;
      if (outcome === "busy" && isStillLatest) break;
      if (outcome === "busy" || outcome === "chooseAgain") continue;
      // A scene that has been active meanwhile has a new entry, which stays.
      for (const [id, entry] of outcome === "displacesOthers" ? waiting : [latest]) {
        if (this.#wanted.get(id) === entry) this.#wanted.delete(id);
      }
    }
    this.#running = false;
  }

  async #try(sceneId: string): Promise<Outcome> {
    const stop = new AbortController();
    this.#current = { sceneId, stop };
    try {
      return await this.#warm(sceneId, stop.signal);
    } catch (err) {
      if (stop.signal.aborted || err === SERVER_IN_USE) return "chooseAgain";
      this.#services.log.debug({ err, scene: sceneId }, "Could not warm the cache");
      return "done";
    } finally {
      this.#current = undefined;
    }
  }

  async #warm(sceneId: string, signal: AbortSignal): Promise<Outcome> {
    const { store, modelProvider, slots, reviewRound, makeCurrent } = this.#services;
    await reviewRound(sceneId);
    const scene = await store.scenes.get(sceneId);
    // What was made from gone words is still being removed. That ends with another change.
    if (scene?.status !== "playing" || scene.gone) return "done";
    const models = await modelProvider.modelsFor(scene.serverId, [], scene);
    const warmable = warmableModels(scene, models);
    if (warmable.length === 0) return "done";
    if (!(await makeCurrent(scene.channelId))) return "done";
    // Catching up may have changed the scene.
    signal.throwIfAborted();
    if (!slots.isFree(sceneId)) return "busy";

    const inUse = warmable.find(({ queue }) => queue?.whileIdle.aborted);
    if (inUse) {
      await inUse.queue?.untilIdle(signal);
      return "chooseAgain";
    }
    await warmScene(this.#services, scene, models, signal);
    return warmable.every(({ warming }) => warming?.keepsSeveralPrompts())
      ? "done"
      : "displacesOthers";
  }
}
