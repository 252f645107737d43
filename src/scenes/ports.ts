import type { Logger } from "pino";
import type { Models } from "../pipeline/snapshot.ts";
import type { Store } from "../storage/store.ts";
import type { Clock } from "../story/clock.ts";
import type { Speaker } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import type { Followers } from "./followers.ts";
import type { Tasks } from "./tasks.ts";

/** A reply that is still being written. */
export interface Draft {
  /** The message that it will follow. */
  parent: number;
  speaker: Speaker;
  text: string;
}

/** Where the table watches the story. The store is the truth, and the stage catches up with it. */
export interface Stage {
  /** Shows the scene as it is saved, without any draft. Never rejects. */
  show(sceneId: string): Promise<void>;
  /** Shows the branch up to the draft, and the draft. Not every version will be seen. */
  draft(sceneId: string, draft: Draft): void;
  /** Signals that a reply is coming, until the next `draft` or `show`. */
  typing(scene: Scene): void;
}

export interface Backstage {
  store: Store;
  stage: Stage;
  models: Models;
  clock: Clock;
  tasks: Tasks;
  followers: Followers;
  /** Aborted when Troupe shuts down. */
  closing: AbortSignal;
  log: Logger;
}
