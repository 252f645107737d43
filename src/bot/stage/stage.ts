import type { Backstage, Draft, Stage } from "../../scenes/ports.ts";
import type { Scene } from "../../story/scene.ts";
import { likenessOf, paint } from "./paint.ts";
import { signsOf } from "./signs.ts";
import type { Venue, Venues } from "./venue.ts";

/** Keeps a stream within the 30 webhook posts a minute that a channel is said to allow. */
const DRAFT_INTERVAL_MS = 2000;

/** The indicator lasts ten seconds. */
const TYPING_INTERVAL_MS = 8000;

/** Waits before painting again after Discord has failed. After the last, the next change tries. */
const RETRY_MS = [0, 2000, 10_000, 60_000];

/** What is in motion in one scene's channel. */
interface Motion {
  draft?: Draft | undefined;
  /** Requests to Discord go one at a time, in order. */
  line: Promise<void>;
  /** A painting that is waiting in line will see any newer draft, so no second one is needed. */
  waiting?: Promise<void> | undefined;
  stopTyping?: (() => void) | undefined;
  /** Set while it is too soon to paint another draft, or to try again. */
  stopResting?: (() => void) | undefined;
}

type Services = Pick<Backstage, "store" | "clock" | "tasks" | "log">;

export class DiscordStage implements Stage {
  readonly #services: Services;
  readonly #venues: Venues;
  readonly #motions = new Map<string, Motion>();
  /** The scenes whose channel could not be posted in when last tried, with their servers. */
  readonly #blocked = new Map<string, string>();
  readonly #curtains = new Set<{ sceneId: string }>();

  constructor(services: Services, venues: Venues) {
    this.#services = services;
    this.#venues = venues;
  }

  show(sceneId: string): Promise<void> {
    return this.#paintSoon(sceneId, this.#motionOf(sceneId));
  }

  dropDraft(sceneId: string): Promise<void> {
    const motion = this.#motionOf(sceneId);
    motion.draft = undefined;
    still(motion);
    return this.#paintSoon(sceneId, motion);
  }

  draft(sceneId: string, draft: Draft): void {
    const motion = this.#motionOf(sceneId);
    motion.draft = draft;
    if (motion.stopResting) return;
    still(motion);
    void this.#paintSoon(sceneId, motion);
    motion.stopResting = this.#services.clock.after(DRAFT_INTERVAL_MS, () => {
      motion.stopResting = undefined;
      if (motion.draft && motion.draft !== draft) this.draft(sceneId, motion.draft);
    });
  }

  typing(scene: Scene): void {
    const motion = this.#motionOf(scene.id);
    if (motion.stopTyping) return;
    motion.stopTyping = this.#services.clock.after(TYPING_INTERVAL_MS, () => {
      motion.stopTyping = undefined;
      this.typing(scene);
    });
    void this.#inLine(scene.id, motion, "show the typing indicator", async () => {
      const venue = await this.#venueOf(scene);
      if (typeof venue !== "string") await venue.typing();
    });
  }

  async obstacle(scene: Scene): Promise<string | undefined> {
    const venue = await this.#venueOf(scene);
    return typeof venue === "string" ? venue : undefined;
  }

  async behindCurtain(sceneId: string, change: () => Promise<void>): Promise<void> {
    const curtain = { sceneId };
    this.#curtains.add(curtain);
    try {
      await change();
    } finally {
      this.#curtains.delete(curtain);
      void this.show(sceneId);
    }
  }

  async isAgeRestricted(scene: Scene): Promise<boolean> {
    const venue = await this.#venueOf(scene);
    return typeof venue !== "string" && venue.ageRestricted;
  }

  /** Permissions have changed on a server, so what was held back may now go out. */
  tryBlocked(serverId: string): void {
    for (const [sceneId, server] of this.#blocked) if (server === serverId) void this.show(sceneId);
  }

  close(): void {
    for (const motion of this.#motions.values()) still(motion);
  }

  async #venueOf({ id, channelId, serverId }: Scene): Promise<Venue | string> {
    const venue = await this.#venues.open(channelId);
    if (typeof venue !== "string") this.#blocked.delete(id);
    else if (!this.#blocked.has(id)) {
      this.#blocked.set(id, serverId);
      this.#services.log.warn({ scene: id }, venue);
    }
    return venue;
  }

  #motionOf(sceneId: string): Motion {
    const motion = this.#motions.get(sceneId) ?? { line: Promise.resolve() };
    this.#motions.set(sceneId, motion);
    return motion;
  }

  #inLine(sceneId: string, motion: Motion, what: string, job: () => Promise<void>): Promise<void> {
    const before = motion.line;
    const line = this.#services.tasks.run(what, async () => {
      try {
        await before;
        await job();
      } finally {
        const busy = motion.draft || motion.stopTyping || motion.stopResting;
        if (motion.line === line && !busy) this.#motions.delete(sceneId);
      }
    });
    motion.line = line;
    return line;
  }

  #paintSoon(sceneId: string, motion: Motion, failures = 0): Promise<void> {
    motion.waiting ??= this.#inLine(sceneId, motion, "post to a scene's channel", async () => {
      motion.waiting = undefined;
      try {
        await this.#paint(sceneId, motion);
      } catch (error) {
        this.#tryAgain(sceneId, motion, failures);
        throw error;
      }
    });
    return motion.waiting;
  }

  #tryAgain(sceneId: string, motion: Motion, failures: number): void {
    const wait = RETRY_MS[failures];
    if (wait === undefined) return;
    const again = () => void this.#paintSoon(sceneId, motion, failures + 1);
    if (wait === 0) {
      again();
      return;
    }
    motion.stopResting?.();
    motion.stopResting = this.#services.clock.after(wait, () => {
      motion.stopResting = undefined;
      again();
    });
  }

  async #paint(sceneId: string, motion: Motion): Promise<void> {
    const { store } = this.#services;
    const { draft } = motion;
    const scene = await store.scenes.get(sceneId);
    if (!scene) return void this.#blocked.delete(sceneId);
    if ([...this.#curtains].some((it) => it.sceneId === sceneId)) return;
    const signs = await signsOf(store, scene);
    const picture = await store.pictures.get(sceneId);
    // The notice counts players' messages, which can be deleted without the scene changing.
    const upToDate = !draft && picture?.of === likenessOf(scene, signs) && !picture.aside;
    if (upToDate || scene.status === "saved") return;
    const venue = await this.#venueOf(scene);
    if (typeof venue !== "string") await paint(store, venue, scene, draft, signs);
  }
}

function still(motion: Motion): void {
  motion.stopTyping?.();
  motion.stopResting?.();
  motion.stopTyping = undefined;
  motion.stopResting = undefined;
}
