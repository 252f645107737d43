import type { Store } from "../../storage/store.ts";
import type { Campaign } from "../../story/campaign.ts";
import type { Scene } from "../../story/scene.ts";
import type { Server } from "../../story/server.ts";
import { scenesWithIds } from "../status.ts";
import { type Viewer, visibleScenes } from "../visible.ts";

/** A campaign as one member may know it. It has no `sceneIds`, so that no count gives a scene away. */
export interface VisibleCampaign extends Omit<Campaign, "sceneIds"> {
  scenes: Scene[];
}

/** A member's own campaigns, and those with a scene that they may see. A manager also has empty ones. */
export async function visibleCampaigns(
  viewer: Viewer & { store: Store },
  { campaigns }: Pick<Server, "campaigns">,
): Promise<VisibleCampaign[]> {
  const { store, actor } = viewer;
  const all = await scenesWithIds(
    store,
    campaigns.flatMap((it) => it.sceneIds),
  );
  const visible = new Set(await visibleScenes(viewer, all));
  return campaigns.flatMap(({ sceneIds, ...campaign }) => {
    const own = all.filter(({ id }) => sceneIds.includes(id));
    const scenes = own.filter((it) => visible.has(it));
    const isKnown =
      scenes.length > 0 || campaign.ownerId === actor.id || (actor.manager && own.length === 0);
    return isKnown ? [{ ...campaign, scenes }] : [];
  });
}
