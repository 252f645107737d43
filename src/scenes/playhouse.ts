import { isOpen } from "../story/scene.ts";
import { Exchanges } from "./exchanges.ts";
import type { Backstage } from "./ports.ts";
import { Rounds } from "./rounds.ts";

/** What every action on a scene is given. */
export interface Playhouse extends Backstage {
  exchanges: Exchanges;
  rounds: Rounds;
}

export function openPlayhouse(backstage: Backstage): Playhouse {
  const exchanges: Exchanges = new Exchanges(backstage, (sceneId) => rounds.review(sceneId));
  const rounds = new Rounds(backstage, exchanges);
  return { ...backstage, exchanges, rounds };
}

/** Picks up what a restart interrupted on one server. One broken scene leaves the rest alone. */
export async function wakeServer(house: Playhouse, serverId: string): Promise<void> {
  const { store, stage, tasks, exchanges, rounds } = house;
  for (const id of (await store.servers.get(serverId))?.sceneIds ?? []) {
    await tasks.run("wake a scene", async () => {
      const scene = await store.scenes.require(id);
      if (!isOpen(scene)) return;
      void stage.show(id);
      await exchanges.start(id, (now) => (now.underway && !now.underway.failure ? now : undefined));
      await rounds.review(id);
    });
  }
}
