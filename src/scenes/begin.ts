import type { Exchange, Occasion } from "../story/exchange.ts";
import { inPostedOrder } from "../story/rounds.ts";
import type { Scene } from "../story/scene.ts";
import type { Backstage } from "./ports.ts";

export function newExchange(
  start: Pick<Exchange, "id" | "from" | "at" | "occasion" | "note">,
): Exchange {
  return { ...start, direction: null, replies: [], steps: [], skips: [] };
}

// These are steps of a `changeScene`: nothing counts until the scene they return is saved.

/** Moves the arrivals into the tree. The story has then moved past any failed exchange. */
export async function closeRound({ store, clock }: Backstage, scene: Scene): Promise<Scene> {
  if (scene.arrivals.length === 0) return scene;
  const lines = inPostedOrder(scene.arrivals);
  const tree = store.tree(scene.id);
  const closed = await tree.add(scene, scene.head, { kind: "round", lines }, clock.now());
  const place = { sceneId: scene.id, message: closed.head };
  await Promise.all(lines.map(({ postId }) => store.posts.set(postId, place)));
  return { ...closed, arrivals: [], underway: null };
}

/** Closes the open round, if there is one, and puts an exchange underway at the head. */
export async function beginExchange(
  backstage: Backstage,
  open: Scene,
  occasion: Occasion,
): Promise<Scene> {
  const { store, clock } = backstage;
  const scene = await closeRound(backstage, open);
  const id = scene.lastExchange + 1;
  const start = { id, from: scene.head, at: clock.now(), occasion, note: scene.note };
  await store.exchanges.set([scene.id, id], newExchange(start));
  return { ...scene, lastExchange: id, underway: { exchange: id } };
}
