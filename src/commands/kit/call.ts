import type { GuildTextBasedChannel } from "discord.js";
import type { Answer } from "../../bot/interactions/answer.ts";
import type { Download } from "../../bot/interactions/uploads.ts";
import type { Access, Actor, SceneAccess } from "../../scenes/access.ts";
import type { Playhouse } from "../../scenes/playhouse.ts";
import type { Store } from "../../storage/store.ts";
import type { Scene } from "../../story/scene.ts";
import type { Server } from "../../story/server.ts";

/** Who is asking, and where. */
export interface Context {
  house: Playhouse;
  store: Store;
  actor: Actor;
  server: Server;
  serverId: string;
  channelId: string;
  /** The scene that a button or message belongs to, or else the one in this channel. */
  scene: Scene | undefined;
}

/** What a handler is given. */
export interface Call extends Context {
  /** Null where Discord does not show the channel to the bot. */
  channel: GuildTextBasedChannel | null;
  /** The interaction's own, which sorts among posts. */
  id: string;
  /** When the interaction arrived. */
  at: number;
  answer: Answer;
  download: Download;
}

/** Access that depends on a scene is granted only where there is one. */
export type CallWith<A extends Access> = A extends SceneAccess ? Call & { scene: Scene } : Call;

/** For code that runs only where access has already found a scene. */
export function sceneOf({ scene }: Context): Scene {
  if (!scene) throw new Error("This needs an access that is granted in a scene");
  return scene;
}
