import type { Logger } from "pino";
import type { Clock } from "../lib/clock.ts";
import type { Tasks } from "../lib/tasks.ts";
import type { OnWait } from "../models/chat.ts";
import type { WaitReason } from "../models/wait-reason.ts";
import type { Models } from "../pipeline/snapshot.ts";
import type { Supply } from "../servers/endpoints/model-provider.ts";
import type { Store } from "../storage/store.ts";
import type { Step } from "../story/exchange.ts";
import type { Speaker } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import type { Followers } from "./inspector/followers.ts";
import type { ReadHistory } from "./intake/catch-up.ts";
import type { Proxies } from "./intake/proxies.ts";

/** A reply that is still being written. */
export interface Draft {
  /** The message that it will follow. */
  parent: number;
  speaker: Speaker;
  text: string;
  outcomes: readonly string[];
}

/** Where the table watches the story. The store is the truth, and the stage catches up with it. */
export interface ChannelSync {
  /** Catches up with the scene as it is saved. Never rejects. */
  show(sceneId: string): Promise<void>;
  /** The same, once a draft has been saved or given up. It also ends the typing indicator. */
  dropDraft(sceneId: string): Promise<void>;
  /** Shows nothing new until `change` is through, and then catches up. */
  behindCurtain(sceneId: string, change: () => Promise<void>): Promise<void>;
  isAgeRestricted(scene: Scene): Promise<boolean>;
  /** Why nothing can be posted for this scene, if that is so. */
  obstacle(scene: Scene): Promise<string | undefined>;
  /** Resolves once there is room for work that nobody is waiting on. */
  lull(): Promise<void>;
  /** Whether posts can be made, as far as is known without asking. */
  isReady(scene: Scene): boolean;
  /** A round has closed. For a moment, nothing is shown that would delay the reply's first words. */
  expectReply(scene: Scene): void;
  /** Shows the branch up to the draft, and the draft. Not every version will be seen. */
  draft(sceneId: string, draft: Draft): void;
  /** Signals that a reply is coming, until the next `draft` or `dropDraft`. */
  typing(scene: Scene): void;
  /**
   * Says why that reply's words have not come, or that there is no longer a reason. The stage tells
   * the table once it has waited long enough. Ignored except from `typing` until the next `draft`
   * or `dropDraft`, and until told otherwise the reason is "slow".
   */
  waiting(scene: Scene, reason: WaitReason): void;
}

/** What erasing must reach outside the store and the scenes. */
export interface Leftovers {
  /** Deletes these pictures at Discord. */
  dropAvatars(hashes: readonly string[]): Promise<void>;
  /** Forgets downloaded images, and what a member has typed into forms. */
  dropCaches(memberId?: string): void;
}

export type ExchangeResult = "completed" | "stopped" | "failed";

/** Counts the work that is done, for the host's metrics. */
export interface Meter {
  exchange(result: ExchangeResult, ms: number): void;
  step(step: Step): void;
}

export interface Backstage extends Supply {
  store: Store;
  stage: ChannelSync;
  clock: Clock;
  /** Draws from 0 up to 1. */
  dice(): number;
  loadImage(url: string): Promise<string | undefined>;
  readHistory: ReadHistory;
  proxies: Proxies;
  tasks: Tasks;
  followers: Followers;
  leftovers: Leftovers;
  meter: Meter;
  /** Aborted when Troupe shuts down. */
  closing: AbortSignal;
  log: Logger;
}

/** What one piece of work that calls models is given. */
export interface Equipped extends Backstage {
  models: Models;
}

export async function equip(
  backstage: Backstage,
  scene: Scene,
  payers?: readonly string[],
  onWait?: OnWait,
): Promise<Equipped> {
  return { ...backstage, models: await backstage.modelsFor(scene.serverId, payers, scene, onWait) };
}
