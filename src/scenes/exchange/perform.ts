import type { Scene } from "../../story/scene.ts";
import { type Backstage, equip } from "../ports.ts";
import { Logbook } from "./recorder.ts";
import { Performance } from "./run.ts";
import { compressIfDue } from "./summaries.ts";

/** The abort reason that leaves an exchange to be run again, where any other stops it for good. */
export const SHUTDOWN = new Error("Troupe is shutting down");

const OUR_FAULT = "Something went wrong in Troupe; the host's log has the details.";

/** A scene's one place for long work. */
export interface Slot {
  signal: AbortSignal;
  /** Says that no more replies are coming. */
  windDown(): void;
}

/** Runs the scene's underway exchange from wherever it had got to, and tidies up after it. */
export async function perform(backstage: Backstage, scene: Scene, { signal, windDown }: Slot) {
  if (!scene.underway) return;
  const { store, stage, log, tasks, followers, clock, meter } = backstage;
  const { exchange, payers } = scene.underway;
  const interrupted = () => signal.reason === SHUTDOWN;
  const started = clock.now();
  let failure: string | undefined;
  try {
    const logbook = await Logbook.open(store, scene.id, exchange);
    try {
      const equipped = await equip(backstage, scene, payers, (why) => stage.waiting(scene, why));
      const control = { signal, windDown, interrupted };
      failure = await new Performance(equipped, scene, logbook, control).run();
    } finally {
      await logbook.close();
    }
  } catch (err) {
    log.error({ err, scene: scene.id, exchange }, "An exchange failed");
    failure = OUR_FAULT;
  }
  if (interrupted()) return;
  const ended = signal.aborted ? "stopped" : "completed";
  meter.exchange(failure ? "failed" : ended, clock.now() - started);

  windDown();
  const after = await store.changeScene(scene.id, (now) => ({
    ...now,
    underway: failure ? { exchange, failure } : null,
  }));
  void stage.dropDraft(scene.id);
  if (!failure && !signal.aborted) {
    await compressIfDue(await equip(backstage, scene, payers), after, exchange, signal);
  }
  void tasks.run("send the Inspector", async () =>
    followers.notify(await store.scenes.require(scene.id), exchange, clock.now()),
  );
}
