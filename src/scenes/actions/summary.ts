import { Refusal } from "../../lib/refusal.ts";
import { ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { Exchanges } from "../exchange/exchanges.ts";
import { takeSnapshot } from "../exchange/snapshot.ts";
import { measureHistory, type SummaryServices, writeSummary } from "../exchange/summaries.ts";
import { summaryMessage } from "../lookups.ts";
import type { ModelServices } from "../ports.ts";
import { assertOpen } from "../status.ts";

/** Summarises all but the last two exchanges, now. */
export function compressScene(
  services: SummaryServices & { exchanges: Exchanges },
  sceneId: string,
  askerId: string,
) {
  const { exchanges, modelProvider, forgetter } = services;
  async function compress(scene: Scene, signal: AbortSignal) {
    assertOpen(scene);
    const models = await modelProvider.modelsFor(scene.serverId, [askerId], scene);
    await models.learn(signal);
    return forgetter.read(sceneId, signal, async (reading) => {
      const history = await measureHistory(services, models, scene);
      const old = history.exchanges.slice(0, -Math.min(history.kept, 2));
      if (old.length === 0) {
        throw new Refusal(
          "There is nothing to compress yet: the last two exchanges always stay as they are. Play on first.",
        );
      }
      await modelProvider.limits.admitRequest(scene.serverId, askerId);
      return writeSummary(services, models, history.snapshot, old, reading);
    });
  }
  return exchanges.occupy(sceneId, compress, "summary");
}

/** Whether some of the active branch is neither summarised nor within the model's context. */
export async function outgrowsContext(
  services: Omit<ModelServices, "ports" | "forgetter">,
  scene: Scene,
): Promise<boolean> {
  const models = await services.modelProvider.modelsFor(scene.serverId, [], scene);
  const { history } = await takeSnapshot(services, models, scene);
  const summary = await summaryMessage(services.store, scene);
  return (history[0]?.parent ?? ROOT) > (summary?.id ?? ROOT);
}

/** `at` is the message whose summary the owner was shown. */
export function editSummary(exchanges: Exchanges, sceneId: string, at: number, summary: string) {
  return exchanges.changeWhenIdle(sceneId, async (scene, { store, tree }) => {
    if (!summary) {
      throw new Refusal(
        "Summary: it cannot be empty, since it is all the cast remembers of that time.",
      );
    }
    if ((await summaryMessage(store, scene))?.id !== at) {
      throw new Refusal("The summary has changed since you opened it. Run `/scene summary` again.");
    }
    await tree.put({ ...(await tree.get(at)), summary, summaryEdited: true });
    return scene;
  });
}
