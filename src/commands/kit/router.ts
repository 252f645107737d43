import type {
  AutocompleteInteraction,
  ChatInputCommandInteraction,
  ContextMenuCommandInteraction,
  Interaction,
  MessageComponentInteraction,
  ModalSubmitInteraction,
} from "discord.js";
import { readCustomId } from "../../bot/custom-id.ts";
import { answersOf } from "../../bot/interactions/forms.ts";
import { Refusal } from "../../lib/refusal.ts";
import { type Access, needsScene } from "../../scenes/access.ts";
import { messageOfPost } from "../../scenes/lookups.ts";
import type { Store } from "../../storage/store.ts";
import type { ServiceName } from "./call.ts";
import { type Call, sceneOf } from "./call.ts";
import type { Action, Command, Feature, MessageCommand } from "./declare.ts";

/** A handler, ready to run once its access has been checked. */
export interface Route {
  access: Access;
  uses?: readonly ServiceName[] | undefined;
  /** Undefined for the scene in the channel. */
  sceneId?: string | undefined;
  run(call: Call): Promise<void>;
}

function byName<T extends { name: string }>(all: readonly T[]): (name: string) => T {
  const index = new Map(all.map((it) => [it.name, it]));
  if (index.size < all.length) throw new Error("Two handlers share a name");
  return (name) => {
    const found = index.get(name);
    if (!found) throw new Refusal("Troupe does not know that one. See `/help` for what it can do.");
    return found;
  };
}

/** Finds the declaration that an interaction is meant for. */
export class Router {
  readonly #store: Store;
  readonly #command: (name: string) => Command;
  readonly #messageCommand: (name: string) => MessageCommand;
  readonly #action: (name: string) => Action;

  constructor(store: Store, features: readonly Feature[]) {
    this.#store = store;
    this.#command = byName(features.flatMap((it) => it.commands));
    this.#messageCommand = byName(features.flatMap((it) => it.messageCommands ?? []));
    this.#action = byName(features.flatMap((it) => it.actions ?? []));
  }

  commandOf({ commandName, options }: ChatInputCommandInteraction | AutocompleteInteraction) {
    return this.#command([commandName, options.getSubcommand(false)].filter(Boolean).join(" "));
  }

  async route(interaction: Exclude<Interaction, AutocompleteInteraction>): Promise<Route> {
    if (interaction.isChatInputCommand()) {
      const { access, uses, run } = this.commandOf(interaction);
      return { access, uses, run: (call) => run(call, interaction.options) };
    }
    if (interaction.isContextMenuCommand()) return this.#onMessage(interaction);
    if (interaction.isCommand()) {
      throw new Refusal("Troupe has no activity to launch. See `/help` for what it does.");
    }
    return this.#onComponent(interaction);
  }

  async #onMessage({ commandName, targetId }: ContextMenuCommandInteraction): Promise<Route> {
    const { access, run } = this.#messageCommand(commandName);
    const place = await messageOfPost(this.#store, targetId);
    if (!place) {
      throw new Refusal(
        "That message is not part of a story. Try a character's or a player's post.",
      );
    }
    return {
      access,
      sceneId: place.sceneId,
      run: (call) => run({ ...call, scene: sceneOf(call) }, place.message),
    };
  }

  #onComponent(interaction: MessageComponentInteraction | ModalSubmitInteraction): Route {
    const { action, args } = readCustomId(interaction.customId);
    const { access, uses, run } = this.#action(action);
    const answers = interaction.isModalSubmit() ? answersOf(interaction) : { texts: {}, files: {} };
    const picked = (interaction.isStringSelectMenu() && interaction.values[0]) || "";
    return {
      access,
      uses,
      sceneId: needsScene(access) ? (args[0] ?? "") : undefined,
      run: (call) => run(call, { ...answers, args, picked }),
    };
  }
}
