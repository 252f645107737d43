import {
  ApplicationCommandOptionType,
  ApplicationCommandType,
  ApplicationIntegrationType,
  InteractionContextType,
  type RESTPutAPIApplicationCommandsJSONBody,
} from "discord.js";
import type { Command, Feature } from "./declare.ts";

/** By default, a new application also offers its commands in servers that the bot is not in. */
const IN_SERVERS = {
  contexts: [InteractionContextType.Guild],
  integration_types: [ApplicationIntegrationType.GuildInstall],
};

/** The commands under a parent such as `scene`. With none given, those that have no parent. */
export const commandsUnder = (features: readonly Feature[], parent?: string): Command[] =>
  features
    .flatMap((feature) => feature.commands)
    .filter(({ name }) => (parent ? name.startsWith(`${parent} `) : !name.includes(" ")));

const declarationOf = ({ name, description, options }: Command) => ({
  name: name.replace(/^\S+ /, ""),
  description,
  options: Object.entries(options).map(([name, { declaration, required }]) => ({
    ...declaration,
    name,
    required,
  })),
});

export function commandTree(features: readonly Feature[]): RESTPutAPIApplicationCommandsJSONBody {
  const groups = features.flatMap((feature) => Object.entries(feature.groups ?? {}));
  const type = ApplicationCommandOptionType.Subcommand as const;
  const parents = groups.map(([name, description]) => {
    const options = commandsUnder(features, name).map((it) => ({ type, ...declarationOf(it) }));
    return { name, description, options };
  });
  const onMessages = features
    .flatMap((feature) => feature.messageCommands ?? [])
    .map(({ name }) => ({ type: ApplicationCommandType.Message as const, name }));
  const all = [...parents, ...commandsUnder(features).map(declarationOf), ...onMessages];
  return all.map((command) => ({ ...command, ...IN_SERVERS }));
}
