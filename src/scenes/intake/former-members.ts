import { LRUCache } from "lru-cache";
import type { CoreServices } from "../../servers/core-services.ts";
import { isKnownMember } from "../../story/players.ts";
import { withId } from "../../story/roster.ts";
import { awaitedPlayers, timeLimitOf } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { partyOf } from "../party.ts";
import { activeLines } from "../players.ts";

/** While a round goes on waiting, Discord is asked again after this long, then ever less often. */
const FIRST_PAUSE_MS = 15_000;
const LONGEST_PAUSE_MS = 10 * 60_000;

/** A round asks about this many silent members at most, so a large party takes several. */
const SILENT_IN_A_ROUND = 5;

/** Whether an account has left a server, or been removed from it. */
export type HasLeftServer = (serverId: string, memberId: string) => Promise<boolean>;

interface Services extends CoreServices {
  hasLeftServer: HasLeftServer;
}

/**
 * Marks a player who is no longer on the server as having left the scene. Discord announces that only
 * to bots with a privileged intent, so it is asked: about the party's silent members as a round opens,
 * and about those whom a round waits for as long as it does.
 */
export class FormerMembers {
  readonly #services: Services;
  /** By scene: the head under the round that is being watched, and what cancels the next check. */
  readonly #watches = new Map<string, { head: number; cancel: () => void }>();
  /** By scene: the head under the latest round that opened, and when each silent member was asked about. */
  readonly #silent = new LRUCache<string, { head: number; askedAt: Map<string, number> }>({
    max: 10_000,
  });

  constructor(services: Services) {
    this.#services = services;
  }

  /** Does nothing unless the scene's open round is a new one. */
  watch(scene: Scene): void {
    void this.#services.tasks.run("ask who has left", () => this.#checkSilent(scene));
    const { id, head } = scene;
    const watch = this.#watches.get(id);
    if (!mayBeWaiting(scene) || watch?.head === head) return;
    watch?.cancel();
    void this.#services.tasks.run("ask who has left", () =>
      this.#checkAwaited(id, head, FIRST_PAUSE_MS),
    );
  }

  async #checkAwaited(sceneId: string, head: number, pause: number): Promise<void> {
    const { store, tasks } = this.#services;
    const again = () => this.#checkAwaited(sceneId, head, Math.min(2 * pause, LONGEST_PAUSE_MS));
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
    const awaited = awaitedPlayers(scene, await activeLines(store, scene));
    for (const { id } of awaited) await this.#askAbout(scene, id);
  }

  async #checkSilent(scene: Scene): Promise<void> {
    const { store, clock } = this.#services;
    const { head, status, arrivals } = scene;
    const earlier = this.#silent.get(scene.id);
    if (status !== "playing" || arrivals.length === 0 || earlier?.head === head) return;
    const askedAt = earlier?.askedAt ?? new Map<string, number>();
    this.#silent.set(scene.id, { head, askedAt });

    const party = await partyOf(store, scene);
    const lastAsked = (id: string) => askedAt.get(id) ?? 0;
    const due = [...new Set(party.map(({ id }) => id))]
      .filter((id) => isKnownMember(id) && !party.some((it) => it.id === id && it.active))
      .filter((id) => !askedAt.has(id) || clock.now() - lastAsked(id) >= LONGEST_PAUSE_MS)
      .sort((a, b) => lastAsked(a) - lastAsked(b))
      .slice(0, SILENT_IN_A_ROUND);
    for (const id of due) askedAt.set(id, clock.now());
    for (const id of due) await this.#askAbout(scene, id);
  }

  async #askAbout({ id, serverId }: Scene, memberId: string): Promise<void> {
    const { store, hasLeftServer } = this.#services;
    if (!(await hasLeftServer(serverId, memberId))) return;
    await store.changeScene(id, (now) => ({
      ...now,
      roster: { ...now.roster, left: withId(now.roster.left, memberId) },
    }));
  }
}

const mayBeWaiting = ({ status, settings, arrivals, initiative }: Scene) =>
  status === "playing" &&
  (initiative !== undefined || (settings.rounds === "everyone" && arrivals.length > 0));
