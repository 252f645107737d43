import { serverOf } from "../../servers/library/servers.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import { campaignOf } from "../../story/campaign.ts";
import type { Scene } from "../../story/scene.ts";
import type { ModelServices } from "../ports.ts";

type Services = Pick<ModelServices, "store" | "channelSync">;

/** The other scenes of a scene's campaign, whoever may see them, in the order in which they joined. */
export async function otherScenes(store: Services["store"], scene: Scene): Promise<Scene[]> {
  const ids = campaignOf(await serverOf(store, scene.serverId), scene.id)?.sceneIds ?? [];
  const others = ids.filter((id) => id !== scene.id);
  const read = await Promise.all(others.map((id) => store.scenes.get(id).catch(unlessUnreadable)));
  return read.flatMap((it) => it ?? []);
}

/** The scenes whose story, state and lorebooks may reach `scene`: those in channels that are no more private. */
export async function linkedScenes({ store, channelSync }: Services, scene: Scene) {
  const others = await otherScenes(store, scene);
  const mayFlow = await Promise.all(
    others.map((other) => channelSync.audiences.mayFlow(other.channelId, scene.channelId)),
  );
  return others.filter((_, at) => mayFlow[at]);
}
