import {
  ApplicationCommandOptionType,
  ApplicationCommandType,
  ApplicationIntegrationType,
  InteractionContextType,
  type RESTPutAPIApplicationCommandsJSONBody,
} from "discord.js";
import type { Command, Feature } from "./declare.ts";

const optionsOf = ({ options }: Command) =>
  Object.entries(options).map(([name, { declaration, required }]) => ({
    ...declaration,
    name,
    required,
  }));

/** The command tree as Discord takes it. */
export function registration(features: readonly Feature[]): RESTPutAPIApplicationCommandsJSONBody {
  const commands = features.flatMap((feature) => feature.commands);
  const groups = features.flatMap((feature) => Object.entries(feature.groups ?? {}));
  // Left unsaid, a new application also offers its commands in servers that the bot is not in.
  const where = {
    contexts: [InteractionContextType.Guild],
    integration_types: [ApplicationIntegrationType.GuildInstall],
  };

  const parents = groups.map(([name, description]) => ({
    name,
    description,
    ...where,
    options: commands
      .filter((command) => command.name.startsWith(`${name} `))
      .map((command) => ({
        type: ApplicationCommandOptionType.Subcommand as const,
        name: command.name.slice(name.length + 1),
        description: command.description,
        options: optionsOf(command),
      })),
  }));
  const lone = commands
    .filter(({ name }) => !name.includes(" "))
    .map((command) => ({
      name: command.name,
      description: command.description,
      ...where,
      options: optionsOf(command),
    }));
  const onMessages = features
    .flatMap((feature) => feature.messageCommands ?? [])
    .map(({ name }) => ({ type: ApplicationCommandType.Message as const, name, ...where }));
  return [...parents, ...lone, ...onMessages];
}
