import { z } from "zod";
import { quoted, Refusal } from "../lib/refusal.ts";
import { NO_OWNER } from "./scene.ts";

export const CAMPAIGN_NAME_LIMIT = 60;
export const CAMPAIGNS_PER_SERVER = 100;
/** Every exchange in a campaign reads and searches all of its scenes. */
export const SCENES_PER_CAMPAIGN = 100;

/** A group of one server's scenes that are one story. Only this record says which scenes those are. */
export const campaignSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** `NO_OWNER` once its owner has erased their data. */
  ownerId: z.string(),
  startedAt: z.number(),
  /** In the order in which they joined. */
  sceneIds: z.array(z.string()),
});

export type Campaign = z.infer<typeof campaignSchema>;

type Campaigns = readonly Campaign[];

export const campaignOf = ({ campaigns }: { campaigns: Campaigns }, sceneId: string) =>
  campaigns.find(({ sceneIds }) => sceneIds.includes(sceneId));

/** Whether someone may add scenes to a campaign, take any out, and delete it. */
export const runsCampaign = (
  who: { id: string; manager: boolean },
  { ownerId }: Pick<Campaign, "ownerId">,
) => who.manager || who.id === ownerId;

export const whoRuns = ({ ownerId }: Pick<Campaign, "ownerId">): string =>
  ownerId === NO_OWNER ? "a manager" : `the campaign's owner, <@${ownerId}>, or a manager`;

export function withCampaign(campaigns: Campaigns, campaign: Campaign): Campaign[] {
  if (campaigns.length >= CAMPAIGNS_PER_SERVER) {
    throw new Refusal(
      `A server can have ${CAMPAIGNS_PER_SERVER} campaigns. Make room with \`/campaign delete\`.`,
    );
  }
  return [...campaigns, campaign];
}

export function campaignById(campaigns: Campaigns, id: string): Campaign {
  const campaign = campaigns.find((it) => it.id === id);
  if (!campaign) throw new Refusal("That campaign has been deleted. See `/campaign list`.");
  return campaign;
}

export function withSceneJoined(campaigns: Campaigns, id: string, sceneId: string): Campaign[] {
  const campaign = campaignById(campaigns, id);
  const present = campaignOf({ campaigns }, sceneId);
  if (present) {
    const advice = present.id === id ? "" : " Take it out first, with `/campaign leave`.";
    throw new Refusal(`That scene is already part of ${quoted(present.name)}.${advice}`);
  }
  if (campaign.sceneIds.length >= SCENES_PER_CAMPAIGN) {
    throw new Refusal(
      `A campaign can have ${SCENES_PER_CAMPAIGN} scenes. Take one out with \`/campaign leave scene:\`, or start another campaign.`,
    );
  }
  const joined = { ...campaign, sceneIds: [...campaign.sceneIds, sceneId] };
  return campaigns.map((it) => (it.id === id ? joined : it));
}

export const withSceneLeft = (campaigns: Campaigns, sceneId: string): Campaign[] =>
  campaigns.map((it) => ({ ...it, sceneIds: it.sceneIds.filter((id) => id !== sceneId) }));

/** A campaign outlasts its owner's erasure, as a scene does. Managers can still run it. */
export const campaignsWithout = (campaigns: Campaigns, memberId: string): Campaign[] =>
  campaigns.map((it) => (it.ownerId === memberId ? { ...it, ownerId: NO_OWNER } : it));
