import type { AutocompleteInteraction } from "discord.js";
import { clip } from "../../lib/text.ts";
import { foldName } from "../../story/lookup.ts";
import { admit, contextOf } from "./admit.ts";
import type { CommonServices } from "./call.ts";
import type { Router } from "./router.ts";

/** The best matches for what is being typed. They need the same access as the command itself. */
export async function suggest(
  services: CommonServices,
  router: Router,
  interaction: AutocompleteInteraction,
) {
  if (!interaction.inCachedGuild()) return [];
  const command = router.commandOf(interaction);
  const context = await contextOf(services, interaction);
  await admit(context, command.access);
  const { name, value } = interaction.options.getFocused(true);
  const all = (await command.options[name]?.suggest?.(context, interaction.options)) ?? [];
  const typed = foldName(value);
  return all
    .map((item) => ({ ...item, place: item.id === typed ? 0 : foldName(item.name).indexOf(typed) }))
    .filter(({ place }) => place >= 0)
    .sort((a, b) => a.place - b.place)
    .slice(0, 25)
    .map((item) => ({ name: clip(item.name, 100), value: item.id }));
}
