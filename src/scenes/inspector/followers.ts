import { LRUCache } from "lru-cache";
import type { Scene } from "../../story/scene.ts";
import type { SecretRoll } from "../../story/secret-rolls.ts";

/** Sends a scene's owner the Inspector, until the token of their last interaction expires. */
interface Follower {
  ownerId: string;
  until: number;
  /** `news` is the number of an exchange, or a secret roll. */
  send(scene: Scene, news: number | SecretRoll): Promise<void>;
}

/** The owners who want the Inspector after each exchange. */
export class InspectorFollowers {
  readonly #byScene = new LRUCache<string, Follower>({ max: 10_000 });

  renew(sceneId: string, follower: Follower): void {
    this.#byScene.set(sceneId, follower);
  }

  /** Forgets a scene's follower: whoever that is, or only if it is this member. */
  forget(sceneId: string, memberId?: string): void {
    if (!memberId || this.#byScene.get(sceneId)?.ownerId === memberId) {
      this.#byScene.delete(sceneId);
    }
  }

  async notify(scene: Scene, news: number | SecretRoll, now: number): Promise<void> {
    const follower = this.#byScene.get(scene.id);
    const current = follower?.ownerId === scene.ownerId && now < follower.until;
    if (scene.following && current) await follower.send(scene, news);
  }
}
