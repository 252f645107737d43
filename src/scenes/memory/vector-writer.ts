import { digest } from "../../lib/digest.ts";
import { type Embedder, TEXTS_PER_REQUEST } from "../../models/embedding/types.ts";
import { ModelError } from "../../models/model.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import { FairSemaphore } from "../../servers/limits/fair-semaphore.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import { embeddedDigest, embeddedTexts, storeVectors } from "../../story/memory/vectors.ts";
import type { Message } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { SceneIndex } from "./scene-index.ts";

/**
 * The most batches for one exchange, so that a long import is embedded over many. The other scenes of
 * its campaign share as many again.
 */
const BATCHES_PER_EXCHANGE = 10;

/** How long a failed batch is passed over. One of its texts may be the cause, and must not stop the rest. */
export const FAILED_BATCH_MS = 10 * 60_000;

/** It is a `ModelError` so that the request which it holds back is not billed. */
const CHANGED = new ModelError("rejected", "A message changed before it was sent.");

/** One scene's messages that lack vectors, newest first, and the model that is to make them. */
export interface VectorJob {
  scene: Pick<Scene, "id" | "serverId">;
  index: SceneIndex;
  ids: readonly number[];
  /** The batches that have been asked for, by this job and by those that share its allowance. */
  batches: { sent: number };
  /** Asked for each batch, since a manager may change the server's models at any time. */
  embedder(): Promise<Embedder | undefined>;
}

/** What is kept of a scene between its jobs. */
interface Progress {
  running: boolean;
  /** By message: when it may be tried again. */
  retryAt: Map<number, number>;
}

/** Makes and stores vectors in the background, with one request at a time to each model server. */
export class VectorWriter {
  readonly #services: CoreServices;
  /** By model server, so that one which hangs holds up only the scenes that use it. */
  readonly #oneRequest = new WeakMap<object, FairSemaphore>();
  readonly #progress = new WeakMap<SceneIndex, Progress>();

  constructor(services: CoreServices) {
    this.#services = services;
  }

  /** Does nothing if the scene's last job is still running. A job ends when its index is dropped. */
  start(job: VectorJob): void {
    const { tasks, clock } = this.#services;
    const progress = this.#progress.get(job.index) ?? { running: false, retryAt: new Map() };
    if (progress.running) return;
    this.#progress.set(job.index, progress);
    progress.running = true;
    const ids = job.ids.filter((id) => (progress.retryAt.get(id) ?? 0) <= clock.now());
    const signal = AbortSignal.any([job.index.until, tasks.closing]);
    void tasks.run("embed a scene", async () => {
      try {
        await this.#embedAll(job, ids, progress, signal);
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        progress.running = false;
      }
    });
  }

  /** Takes each id off `left` once it is dealt with. */
  async #embedAll(job: VectorJob, left: number[], progress: Progress, signal: AbortSignal) {
    while (job.batches.sent < BATCHES_PER_EXCHANGE && left.length > 0) {
      job.batches.sent++;
      const embedder = await job.embedder();
      if (!embedder) return;
      // A server that does one thing at a time is used only between replies, and given up for one.
      const shared = embedder.queue?.hasOneSlot ? embedder.queue : undefined;
      await shared?.untilIdle(signal);
      const leave = await this.#oneRequestTo(embedder).take(job.scene.serverId, signal);
      const stop = new AbortController();
      const saved = this.#services.store.messages.watch(job.scene.id, stop.signal);
      const until = AbortSignal.any([signal, stop.signal, ...(shared ? [shared.whileIdle] : [])]);
      let batch: Message[] = [];
      try {
        const read = await this.#readBatch(job, left);
        batch = read.batch;
        const beforeSend = () => {
          if (batch.some(({ id }) => saved.has(String(id)))) stop.abort(CHANGED);
        };
        const texts = batch.flatMap(embeddedTexts);
        const vectors = await embedder.embed(texts, { signal: until, beforeSend });
        await this.#save(job, batch, digest(embedder.name), vectors, saved);
        left.splice(0, read.count);
      } catch (error) {
        signal.throwIfAborted();
        if (until.aborted) continue;
        if (!(error instanceof ModelError)) throw error;
        return this.#noteFailure(job, batch, progress, error);
      } finally {
        stop.abort();
        leave();
      }
    }
  }

  #oneRequestTo({ queue }: Embedder): FairSemaphore {
    const modelServer = queue ?? this;
    const semaphore = this.#oneRequest.get(modelServer) ?? new FairSemaphore(1);
    this.#oneRequest.set(modelServer, semaphore);
    return semaphore;
  }

  /** The first messages that fill one request. `count` also has the ids passed over for having no text. */
  async #readBatch({ scene }: VectorJob, ids: readonly number[]) {
    const messages = this.#services.store.messages.uncached();
    const keys = ids.slice(0, TEXTS_PER_REQUEST).map((id) => [scene.id, id]);
    await messages.preload(keys);
    const batch: Message[] = [];
    let [count, texts] = [0, 0];
    for (const key of keys) {
      const message = await messages.get(key).catch(unlessUnreadable);
      const more = message ? embeddedTexts(message).length : 0;
      if (texts > 0 && texts + more > TEXTS_PER_REQUEST) break;
      if (message && more > 0) batch.push(message);
      texts += more;
      count++;
    }
    return { batch, count };
  }

  /** In the scene's queue, so that no words can leave a message between the check and the write. */
  async #save(
    { scene: { id: sceneId }, index }: VectorJob,
    batch: readonly Message[],
    model: string,
    vectors: number[][],
    saved: ReadonlySet<string>,
  ): Promise<void> {
    const { store } = this.#services;
    const made = batch.map((message) => {
      const own = vectors.splice(0, embeddedTexts(message).length);
      return { message, stored: storeVectors(message, model, own) };
    });
    await store.changeScene(sceneId, async (scene, { tree }) => {
      const current: typeof made = [];
      for (const it of made) {
        const { id } = it.message;
        const now = saved.has(String(id)) ? await tree.get(id) : it.message;
        if (embeddedDigest(now) === it.stored.texts) current.push(it);
      }
      index.until.throwIfAborted();
      await store.vectors.setMany(current.map((it) => [[sceneId, it.message.id], it.stored]));
      for (const { message, stored } of current) index.vectors.put(message, stored);
      return scene;
    });
  }

  #noteFailure({ scene }: VectorJob, batch: Message[], { retryAt }: Progress, error: ModelError) {
    const { clock, log } = this.#services;
    const sentence = `Part of a scene could not be embedded, because ${error.clause}. It will be tried again.`;
    log[retryAt.size === 0 ? "warn" : "debug"]({ scene: scene.id }, sentence);
    for (const { id } of batch) retryAt.set(id, clock.now() + FAILED_BATCH_MS);
  }
}
