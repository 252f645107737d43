import { LRUCache } from "lru-cache";
import type { CoreServices } from "../../servers/core-services.ts";
import { isKnownMember } from "../../story/players.ts";
import { withId } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { partyOf } from "../party.ts";
import type { HasLeftServer } from "./former-members.ts";

/** Discord is asked about one member of a scene this often at most. */
const PAUSE_MS = 10 * 60_000;

/** A large party is asked about over several rounds. */
const ASKED_IN_A_ROUND = 5;

interface Services extends CoreServices {
  hasLeftServer: HasLeftServer;
}

/**
 * Takes out of the party whoever is no longer on the server. Discord announces that only to bots with
 * a privileged intent, so it is asked about the party's silent members as each round opens.
 */
export class SilentMembers {
  readonly #services: Services;
  /** By scene: the head under the latest round that opened, and when each member was asked about. */
  readonly #checks = new LRUCache<string, { head: number; askedAt: Map<string, number> }>({
    max: 10_000,
  });

  constructor(services: Services) {
    this.#services = services;
  }

  /** Makes a check, if the scene has a new open round. */
  sceneChanged(scene: Scene): void {
    const { id, head, status, arrivals } = scene;
    const earlier = this.#checks.get(id);
    if (status !== "playing" || arrivals.length === 0 || earlier?.head === head) return;
    const askedAt = earlier?.askedAt ?? new Map<string, number>();
    this.#checks.set(id, { head, askedAt });
    void this.#services.tasks.run("ask who has left", () => this.#check(scene, askedAt));
  }

  async #check(scene: Scene, askedAt: Map<string, number>): Promise<void> {
    const { store, clock, hasLeftServer } = this.#services;
    const party = await partyOf(store, scene);
    const lastAsked = (id: string) => askedAt.get(id) ?? 0;
    const due = [...new Set(party.map(({ id }) => id))]
      .filter((id) => isKnownMember(id) && !party.some((it) => it.id === id && it.active))
      .filter((id) => !askedAt.has(id) || clock.now() - lastAsked(id) >= PAUSE_MS)
      .sort((a, b) => lastAsked(a) - lastAsked(b))
      .slice(0, ASKED_IN_A_ROUND);
    for (const id of due) askedAt.set(id, clock.now());
    for (const id of due) {
      if (!(await hasLeftServer(scene.serverId, id))) continue;
      await store.changeScene(scene.id, (now) => ({
        ...now,
        roster: { ...now.roster, left: withId(now.roster.left, id) },
      }));
    }
  }
}
