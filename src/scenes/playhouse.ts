import { isOpen } from "../story/scene.ts";
import { Exchanges } from "./exchanges.ts";
import { Inbox } from "./inbox.ts";
import type { Backstage } from "./ports.ts";
import { ErasingPace } from "./privacy/pace.ts";
import { Rounds } from "./rounds.ts";

/** What every action on a scene is given. */
export interface Playhouse extends Backstage {
  exchanges: Exchanges;
  rounds: Rounds;
  inbox: Inbox;
  erasing: ErasingPace;
}

export function openPlayhouse(backstage: Backstage): Playhouse {
  const exchanges: Exchanges = new Exchanges(backstage, (sceneId) => rounds.review(sceneId));
  const inbox: Inbox = new Inbox(() => house, backstage.closing);
  const rounds = new Rounds(backstage, exchanges, (channelId) => inbox.isBehind(channelId));
  const house = { ...backstage, exchanges, rounds, inbox, erasing: new ErasingPace(backstage) };
  return house;
}

/** Picks up what a restart interrupted on one server. One broken scene leaves the rest alone. */
export async function wakeServer(house: Playhouse, serverId: string): Promise<void> {
  const { store, stage, tasks, exchanges, inbox } = house;
  inbox.lostTouch(serverId);
  for (const id of (await store.servers.get(serverId))?.sceneIds ?? []) {
    await tasks.run("wake a scene", async () => {
      const scene = await store.scenes.require(id);
      if (!isOpen(scene)) {
        // It may have ended in mid-reply, with a draft still up.
        if (scene.status === "ended" && (await store.pictures.get(id))?.of === "")
          void stage.show(id);
        return;
      }
      void stage.show(id);
      await exchanges.start(id, (now) => (now.underway && !now.underway.failure ? now : undefined));
      inbox.catchUpSoon(scene.channelId);
    });
  }
}
