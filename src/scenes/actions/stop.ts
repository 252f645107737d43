import type { Store } from "../../storage/store.ts";
import { resting } from "../../story/rounds.ts";
import type { Exchanges, StoppedWork } from "../exchange/exchanges.ts";

export interface Stopped extends StoppedWork {
  /** Players' messages are in the open round, which now rests. */
  roundRests: boolean;
}

/**
 * Stops what is being written or waited for, and rests the table. Undefined if there was nothing. A
 * button passes the exchange that it was made for, which may be one that has yet to begin.
 */
export async function stopReply(
  { store, exchanges }: { store: Store; exchanges: Exchanges },
  sceneId: string,
  commandId: string,
  exchange?: number,
): Promise<Stopped | undefined> {
  const { underway, lastExchange } = await store.scenes.require(sceneId);
  const meant = [undefined, underway?.exchange, lastExchange + 1].includes(exchange);
  if (!meant || !exchanges.isBusy(sceneId)) return undefined;
  // The rest is queued first, since the open round is reviewed as soon as the exchange ends. The
  // model is stopped without waiting for that, since the database may be down.
  const rested = store.changeScene(sceneId, (scene) => resting(scene, commandId));
  const [{ arrivals }, stopped] = await Promise.all([rested, exchanges.stop(sceneId)]);
  return stopped && { ...stopped, roundRests: arrivals.length > 0 };
}
