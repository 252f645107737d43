import { isStorageFault, STORAGE_RETRY_MS } from "../../storage/faults.ts";
import type { Backstage } from "../ports.ts";

const UNSAVED = "Troupe could not save for a while; the host's log has the details.";

/** An exchange whose end the database would not take is marked as failed once it takes writes again. */
export function offerRetryLater(
  backstage: Backstage,
  sceneId: string,
  error: unknown,
  isRunning: () => boolean,
): void {
  const { store, stage, clock, tasks, closing } = backstage;
  if (!isStorageFault(error) || closing.aborted) return;
  const offer = async () => {
    try {
      await store.changeScene(sceneId, (scene) =>
        scene.underway && !scene.underway.failure && !isRunning()
          ? { ...scene, underway: { ...scene.underway, failure: UNSAVED } }
          : scene,
      );
    } catch (again) {
      offerRetryLater(backstage, sceneId, again, isRunning);
      throw again;
    }
    await stage.show(sceneId);
  };
  clock.after(STORAGE_RETRY_MS, () => {
    if (!closing.aborted) void tasks.run("offer Retry", offer);
  });
}
