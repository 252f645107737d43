import type { GuildTextBasedChannel } from "discord.js";
import type { InteractionAnswer } from "../../bot/interactions/answer.ts";
import type { Download } from "../../bot/interactions/uploads.ts";
import type { Clock } from "../../lib/clock.ts";
import type { Eraser } from "../../privacy/erase.ts";
import type { Access, Actor, SceneAccess } from "../../scenes/access.ts";
import type { ChapterWriter } from "../../scenes/chapters/chapter-writer.ts";
import type { Exchanges } from "../../scenes/exchange/exchanges.ts";
import type { Forgetter } from "../../scenes/forgetting/forgetter.ts";
import type { InspectorFollowers } from "../../scenes/inspector/followers.ts";
import type { Inbox } from "../../scenes/intake/inbox.ts";
import type { ChannelAudiences, ChannelSync, FixedPorts, Metrics } from "../../scenes/ports.ts";
import type { ModelProvider } from "../../servers/endpoints/model-provider.ts";
import type { Store } from "../../storage/store.ts";
import type { Scene } from "../../story/scene.ts";
import type { Server } from "../../story/server.ts";

/** The services that every handler is given. It only passes `store` on, and never calls it. */
export interface CommonServices {
  store: Store;
  exchanges: Exchanges;
  modelProvider: ModelProvider;
  audiences: ChannelAudiences;
}

/** The services that a handler is given only if it names them in `uses`. */
export interface OptionalServices {
  channelSync: ChannelSync;
  chapters: ChapterWriter;
  inbox: Inbox;
  metrics: Metrics;
  followers: InspectorFollowers;
  eraser: Eraser;
  forgetter: Forgetter;
  ports: FixedPorts;
  clock: Clock;
  dice(): number;
  /** Aborted when Troupe shuts down. */
  closing: AbortSignal;
}

export type ServiceName = keyof OptionalServices;

/** Who is asking, and where. */
export interface Context extends CommonServices {
  actor: Actor;
  server: Server;
  serverId: string;
  channelId: string;
  /** The scene that a button or message belongs to, or else the one in this channel. */
  scene: Scene | undefined;
}

/** One interaction as its handler sees it. */
export interface Call extends Context {
  /** Null where Discord does not show the channel to the bot. */
  channel: GuildTextBasedChannel | null;
  /** The interaction's id, which can be compared with posts' ids to tell which came first. */
  id: string;
  /** The language that this person has set Discord to, such as `pt-BR`. */
  locale: string;
  /** When the interaction arrived. */
  at: number;
  answer: InteractionAnswer;
  download: Download;
}

export type CallUsing<U extends ServiceName> = Call & Pick<OptionalServices, U>;

export type SceneCall = Call & { scene: Scene };

/** The call for a handler with this access, which has a scene if the access depends on one. */
export type CallWith<A extends Access, U extends ServiceName = never> = A extends SceneAccess
  ? CallUsing<U> & { scene: Scene }
  : CallUsing<U>;

/** The call's scene, for handlers whose access check has already required one. */
export function sceneOf({ scene }: Context): Scene {
  if (!scene) throw new Error("This needs an access that is granted in a scene");
  return scene;
}
