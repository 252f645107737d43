import { quoted, Refusal } from "../../lib/refusal.ts";
import { changeServer, newId } from "../../servers/library/servers.ts";
import type { Store } from "../../storage/store.ts";
import {
  type Campaign,
  campaignById,
  campaignOf,
  runsCampaign,
  whoRuns,
  withCampaign,
  withSceneJoined,
  withSceneLeft,
} from "../../story/campaign.ts";
import { sameName } from "../../story/lookup.ts";
import { theOwners } from "../../story/owners.ts";
import { isOwner } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import type { Server } from "../../story/server.ts";
import type { Actor } from "../access.ts";
import { scenesWithIds } from "../status.ts";
import { type Viewer, visibleScenes } from "../visible.ts";
import { areCopies } from "./copies.ts";
import { visibleCampaigns } from "./visible.ts";

interface Asking extends Viewer {
  store: Store;
  server: Server;
}

const changeCampaigns = (
  { store, server }: Asking,
  change: (now: Server) => Campaign[] | Promise<Campaign[]>,
) => changeServer(store, server.id, async (now) => ({ ...now, campaigns: await change(now) }));

/** A scene that is being deleted is already off its server's list. */
function assertListed(server: Server, scene: Scene): void {
  if (!server.sceneIds.includes(scene.id)) {
    throw new Refusal("That scene has been deleted. See `/scene list`.");
  }
}

export function assertMayAddScenes(actor: Actor, campaign: Pick<Campaign, "ownerId">): void {
  if (runsCampaign(actor, campaign)) return;
  throw new Refusal(
    `Only ${whoRuns(campaign)} can add a scene to it. Share the scene with one of them, with \`/scene owner share:true\`, and ask them to use \`/campaign join\`.`,
  );
}

/** Starts a campaign. `first` is a scene of the actor's that is in none. */
export async function startCampaign(
  asking: Asking & { at: number },
  name: string,
  first?: Scene,
): Promise<void> {
  if (!name) throw new Refusal("Give the campaign a name.");
  const { actor, at } = asking;
  const campaign = { id: newId(), name, ownerId: actor.id, startedAt: at, sceneIds: [] };
  await changeCampaigns(asking, async (now) => {
    // A hidden campaign may have the same name, since a refusal would give it away.
    const namesakes = now.campaigns.filter((it) => sameName(it.name, name));
    if ((await visibleCampaigns(asking, { campaigns: namesakes })).length > 0) {
      throw new Refusal(
        `There is already a campaign ${quoted(name)}. Choose another name, or use \`/campaign join\`.`,
      );
    }
    const campaigns = withCampaign(now.campaigns, campaign);
    if (!first) return campaigns;
    assertListed(now, first);
    return withSceneJoined(campaigns, campaign.id, first.id);
  });
}

async function assertNoCopyIn(asking: Asking, campaign: Campaign, scene: Scene): Promise<void> {
  const { store } = asking;
  for (const other of await scenesWithIds(store, campaign.sceneIds)) {
    if (!(await areCopies(store, scene, other))) continue;
    const [shown] = await visibleScenes(asking, [other]);
    throw new Refusal(
      `${shown ? quoted(shown.title) : "Another copy of this story"} is in that campaign, and the cast would remember twice what the two share. To go on with this one instead, first take that one out with \`/campaign leave scene:\`.`,
    );
  }
}

/** It takes both sides' consent, since each side's story reaches the other. */
export async function joinCampaign(asking: Asking, id: string, scene: Scene): Promise<void> {
  if (!isOwner(scene, asking.actor.id)) {
    throw new Refusal(
      `Adding a scene to a campaign takes one of its owners. Ask ${theOwners(scene)} to share it with you, with \`/scene owner share:true\`.`,
    );
  }
  if (scene.status === "saved") {
    throw new Refusal(
      "That scene is only saved. Bring it into a channel with `/scene open` first.",
    );
  }
  await changeCampaigns(asking, async (now) => {
    const campaign = campaignById(now.campaigns, id);
    assertMayAddScenes(asking.actor, campaign);
    assertListed(now, scene);
    const campaigns = withSceneJoined(now.campaigns, id, scene.id);
    await assertNoCopyIn(asking, campaign, scene);
    return campaigns;
  });
}

export const mayTakeOut = (actor: Actor, campaign: Pick<Campaign, "ownerId">, scene: Scene) =>
  isOwner(scene, actor.id) || runsCampaign(actor, campaign);

/** Either side can end it alone. Resolves with the name of the campaign that the scene has left. */
export async function leaveCampaign(asking: Asking, scene: Scene): Promise<string> {
  let name = "";
  await changeCampaigns(asking, (now) => {
    const campaign = campaignOf(now, scene.id);
    if (!campaign) throw new Refusal("That scene is in no campaign. See `/campaign list`.");
    if (!mayTakeOut(asking.actor, campaign, scene)) {
      throw new Refusal(
        `Taking a scene out is for ${theOwners(scene)} and for ${whoRuns(campaign)}. Ask one of them.`,
      );
    }
    name = campaign.name;
    return withSceneLeft(now.campaigns, scene.id);
  });
  return name;
}

export function assertMayDelete(actor: Actor, campaign: Pick<Campaign, "ownerId">): void {
  if (!runsCampaign(actor, campaign)) throw new Refusal(`Only ${whoRuns(campaign)} can delete it.`);
}

/** Resolves with its name and the scenes that it had, which all stay. */
export async function deleteCampaign(asking: Asking, id: string) {
  let deleted = campaignById(asking.server.campaigns, id);
  await changeCampaigns(asking, ({ campaigns }) => {
    deleted = campaignById(campaigns, id);
    assertMayDelete(asking.actor, deleted);
    return campaigns.filter((it) => it.id !== id);
  });
  return { name: deleted.name, scenes: await scenesWithIds(asking.store, deleted.sceneIds) };
}

/** A campaign goes by the channel that a scene is in now, so a move must not widen who reads it. */
export async function assertMayMove({ server, audiences, channelId }: Asking, scene: Scene) {
  const campaign = campaignOf(server, scene.id);
  if (!campaign || (await audiences.mayFlow(scene.channelId, channelId))) return;
  throw new Refusal(
    `That scene is part of ${quoted(campaign.name)}, and Troupe cannot be sure that everyone here could read its channel. From here, its story could reach the campaign's more open scenes. Open it in <#${scene.channelId}>, or first take it out with \`/campaign leave scene:\`.`,
  );
}
