import { block, bold, literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import { bullets, counted } from "../../lib/text.ts";
import { visibleCampaigns } from "../../scenes/campaign/visible.ts";
import type { FlowObstacle } from "../../scenes/ports.ts";
import { campaignOf } from "../../story/campaign.ts";
import { mentionOwner, type Scene } from "../../story/scene.ts";
import type { Context } from "../kit/call.ts";
import { screen } from "../kit/screen.ts";
import { whereabouts } from "../scene-options.ts";
import { campaignsFor } from "./options.ts";

const WHY_NOT: Record<FlowObstacle, string> = {
  readers:
    "a role or member that can read this channel may be unable to read that one. Allow them View Channel and Read Message History there",
  "private thread": "it is in a private thread",
  age: "its channel is age-restricted, and this one is not",
  deleted: "its channel is deleted",
  unknown: "Troupe cannot see its channel now",
};

const ONLY_VISIBLE = "-# Scenes in channels that you cannot read are never listed or counted.";

/** What `here`, a scene of the same campaign, has of `scene`. */
async function memoryOf({ audiences }: Context, scene: Scene, here: Scene): Promise<string> {
  if (scene.id === here.id) return "This scene.";
  const obstacle = await audiences.obstacle(scene.channelId, here.channelId);
  return obstacle ? `Not remembered here: ${WHY_NOT[obstacle]}.` : "Remembered here.";
}

export const campaignScreen = screen({
  name: "campaign",
  access: "anyone",
  async layout(call, [id]) {
    const campaigns = call.server.campaigns.filter((it) => it.id === id);
    const [campaign] = await visibleCampaigns(call, { campaigns });
    if (!campaign) throw new Refusal("There is no such campaign. See `/campaign list`.");
    const here = campaign.scenes.find((it) => it.id === call.scene?.id);
    const lines = await Promise.all(
      campaign.scenes.map(async (scene) => {
        const memory = here ? ` ${await memoryOf(call, scene, here)}` : "";
        return `${literal(scene.title)}: ${whereabouts(scene)}.${memory}`;
      }),
    );
    return {
      title: campaign.name,
      blocks: [
        `A campaign, owned by ${mentionOwner(campaign)}.`,
        block(
          "Scenes",
          bullets(lines) || "Add one with `/campaign join` or `/scene start campaign:`.",
        ),
        ONLY_VISIBLE,
      ],
    };
  },
});

export const campaignListScreen = screen({
  name: "campaigns",
  access: "anyone",
  async layout(call) {
    const here = call.scene && campaignOf(call.server, call.scene.id);
    const lines = (await campaignsFor(call)).map((it) => {
      const scenes =
        counted(it.scenes.length, "scene") + (it.id === here?.id ? ", with this one" : "");
      return `${bold(it.name)}: ${scenes}, owned by ${mentionOwner(it)}`;
    });
    return {
      title: "Campaigns",
      blocks: [bullets(lines) || "None yet. `/campaign start` makes one.", ONLY_VISIBLE],
    };
  },
});
