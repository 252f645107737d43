import type { Store } from "../storage/store.ts";
import type { Exchange } from "../story/exchange.ts";
import type { Hearing } from "../story/rulings.ts";
import type { Scene } from "../story/scene.ts";

/** Each take repeats its forerunner's rulings, so only a run of Judge failures reaches this far. */
const SEARCH_LIMIT = 20;

/** What makes a new exchange another take of an old one. */
export const takeOf = ({ id, origin }: Exchange) => ({ origin, precedent: id });

/**
 * An exchange that was stopped, failed or fell silent left its round to be answered. Whatever does
 * so is another take of it, or stopping would be a way to throw the dice again.
 */
export async function unfinishedAt(store: Store, scene: Scene, from: number) {
  const last = await store.exchanges.get([scene.id, scene.lastExchange]);
  const spoke = last?.direction?.plan.length && last.replies.length > 0;
  return last?.from === from && !spoke ? takeOf(last) : {};
}

export async function precedentsOf(
  store: Store,
  scene: Scene,
  exchange: Exchange,
): Promise<Hearing[]> {
  const hearings: Hearing[] = [];
  let { precedent } = exchange;
  for (let step = 0; precedent !== null && step < SEARCH_LIMIT; step++) {
    const earlier = await store.exchanges.get([scene.id, precedent]);
    if (earlier?.hearing) hearings.push(earlier.hearing);
    precedent = earlier?.precedent ?? null;
  }
  return hearings;
}
