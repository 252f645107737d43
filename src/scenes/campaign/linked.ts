import { serverOf } from "../../servers/library/servers.ts";
import type { Store } from "../../storage/store.ts";
import { campaignOf } from "../../story/campaign.ts";
import type { Scene } from "../../story/scene.ts";
import type { ChannelAudiences, ChannelSync } from "../ports.ts";
import { scenesWithIds } from "../status.ts";

interface Services {
  store: Store;
  channelSync: Pick<ChannelSync, "audiences">;
}

/** The other scenes of a scene's campaign, whoever may see them, in the order in which they joined. */
export async function otherScenes(store: Store, scene: Scene): Promise<Scene[]> {
  const ids = campaignOf(await serverOf(store, scene.serverId), scene.id)?.sceneIds ?? [];
  const others = ids.filter((id) => id !== scene.id);
  return others.length > 0 ? scenesWithIds(store, others) : [];
}

/** The scenes whose story, state and lorebooks may reach `scene`: those in channels that are no more private. */
export async function linkedScenes({ store, channelSync }: Services, scene: Scene) {
  const others = await otherScenes(store, scene);
  const mayFlow = await Promise.all(
    others.map((other) => channelSync.audiences.mayFlow(other.channelId, scene.channelId)),
  );
  return others.filter((_, at) => mayFlow[at]);
}

/** Of a campaign's scenes, the last to have joined that may reach a channel. */
export async function latestReaching(
  audiences: ChannelAudiences,
  scenes: readonly Scene[],
  channelId: string,
): Promise<Scene | undefined> {
  for (const scene of scenes.toReversed()) {
    if (await audiences.mayFlow(scene.channelId, channelId)) return scene;
  }
  return undefined;
}
