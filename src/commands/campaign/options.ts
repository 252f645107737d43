import { quoted, Refusal } from "../../lib/refusal.ts";
import { clip } from "../../lib/text.ts";
import { type VisibleCampaign, visibleCampaigns } from "../../scenes/campaign/visible.ts";
import { runsCampaign } from "../../story/campaign.ts";
import { bestMatches } from "../../story/typed-names.ts";
import type { Context } from "../kit/call.ts";
import { namedOption } from "../kit/options.ts";

export const campaignsFor = (context: Context) => visibleCampaigns(context, context.server);

/** Two campaigns can have one name, if each was hidden from whoever started the other. */
const asSuggestions = (all: readonly VisibleCampaign[]) =>
  all.map(({ id, name, scenes: [first] }) => {
    const isShared = all.some((other) => other.id !== id && other.name === name);
    return { id, name: isShared && first ? `${name} (${clip(first.title, 35)})` : name };
  });

async function campaignNamed(context: Context, typed: string): Promise<VisibleCampaign> {
  const [campaign, rival] = bestMatches(await campaignsFor(context), typed);
  if (!campaign)
    throw new Refusal(`There is no campaign ${quoted(typed)}. See \`/campaign list\`.`);
  if (rival) throw new Refusal(`${quoted(typed)} fits several campaigns. Pick a suggestion.`);
  return campaign;
}

export const anyCampaign = (description: string) =>
  namedOption(
    description,
    async (context) => asSuggestions(await campaignsFor(context)),
    campaignNamed,
  );

/** It suggests the campaigns that the member runs. Another can be typed, to learn whom to ask. */
export const ownCampaign = (description: string) =>
  namedOption(
    description,
    async (context) =>
      asSuggestions((await campaignsFor(context)).filter((it) => runsCampaign(context.actor, it))),
    campaignNamed,
  );
