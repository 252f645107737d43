import type { Tree } from "../storage/tree.ts";
import type { Scene } from "../story/scene.ts";
import { perform, SHUTDOWN } from "./perform.ts";
import type { Backstage } from "./ports.ts";

/** Returns the scene with an exchange underway, or undefined if there is nothing to run. */
type Prepare = (scene: Scene, tree: Tree) => Promise<Scene | undefined> | Scene | undefined;

interface Running {
  controller: AbortController;
  done: Promise<void>;
}

/** Runs at most one exchange in each scene, outside its queue so that nothing waits on a model. */
export class Exchanges {
  readonly #backstage: Backstage;
  readonly #whenDone: (sceneId: string) => Promise<void>;
  readonly #running = new Map<string, Running>();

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

  /** Resolves once the exchange has started: false if one was running or `prepare` declined. */
  async start(sceneId: string, prepare: Prepare): Promise<boolean> {
    let started = false;
    await this.#backstage.store.changeScene(
      sceneId,
      async (scene, tree) => {
        if (this.#backstage.closing.aborted || this.isRunning(sceneId)) return scene;
        const prepared = await prepare(scene, tree);
        started = prepared !== undefined;
        return prepared ?? scene;
      },
      (scene) => started && this.#run(scene),
    );
    return started;
  }

  /** Cancels the model's request, and resolves once what was written so far is saved. */
  async stop(sceneId: string): Promise<boolean> {
    const running = this.#running.get(sceneId);
    running?.controller.abort();
    await running?.done;
    return running !== undefined;
  }

  #run(scene: Scene): void {
    const { tasks, stage, closing } = this.#backstage;
    if (closing.aborted) return;
    const controller = new AbortController();
    const done = tasks.run("run an exchange", async () => {
      try {
        await perform(this.#backstage, scene, controller.signal);
      } finally {
        this.#running.delete(scene.id);
        await Promise.all([stage.show(scene.id), this.#whenDone(scene.id)]);
      }
    });
    this.#running.set(scene.id, { controller, done });
  }
}
