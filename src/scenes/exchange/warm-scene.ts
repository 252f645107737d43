import type { ChatModel } from "../../models/model.ts";
import type { Models, Snapshot } from "../../pipeline/snapshot.ts";
import { upcomingCalls } from "../../pipeline/upcoming.ts";
import { childMessage } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { ModelServices } from "../ports.ts";
import { linesOfOpenRound } from "./begin.ts";
import { describePlayers, takeSnapshot } from "./snapshot.ts";

export type WarmingServices = Pick<ModelServices, "store" | "channelSync" | "ports">;

/** Roles and characters wrap the clients, but those with one endpoint have the same `warming`. */
export function warmableModels({ cast }: Scene, models: Models): ChatModel[] {
  const writers = cast.map(({ characterId }) => models.writerFor(characterId));
  const warmable = [models.agent, models.writer, ...writers].filter((it) => it.warming?.isFree());
  return [...new Map(warmable.map((model) => [model.warming, model])).values()];
}

/** Sends each of the scene's warmable models what is known of its next calls. */
export async function warmScene(
  services: WarmingServices,
  scene: Scene,
  models: Models,
  signal: AbortSignal,
): Promise<void> {
  const calls = await upcomingCalls(await snapshotWithOpenRound(services, scene, models), models);
  for (const warming of new Set(calls.shared.map(({ model }) => model.warming))) {
    const requestsIn = (list: typeof calls.own) =>
      list.filter(({ model }) => model.warming === warming).map(({ request }) => request);
    const [shared] = requestsIn(calls.shared);
    if (shared && warming?.isFree())
      await warming.warm({ shared, own: requestsIn(calls.own) }, signal);
  }
}

/** The snapshot that an exchange would take if the round closed now. */
async function snapshotWithOpenRound(
  services: WarmingServices,
  scene: Scene,
  models: Models,
): Promise<Snapshot> {
  const { store, ports } = services;
  const snapshot = await takeSnapshot(services, models, scene);
  if (scene.arrivals.length === 0) return snapshot;
  const tree = store.tree(scene.id);
  const lines = await linesOfOpenRound({ tree, posts: store.posts }, scene);
  const head = await tree.get(scene.head);
  const id = scene.lastMessage + 1;
  const round = childMessage(head, { kind: "round", lines }, id, ports.clock.now());
  const recent = [...snapshot.recent, round];
  const players = await describePlayers(store, scene, recent);
  return { ...snapshot, history: [...snapshot.history, round], recent, players };
}
