import { isDeepStrictEqual } from "node:util";
import type { Hit } from "../../story/limits.ts";
import { isKnownMember, UNKNOWN_SENDER } from "../../story/players.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import type { Playhouse } from "../playhouse.ts";
import type { Backstage } from "../ports.ts";

/** The open round's authors. Untraced proxy posts share one account, or each name would be fresh. */
export const payersOf = ({ arrivals }: Scene): string[] => [
  ...new Set(arrivals.map(({ authorId }) => (isKnownMember(authorId) ? authorId : UNKNOWN_SENDER))),
];

/** Says who pays for the exchange that is underway. */
export const paidBy = (payers: string[], scene: Scene): Scene => ({
  ...scene,
  underway: scene.underway && { ...scene.underway, payers },
});

/** Adds the limits that held a round back. Each stays until it lifts, and so is told only once. */
export async function noteHits({ store, limits }: Backstage, sceneId: string, hits: Hit[]) {
  if (hits.length === 0 && !(await store.scenes.require(sceneId)).hits?.length) return;
  await store.changeScene(sceneId, async (scene) => {
    const members = new Set([...(scene.hits ?? []), ...hits].map(({ memberId }) => memberId));
    const standing: Hit[] = [];
    for (const memberId of members) {
      const hit = await limits.hitBy(scene.serverId, memberId);
      if (hit && hit.memberId === memberId) standing.push(hit);
    }
    return isDeepStrictEqual(standing, scene.hits) ? scene : { ...scene, hits: standing };
  });
}

/** A server's limits or models have changed, so rounds that were held back may now go on. */
export async function reviewHeldRounds({ store, tasks, rounds }: Playhouse, serverId: string) {
  for (const id of (await store.servers.get(serverId))?.sceneIds ?? []) {
    void tasks.run("review a held round", async () => {
      const scene = await store.scenes.require(id);
      if (isOpen(scene) && scene.hits?.length) await rounds.review(id);
    });
  }
}
