import type { Tasks } from "../../lib/tasks.ts";
import type { ModelProvider } from "../../servers/endpoints/model-provider.ts";
import type { Scene } from "../../story/scene.ts";
import type { Followers } from "../inspector/followers.ts";
import { ExchangeRecorder } from "./recorder.ts";
import type { RunServices } from "./run.ts";
import { ExchangeRun } from "./run.ts";
import type { WorkSlot } from "./slots.ts";
import { SHUTDOWN } from "./slots.ts";
import type { Summaries } from "./summaries.ts";

const OUR_FAULT = "Something went wrong in Troupe; the host's log has the details.";

interface Services extends RunServices {
  modelProvider: ModelProvider;
  summaries: Summaries;
  followers: Followers;
  tasks: Tasks;
}

/** Takes a scene's underway exchange to its end: the run, then a summary if due, then the Inspector. */
export class ExchangeRunner {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async run(scene: Scene, slot: WorkSlot): Promise<void> {
    if (!scene.underway) return;
    const { store, channelSync, modelProvider, summaries, followers, tasks, metrics } =
      this.#services;
    const { clock } = this.#services.ports;
    const { exchange, payers } = scene.underway;
    const { signal } = slot;

    const started = clock.now();
    const failure = await this.#write(scene, scene.underway, slot).catch((err: unknown) => {
      this.#services.log.error({ err, scene: scene.id, exchange }, "An exchange failed");
      return OUR_FAULT;
    });
    if (signal.reason === SHUTDOWN) return;
    const ended = signal.aborted ? "stopped" : "completed";
    metrics.exchange(failure ? "failed" : ended, clock.now() - started);

    slot.windingDown = true;
    const underway = failure ? { exchange, failure } : null;
    const after = await store.changeScene(scene.id, (now) => ({ ...now, underway }));
    void channelSync.dropDraft(scene.id);
    if (!failure && !signal.aborted) {
      const models = await modelProvider.modelsFor(scene.serverId, payers, scene);
      await summaries.writeIfDue(models, after, exchange, signal);
    }
    void tasks.run("send the Inspector", async () =>
      followers.notify(await store.scenes.require(scene.id), exchange, clock.now()),
    );
  }

  /** Resolves with the reason, if the Writer failed. */
  async #write(scene: Scene, { exchange, payers }: NonNullable<Scene["underway"]>, slot: WorkSlot) {
    const { store, channelSync, modelProvider } = this.#services;
    const recorder = await ExchangeRecorder.open(store, scene.id, exchange);
    try {
      const models = await modelProvider.modelsFor(scene.serverId, payers, scene, (reason) =>
        channelSync.explainWait(scene, reason),
      );
      return await new ExchangeRun(this.#services, scene, models, recorder, slot).run();
    } finally {
      await recorder.close();
    }
  }
}
