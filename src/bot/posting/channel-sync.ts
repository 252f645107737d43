import type { WaitReason } from "../../models/wait-reason.ts";
import type { Backstage, ChannelSync, Draft } from "../../scenes/ports.ts";
import type { Scene } from "../../story/scene.ts";
import type { Traffic } from "../traffic.ts";
import type { PostTarget, PostTargets } from "./post-target.ts";
import { reconcile, reconcileDraft, shownDigest } from "./reconcile.ts";
import { statusPostsOf } from "./status-posts.ts";
import { Wait } from "./waiting.ts";

/** Keeps a stream within the 30 webhook posts a minute that a channel is said to allow. */
const DRAFT_INTERVAL_MS = 2000;

/** The indicator lasts ten seconds. */
const TYPING_INTERVAL_MS = 8000;

/** A reply that begins this soon needs no typing indicator, nor a Stop button above it. */
const HUSH_MS = 300;

/** Waits before painting again after Discord has failed. After the last, the next change tries. */
const RETRY_MS = [0, 2000, 10_000, 60_000];

/** What is in motion in one scene's channel. */
interface Motion {
  draft?: Draft | undefined;
  /** Requests to Discord go one at a time, in order. */
  line: Promise<void>;
  /** A painting that is waiting in line will see any newer draft, so no second one is needed. */
  nextPainting?: Promise<void> | undefined;
  /** Set while the table waits for a speaker's first words. */
  wait?: Wait | undefined;
  stopTyping?: (() => void) | undefined;
  /** Set while a reply is expected at any moment. */
  stopHushing?: (() => void) | undefined;
  /** Set while it is too soon to paint another draft, or to try again. */
  stopResting?: (() => void) | undefined;
}

type Services = Pick<Backstage, "store" | "clock" | "tasks" | "log">;

export class DiscordChannelSync implements ChannelSync {
  readonly #services: Services;
  readonly #targets: PostTargets;
  readonly #traffic: Traffic;
  readonly #motions = new Map<string, Motion>();
  /** The scenes whose channel could not be posted in when last tried, with their servers. */
  readonly #blocked = new Map<string, string>();
  readonly #curtains = new Set<{ sceneId: string }>();

  constructor(services: Services, targets: PostTargets, traffic: Traffic) {
    this.#traffic = traffic;
    this.#services = services;
    this.#targets = targets;
  }

  show(sceneId: string): Promise<void> {
    const motion = this.#motionOf(sceneId);
    // A painting follows either: with the typing indicator, or once the draft is dropped.
    return motion.stopHushing || motion.draft ? motion.line : this.#paintSoon(sceneId, motion);
  }

  lull(): Promise<void> {
    return this.#traffic.room();
  }

  isReady({ channelId }: Scene): boolean {
    return this.#targets.isReady(channelId);
  }

  expectReply(scene: Scene): void {
    const { clock } = this.#services;
    const motion = this.#motionOf(scene.id);
    still(motion);
    const stopHushing = clock.after(HUSH_MS, () => {
      motion.stopHushing = undefined;
      this.typing(scene);
    });
    motion.stopHushing = stopHushing;
  }

  dropDraft(sceneId: string): Promise<void> {
    const motion = this.#motionOf(sceneId);
    motion.draft = undefined;
    still(motion);
    return this.#paintSoon(sceneId, motion);
  }

  draft(sceneId: string, draft: Draft): void {
    const motion = this.#motionOf(sceneId);
    const isFirst = !motion.draft;
    motion.draft = draft;
    endWait(motion);
    if (motion.stopResting) return;
    still(motion);
    const painted = isFirst || this.#traffic.hasRoom ? draft : undefined;
    if (painted) void this.#paintSoon(sceneId, motion);
    motion.stopResting = this.#services.clock.after(DRAFT_INTERVAL_MS, () => {
      motion.stopResting = undefined;
      if (motion.draft && motion.draft !== painted) this.draft(sceneId, motion.draft);
    });
  }

  typing(scene: Scene): void {
    const motion = this.#motionOf(scene.id);
    if (!motion.draft)
      motion.wait ??= new Wait(this.#services.clock, () => void this.show(scene.id));
    if (motion.stopTyping || motion.stopHushing) return;
    motion.stopTyping = this.#services.clock.after(TYPING_INTERVAL_MS, () => {
      motion.stopTyping = undefined;
      this.typing(scene);
    });
    void this.#inLine(scene.id, motion, "show the typing indicator", async () => {
      if (this.#traffic.hasRoom) await this.#at(scene, (target) => target.typing());
    });
    // For the Stop button, and whatever else a hush or a busy moment has held back.
    if (this.#traffic.hasRoom) void this.show(scene.id);
  }

  waiting(scene: Scene, reason: WaitReason): void {
    this.#motions.get(scene.id)?.wait?.explain(reason);
  }

  async obstacle(scene: Scene): Promise<string | undefined> {
    const target = await this.#venueOf(scene);
    return typeof target === "string" ? target : undefined;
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

  isAgeRestricted({ channelId }: Scene): Promise<boolean> {
    return this.#targets.isAgeRestricted(channelId);
  }

  /** Permissions have changed on a server, so what was held back may now go out. */
  tryBlocked(serverId: string): void {
    for (const [sceneId, server] of this.#blocked) if (server === serverId) void this.show(sceneId);
  }

  close(): void {
    for (const motion of this.#motions.values()) still(motion);
  }

  async #venueOf({ id, channelId, serverId }: Scene): Promise<PostTarget | string> {
    const target = await this.#targets.open(channelId);
    if (typeof target !== "string") this.#blocked.delete(id);
    else if (!this.#blocked.has(id)) {
      this.#blocked.set(id, serverId);
      this.#services.log.warn({ scene: id }, target);
    }
    return target;
  }

  /** Does nothing where nothing can be posted. */
  async #at(scene: Scene, work: (target: PostTarget) => Promise<unknown>): Promise<void> {
    const target = await this.#venueOf(scene);
    if (typeof target !== "string") await work(target);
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
        const busy = motion.draft || motion.stopTyping || motion.stopHushing || motion.stopResting;
        if (motion.line === line && !busy) this.#motions.delete(sceneId);
      }
    });
    motion.line = line;
    return line;
  }

  #paintSoon(sceneId: string, motion: Motion, failures = 0): Promise<void> {
    motion.nextPainting ??= this.#inLine(sceneId, motion, "post to a scene's channel", async () => {
      motion.nextPainting = undefined;
      try {
        await this.#reconcile(sceneId, motion);
      } catch (error) {
        this.#tryAgain(sceneId, motion, failures);
        throw error;
      }
    });
    return motion.nextPainting;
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

  async #reconcile(sceneId: string, motion: Motion): Promise<void> {
    const { store } = this.#services;
    const { draft } = motion;
    const scene = await store.scenes.get(sceneId);
    if (!scene) return void this.#blocked.delete(sceneId);
    if ([...this.#curtains].some((it) => it.sceneId === sceneId)) return;
    if (scene.status === "saved") return;
    if (draft) return this.#at(scene, (target) => reconcileDraft(store, target, scene, draft));
    const signs = await statusPostsOf(store, scene, motion.wait?.shown);
    const picture = await store.postedStates.get(sceneId);
    // The notice counts players' messages, which can be deleted without the scene changing.
    if (picture?.of === shownDigest(scene, signs) && !picture.aside) return;
    await this.#at(scene, (target) => reconcile(store, target, scene, signs));
  }
}

function endWait(motion: Motion): void {
  motion.wait?.end();
  motion.wait = undefined;
}

function still(motion: Motion): void {
  endWait(motion);
  for (const timer of ["stopTyping", "stopHushing", "stopResting"] as const) {
    motion[timer]?.();
    motion[timer] = undefined;
  }
}
