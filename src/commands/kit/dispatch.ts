import type { AutocompleteInteraction, ChatInputCommandInteraction, Interaction } from "discord.js";
import { Answer } from "../../bot/answer.ts";
import { readCustomId } from "../../bot/custom-id.ts";
import { answersOf } from "../../bot/forms.ts";
import type { Download } from "../../bot/uploads.ts";
import { type Access, authorize, needsScene } from "../../scenes/access.ts";
import { sceneIn } from "../../scenes/lifecycle.ts";
import type { Playhouse } from "../../scenes/playhouse.ts";
import { serverOf } from "../../scenes/servers.ts";
import { foldName } from "../../story/lookup.ts";
import { Refusal } from "../../story/refusal.ts";
import { clip } from "../../story/text.ts";
import type { Context } from "./call.ts";
import { cancel } from "./confirm.ts";
import type { Action, Command, Feature } from "./declare.ts";
import { SecondTries } from "./second-try.ts";

type InServer = Interaction<"cached">;
type Request = Exclude<InServer, AutocompleteInteraction>;

const FAULT = "Something went wrong in Troupe. Try again; the host's log has the details.";
const UNKNOWN = "Troupe does not know that one. See `/help` for what it can do.";

/** The one way in for every interaction, and so the one place that checks access and catches. */
export class Dispatcher {
  readonly #house: Playhouse;
  readonly #download: Download;
  readonly #secondTries = new SecondTries();
  readonly #commands: Map<string, Command>;
  readonly #actions: Map<string, Action>;

  constructor(house: Playhouse, download: Download, features: readonly Feature[]) {
    const byName = <T extends { name: string }>(all: T[]) => new Map(all.map((x) => [x.name, x]));
    const own = [cancel, this.#secondTries.action];
    this.#house = house;
    this.#download = download;
    this.#commands = byName(features.flatMap(({ commands }) => commands));
    this.#actions = byName([...own, ...features.flatMap(({ actions }) => actions ?? [])]);
  }

  async handle(interaction: Interaction): Promise<void> {
    if (interaction.isAutocomplete()) {
      const choices = interaction.inCachedGuild() ? await this.#suggest(interaction) : [];
      return interaction.respond(choices);
    }
    const answer = new Answer(interaction, this.#house.clock);
    try {
      if (!interaction.inCachedGuild()) {
        throw new Refusal("Troupe plays only in servers that it has joined. Invite it first.");
      }
      await this.#run(interaction, answer);
      if (answer.form) this.#secondTries.opened(interaction.user.id, answer.form);
    } catch (error) {
      const kept = interaction.isModalSubmit()
        ? this.#secondTries.offer(interaction.user.id, interaction.customId, answersOf(interaction))
        : {};
      await answer.tell({ ...kept, content: this.#explain(error) });
    }
  }

  async #run(interaction: Request, answer: Answer): Promise<void> {
    const tools = { answer, download: this.#download, channel: interaction.channel };
    if (interaction.isChatInputCommand()) {
      const command = this.#commandOf(interaction);
      const context = await this.#admit(interaction, command.access);
      return command.run({ ...context, ...tools }, interaction.options);
    }
    if (interaction.isCommand()) throw new Refusal(UNKNOWN);

    const { action: name, args } = readCustomId(interaction.customId);
    const action = this.#actions.get(name);
    if (!action) throw new Refusal(UNKNOWN);
    const sceneId = needsScene(action.access) ? (args[0] ?? "") : undefined;
    const context = await this.#admit(interaction, action.access, sceneId);
    const answers = interaction.isModalSubmit() ? answersOf(interaction) : { texts: {}, files: {} };
    const picked = (interaction.isStringSelectMenu() && interaction.values[0]) || "";
    return action.run({ ...context, ...tools }, { ...answers, args, picked });
  }

  async #suggest(interaction: AutocompleteInteraction<"cached">) {
    try {
      const command = this.#commandOf(interaction);
      const context = await this.#admit(interaction, command.access);
      const { name, value } = interaction.options.getFocused(true);
      const all = (await command.options[name]?.suggest?.(context, interaction.options)) ?? [];
      const typed = foldName(value);
      const place = (item: { name: string }) => foldName(item.name).indexOf(typed);
      return all
        .filter((item) => place(item) >= 0 || item.id === typed)
        .sort((a, b) => place(a) - place(b))
        .slice(0, 25)
        .map((item) => ({ name: clip(item.name, 100), value: item.id }));
    } catch (error) {
      this.#explain(error);
      return [];
    }
  }

  #commandOf({ commandName, options }: ChatInputCommandInteraction | AutocompleteInteraction) {
    const name = [commandName, options.getSubcommand(false)].filter(Boolean).join(" ");
    const command = this.#commands.get(name);
    if (!command) throw new Refusal(UNKNOWN);
    return command;
  }

  async #admit(interaction: InServer, access: Access, sceneId?: string): Promise<Context> {
    const house = this.#house;
    const { store } = house;
    const { guildId: serverId, member, memberPermissions } = interaction;
    const channelId = interaction.channelId ?? "";
    const [server, scene] = await Promise.all([
      serverOf(store, serverId),
      sceneId === undefined ? sceneIn(store, channelId) : store.scenes.get(sceneId),
    ]);
    if (sceneId !== undefined && scene?.serverId !== serverId) {
      throw new Refusal("That belongs to no scene on this server.");
    }
    const actor = {
      id: member.id,
      name: member.displayName,
      manager: memberPermissions.has("ManageGuild"),
      managesChannel: memberPermissions.has("ManageChannels"),
      gm: server.gmRoleId !== null && member.roles.cache.has(server.gmRoleId),
    };
    authorize(access, actor, scene);
    return { house, store, actor, server, serverId, channelId, scene };
  }

  #explain(error: unknown): string {
    if (error instanceof Refusal) return error.message;
    this.#house.log.error({ err: error }, "A command failed");
    return FAULT;
  }
}
