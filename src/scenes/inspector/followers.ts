import { LRUCache } from "lru-cache";
import type { Scene } from "../../story/scene.ts";
import type { SecretRoll } from "../../story/secret-rolls.ts";

/** Sends an owner or co-owner the Inspector, until the token of their last interaction expires. */
interface Follower {
  ownerId: string;
  until: number;
  /** `news` is the number of an exchange, or a secret roll. */
  send(scene: Scene, news: number | SecretRoll): Promise<void>;
}

/** The owners who want the Inspector after each exchange. */
export class InspectorFollowers {
  readonly #byScene = new LRUCache<string, Follower[]>({ max: 10_000 });

  renew(sceneId: string, follower: Follower): void {
    this.forget(sceneId, follower.ownerId);
    this.#byScene.set(sceneId, [...(this.#byScene.get(sceneId) ?? []), follower]);
  }

  /** Forgets a scene's followers: all of them, or only this member. */
  forget(sceneId: string, memberId?: string): void {
    const others = this.#byScene.get(sceneId)?.filter(({ ownerId }) => ownerId !== memberId);
    if (memberId && others) this.#byScene.set(sceneId, others);
    else this.#byScene.delete(sceneId);
  }

  async notify(scene: Scene, news: number | SecretRoll, now: number): Promise<void> {
    const current = (this.#byScene.get(scene.id) ?? []).filter(
      ({ ownerId, until }) => scene.followerIds.includes(ownerId) && now < until,
    );
    await Promise.all(current.map((follower) => follower.send(scene, news)));
  }
}
