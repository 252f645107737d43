import { ErasingPace } from "./erasing-pace.ts";
import { Exchanges } from "./exchange/exchanges.ts";
import { Inbox } from "./intake/inbox.ts";
import { Rounds } from "./intake/rounds.ts";
import type { Backstage } from "./ports.ts";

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
