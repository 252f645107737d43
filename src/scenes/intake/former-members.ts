import type { CoreServices } from "../../servers/core-services.ts";
import { withId } from "../../story/roster.ts";
import { awaitedPlayers, timeLimitOf } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { activeLines } from "../players.ts";

/** While a round goes on waiting, Discord is asked again after this long, then ever less often. */
const FIRST_PAUSE_MS = 15_000;
const LONGEST_PAUSE_MS = 10 * 60_000;

/** Whether an account has left a server, or been removed from it. */
export type HasLeftServer = (serverId: string, memberId: string) => Promise<boolean>;

interface Services extends CoreServices {
  hasLeftServer: HasLeftServer;
}

/**
 * Stops rounds from waiting for someone who is no longer on the server. Discord announces that only
 * to bots with a privileged intent, so it is asked about each player whom a round waits for.
 */
export class FormerMembers {
  readonly #services: Services;
  /** By scene: the head under the round that is being watched, and what cancels the next check. */
  readonly #watches = new Map<string, { head: number; cancel: () => void }>();

  constructor(services: Services) {
    this.#services = services;
  }

  /** Starts to watch the scene's open round, if it is a new one that may wait for someone. */
  watch(scene: Scene): void {
    const { id, head } = scene;
    const watch = this.#watches.get(id);
    if (!mayBeWaiting(scene) || watch?.head === head) return;
    watch?.cancel();
    void this.#services.tasks.run("ask who has left", () => this.#check(id, head, FIRST_PAUSE_MS));
  }

  async #check(sceneId: string, head: number, pause: number): Promise<void> {
    const { store, tasks, hasLeftServer } = this.#services;
    const again = () => this.#check(sceneId, head, Math.min(2 * pause, LONGEST_PAUSE_MS));
    const watch = { head, cancel: tasks.runAfter(pause, "ask who has left", again) };
    this.#watches.set(sceneId, watch);

    const scene = await store.scenes.get(sceneId);
    // A turn with no time limit may wait for ever. The watch starts again when someone acts.
    const isIdle =
      scene?.initiative && pause === LONGEST_PAUSE_MS && timeLimitOf(scene) === Infinity;
    if (!scene || !mayBeWaiting(scene) || isIdle) {
      watch.cancel();
      if (this.#watches.get(sceneId) === watch) this.#watches.delete(sceneId);
      return;
    }
    for (const { id } of awaitedPlayers(scene, await activeLines(store, scene))) {
      if (!(await hasLeftServer(scene.serverId, id))) continue;
      await store.changeScene(sceneId, (now) => ({
        ...now,
        roster: { ...now.roster, left: withId(now.roster.left, id) },
      }));
    }
  }
}

const mayBeWaiting = ({ status, settings, arrivals, initiative }: Scene) =>
  status === "playing" &&
  (initiative !== undefined || (settings.rounds === "everyone" && arrivals.length > 0));
