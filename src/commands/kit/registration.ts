import {
  ApplicationCommandOptionType,
  ApplicationCommandType,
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
  const contexts = [InteractionContextType.Guild];

  const parents = groups.map(([name, description]) => ({
    name,
    description,
    contexts,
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
      contexts,
      options: optionsOf(command),
    }));
  const onMessages = features
    .flatMap((feature) => feature.messageCommands ?? [])
    .map(({ name }) => ({ type: ApplicationCommandType.Message as const, name, contexts }));
  return [...parents, ...lone, ...onMessages];
}
