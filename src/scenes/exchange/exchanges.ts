import { Refusal } from "../../lib/refusal.ts";
import type { Tree } from "../../storage/tree.ts";
import type { Scene } from "../../story/scene.ts";
import type { Backstage } from "../ports.ts";
import { perform, SHUTDOWN, type Slot } from "./perform.ts";
import { offerRetryLater } from "./stalled.ts";

export type Change<Result> = (scene: Scene, tree: Tree) => Result | Promise<Result>;
export type Job = (scene: Scene, slot: Slot) => Promise<void>;

interface Running {
  controller: AbortController;
  /** Nothing more will be written: what is left is bookkeeping, which is worth waiting for. */
  windingDown: boolean;
  done: Promise<void>;
}

export class Busy extends Refusal {
  constructor() {
    super("A reply is being written. Try again when it is done, or use `/reply stop`.");
  }
}

/** Runs at most one exchange in each scene, outside its queue so that nothing waits on a model. */
export class Exchanges {
  readonly #backstage: Backstage;
  readonly #whenDone: (sceneId: string) => Promise<void>;
  readonly #running = new Map<string, Running>();
  /** Scenes in which nothing may start, because a change is waiting for a stop. */
  readonly #interrupted = new Set<{ sceneId: string }>();

  constructor(backstage: Backstage, whenDone: (sceneId: string) => Promise<void>) {
    this.#backstage = backstage;
    this.#whenDone = whenDone;
    // Each stays underway, so the next start takes it up again.
    backstage.closing.addEventListener("abort", () => {
      for (const { controller } of this.#running.values()) controller.abort(SHUTDOWN);
    });
  }

  isRunning(sceneId: string): boolean {
    return this.#running.has(sceneId);
  }

  /**
   * Runs the exchange that `prepare` puts underway, and resolves once it has started. False if one
   * was running, or `prepare` returned nothing. `first` is a change that is made in any case.
   */
  async start(
    sceneId: string,
    prepare: Change<Scene | undefined>,
    { job, first }: { job?: Job | undefined; first?: Change<Scene> } = {},
  ): Promise<boolean> {
    let started = false;
    await this.#backstage.store.changeScene(
      sceneId,
      async (before, tree) => {
        const scene = first ? await first(before, tree) : before;
        const prepared = this.#isFree(sceneId) ? await prepare(scene, tree) : undefined;
        started = prepared !== undefined;
        return prepared ?? scene;
      },
      (scene) => started && this.#run(scene, job),
    );
    return started;
  }

  /** Like `start`, for something that a person asked for: it is refused rather than left undone. */
  async request(sceneId: string, prepare: Change<Scene>, job?: Job): Promise<void> {
    await this.#afterBookkeeping(sceneId);
    if (!(await this.start(sceneId, prepare, { job }))) throw new Busy();
  }

  /** Does long work on a scene between two exchanges. The next one waits for it. */
  occupy<T>(sceneId: string, work: (scene: Scene, signal: AbortSignal) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const job: Job = (scene, slot) => {
        slot.windDown();
        return work(scene, slot.signal).then(resolve, reject);
      };
      this.request(sceneId, (scene) => scene, job).catch(reject);
    });
  }

  /** Changes the story at once, or refuses if an exchange is running. */
  unlessRunning(sceneId: string, change: Change<Scene>): Promise<Scene> {
    return this.#backstage.store.changeScene(sceneId, (scene, tree) => {
      if (this.isRunning(sceneId)) throw new Busy();
      return change(scene, tree);
    });
  }

  /** Changes the story between two exchanges, and has the channel follow. */
  async between(sceneId: string, change: Change<Scene>): Promise<Scene> {
    await this.#afterBookkeeping(sceneId);
    const scene = await this.unlessRunning(sceneId, change);
    void this.#backstage.stage.show(sceneId);
    return scene;
  }

  /** Cancels the model's request, and resolves once what was written so far is saved. */
  async stop(sceneId: string): Promise<boolean> {
    const running = this.#running.get(sceneId);
    running?.controller.abort();
    await running?.done;
    return running !== undefined;
  }

  /**
   * Stops whatever is running, and changes the story before anything else can start. Long work goes
   * in `first`, which runs after the stop and outside the scene's queue.
   */
  async interrupt(
    sceneId: string,
    change: Change<Scene>,
    first?: () => Promise<void>,
  ): Promise<void> {
    const interruption = { sceneId };
    this.#interrupted.add(interruption);
    try {
      // One that was being started at this moment is running once its change is through.
      await this.#backstage.store.changeScene(sceneId, (scene) => scene);
      await this.#backstage.stage.behindCurtain(sceneId, async () => {
        await this.stop(sceneId);
        await first?.();
        await this.#backstage.store.changeScene(sceneId, change);
      });
    } finally {
      this.#interrupted.delete(interruption);
      await this.#whenDone(sceneId);
    }
  }

  #isFree(sceneId: string): boolean {
    const interrupted = [...this.#interrupted].some((it) => it.sceneId === sceneId);
    return !this.#backstage.closing.aborted && !this.isRunning(sceneId) && !interrupted;
  }

  async #afterBookkeeping(sceneId: string): Promise<void> {
    const running = this.#running.get(sceneId);
    if (running?.windingDown) await running.done;
  }

  #run(scene: Scene, job: Job = (now, slot) => perform(this.#backstage, now, slot)): void {
    const { tasks, stage, closing } = this.#backstage;
    const running: Running = {
      controller: new AbortController(),
      windingDown: false,
      done: Promise.resolve(),
    };
    if (closing.aborted) running.controller.abort(SHUTDOWN);
    const windDown = () => {
      running.windingDown = true;
    };
    this.#running.set(scene.id, running);
    running.done = tasks.run("run an exchange", async () => {
      try {
        await job(scene, { signal: running.controller.signal, windDown });
      } catch (error) {
        offerRetryLater(this.#backstage, scene.id, error, () => this.isRunning(scene.id));
        throw error;
      } finally {
        this.#running.delete(scene.id);
        void stage.dropDraft(scene.id);
        await this.#whenDone(scene.id);
      }
    });
  }
}
