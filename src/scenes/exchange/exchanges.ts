import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../lib/refusal.ts";
import type { SceneChange, Transaction } from "../../storage/store.ts";
import { explainLimit, type LimitHit } from "../../story/limits.ts";
import type { Scene } from "../../story/scene.ts";
import type { SlotWork, WorkSlot, WorkSlots } from "../slots.ts";
import { assertOpen, assertPlaying } from "../status.ts";
import { beginExchange, payersOf } from "./begin.ts";
import { type ExchangeServices, runToEnd } from "./run-to-end.ts";

interface Services extends ExchangeServices {
  slots: WorkSlots;
}

/** The member who asks for an exchange, and so pays for it. */
export interface Asker {
  sceneId: string;
  actorId: string;
}

const paidBy = (payers: string[], scene: Scene): Scene => ({
  ...scene,
  underway: scene.underway && { ...scene.underway, payers },
});

export interface StoppedWork {
  work: SlotWork;
  /** A command had asked for a reply after that work, and has been called off. */
  waitingReply: boolean;
}

/** Throws the refusal that a command would meet. Whatever it changes is rolled back. */
type Check = (scene: Scene, tx: Transaction) => unknown;

const CHECK_PASSED = new Error("Rolls back what a check has changed");

/** A change that may decline, by returning undefined. */
type Begin = (scene: Scene, tx: Transaction) => Promise<Scene | undefined> | Scene | undefined;

/**
 * Starts and stops exchanges, at most one in each scene. An exchange is put underway by a change to
 * the scene, and then runs outside the scene's queue, so that no other change waits on a model.
 */
export class Exchanges {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  /**
   * Closes the open round and answers it, and returns the limits that hold it back if any do. Nothing
   * happens if the scene has changed since `due` was read, as that change leads to another review.
   */
  async answerRound(due: Scene): Promise<LimitHit[]> {
    const { modelProvider, channelSync, slots } = this.#services;
    const payers = payersOf(due);
    let hits: LimitHit[] = [];
    const started = await this.#start(due.id, "replies", async (scene, tx) => {
      if (!isDeepStrictEqual(scene, due) || slots.hasWaitingCommands(due.id)) return undefined;
      hits = await modelProvider.limits.admit(scene.serverId, payers);
      if (hits.length > 0) return undefined;
      const begun = paidBy(payers, await beginExchange(tx, scene, { kind: "round" }));
      tx.onCommit(() => channelSync.expectReply(begun));
      return begun;
    });
    slots.setRoundWaiting(due.id, !started && hits.length === 0);
    return hits;
  }

  /** Runs the exchange that `change` puts underway. */
  request({ sceneId, actorId }: Asker, change: SceneChange): Promise<void> {
    const { limits } = this.#services.modelProvider;
    const check: Check = async (scene, tx) => {
      assertPlaying(scene);
      const hit = await limits.hitBy(scene.serverId, actorId);
      if (hit) throw new Refusal(explainLimit(hit));
      await change(scene, tx);
    };
    const start = () =>
      this.#startOrRefuse(sceneId, "replies", async (scene, tx) => {
        assertPlaying(scene);
        await limits.admitRequest(scene.serverId, actorId);
        return paidBy([actorId], await change(scene, tx));
      });
    return this.#runWhenFree(sceneId, check, start, true);
  }

  /** Runs the exchange that a restart interrupted, if there is one. */
  async resume(sceneId: string): Promise<void> {
    await this.#start(sceneId, "replies", (scene) =>
      scene.underway && !scene.underway.failure ? scene : undefined,
    );
  }

  /** Does long work on a scene between two exchanges. The next exchange waits for it. */
  async occupy<T>(sceneId: string, work: (scene: Scene, signal: AbortSignal) => Promise<T>) {
    const take = () => this.#takeSlot(sceneId, "records", (scene) => scene);
    const taken = await this.#runWhenFree(sceneId, () => {}, take);
    if (!taken) throw this.#services.slots.refusal(sceneId);
    return work(taken.scene, taken.slot.signal).finally(() => this.#release(sceneId));
  }

  /** `Store.changeScene`, for a change that is refused in an ended scene or during an exchange. */
  changeWhenIdle(sceneId: string, change: SceneChange): Promise<Scene> {
    const { store } = this.#services;
    const ifOpen: SceneChange = (scene, tx) => {
      assertOpen(scene);
      return change(scene, tx);
    };
    return this.#runWhenFree(sceneId, ifOpen, () =>
      store.changeScene(sceneId, (scene, tx) => {
        this.assertIdle(sceneId);
        return ifOpen(scene, tx);
      }),
    );
  }

  /** `changeWhenIdle`, for a change that may put an exchange underway with no reply left to write. */
  changeThenUpdate({ sceneId, actorId }: Asker, check: Check, change: SceneChange): Promise<void> {
    return this.#runWhenFree(sceneId, check, () =>
      this.#startOrRefuse(sceneId, "state", async (scene, tx) => {
        assertOpen(scene);
        return paidBy([actorId], await change(scene, tx));
      }),
    );
  }

  /** Waits for work that has no more replies to write, if any is running. */
  async awaitBackgroundWork(sceneId: string): Promise<void> {
    const slot = this.#services.slots.get(sceneId);
    if (slot?.work !== "replies") await slot?.released;
  }

  isBusy(sceneId: string): boolean {
    return this.#services.slots.get(sceneId) !== undefined;
  }

  assertIdle(sceneId: string): void {
    if (this.isBusy(sceneId)) throw this.#services.slots.refusal(sceneId);
  }

  /** Cancels the model's request, and resolves once the words so far are saved. Undefined if none ran. */
  async stop(sceneId: string): Promise<StoppedWork | undefined> {
    const { slots } = this.#services;
    const waitingReply = slots.stopWaitingReply(sceneId);
    const slot = slots.get(sceneId);
    if (!slot) return undefined;
    const { work } = slot;
    slot.abort();
    await slot.released;
    return { work, waitingReply };
  }

  /**
   * Stops whatever is running, and does `work` before anything else can start or be posted. `work`
   * is given the scene as it was before the stop.
   */
  interrupt(sceneId: string, work: (before: Scene) => Promise<unknown>): Promise<void> {
    const { store, slots, channelSync } = this.#services;
    const stopAndWork = async () => {
      const queued = store.changeScene(sceneId, (scene) => scene);
      // The queue may be waiting for the database, and the model must not write on meanwhile.
      slots.stopWaitingReply(sceneId);
      slots.get(sceneId)?.abort();
      const before = await queued;
      // An exchange that was being started has its slot by now.
      await this.stop(sceneId);
      await work(before);
    };
    return slots.barWhile(sceneId, () => channelSync.holdWhile(sceneId, stopAndWork));
  }

  /**
   * Runs a command, after the background work that holds the scene if there is any. The command is
   * checked first, so that nobody waits for one that will be refused.
   */
  async #runWhenFree<T>(
    sceneId: string,
    check: Check,
    command: () => Promise<T>,
    asksForReply = false,
  ) {
    const { store, slots } = this.#services;
    if (!slots.get(sceneId) && !slots.hasWaitingCommands(sceneId)) return command();
    slots.assertWorthWaiting(sceneId);
    const checking = store.changeScene(sceneId, async (scene, tx) => {
      await check(scene, tx);
      throw CHECK_PASSED;
    });
    await checking.catch((error: unknown) => {
      if (error !== CHECK_PASSED) throw error;
    });
    return slots.runWhenFree(sceneId, asksForReply, command);
  }

  async #startOrRefuse(sceneId: string, work: SlotWork, begin: Begin): Promise<void> {
    if (!(await this.#start(sceneId, work, begin))) throw this.#services.slots.refusal(sceneId);
  }

  async #start(sceneId: string, work: SlotWork, begin: Begin): Promise<boolean> {
    const taken = await this.#takeSlot(sceneId, work, begin);
    if (!taken) return false;
    void this.#services.tasks.run("run an exchange", () =>
      runToEnd(this.#services, taken.scene, taken.slot).finally(() => this.#release(sceneId)),
    );
    return true;
  }

  /** Makes the change and takes the slot, both or neither. */
  async #takeSlot(sceneId: string, work: SlotWork, begin: Begin) {
    const { store, slots } = this.#services;
    let slot: WorkSlot | undefined;
    const scene = await store.changeScene(sceneId, async (before, tx) => {
      const begun = slots.isFree(sceneId) ? await begin(before, tx) : undefined;
      if (!begun) return before;
      tx.onCommit(() => {
        slot = slots.take(sceneId, work);
      });
      return begun;
    });
    return slot && { scene, slot };
  }

  #release(sceneId: string): void {
    void this.#services.channelSync.dropDraft(sceneId);
    this.#services.slots.release(sceneId);
  }
}
