import {
  type AutocompleteInteraction,
  RESTJSONErrorCodes as Code,
  type Interaction,
} from "discord.js";
import type { Logger } from "pino";
import { ignoring } from "../../bot/errors.ts";
import { InteractionAnswer } from "../../bot/interactions/answer.ts";
import { answersOf, formIdOf } from "../../bot/interactions/forms.ts";
import type { Download } from "../../bot/interactions/uploads.ts";
import { Refusal } from "../../lib/refusal.ts";
import { clip } from "../../lib/text.ts";
import { type Access, authorize, needsScene } from "../../scenes/access.ts";
import { sceneById } from "../../scenes/lookups.ts";
import { assertNotErasing } from "../../scenes/new-scene.ts";
import { assertReadable, sceneIn } from "../../scenes/status.ts";
import { serverOf } from "../../servers/library/servers.ts";
import type { Availability } from "../../storage/availability.ts";
import { outageOf } from "../../storage/faults.ts";
import { UnreadableRecord } from "../../storage/records.ts";
import { suggestionsFor } from "../../story/typed-names.ts";
import type { Call, CommonServices, Context, OptionalServices } from "./call.ts";
import { cancel } from "./confirm.ts";
import type { Feature } from "./declare.ts";
import { LargeUploads } from "./large-uploads.ts";
import { assertNoOutage, outageRefusal, tellOfOutage } from "./outages.ts";
import { RefusedForms } from "./refused-forms.ts";
import { routerFor } from "./router.ts";

const FAULT = "Something went wrong in Troupe. Try again; the host's log has the details.";
const DAMAGED =
  "Something that Troupe saved here cannot be read, and is left as it is; the host's log names it. If it holds up this scene, use `/scene end` and start anew, or use a thread.";

interface Parts {
  features: readonly Feature[];
  download: Download;
  availability: Availability;
  log: Logger;
}

/** Handles every interaction, and so is the one place that checks access and catches errors. */
export class Dispatcher {
  readonly #common: CommonServices;
  readonly #optional: OptionalServices;
  readonly #availability: Availability;
  readonly #log: Logger;
  readonly #uploads: LargeUploads;
  readonly #features: readonly Feature[];
  readonly #refusedForms = new RefusedForms();
  readonly #router: ReturnType<typeof routerFor>;

  constructor(
    common: CommonServices,
    optional: OptionalServices,
    { features, download, availability, log }: Parts,
  ) {
    const own = { commands: [], actions: [cancel, this.#refusedForms.action] };
    this.#common = common;
    this.#optional = optional;
    this.#availability = availability;
    this.#log = log;
    this.#uploads = new LargeUploads(download);
    this.#features = features;
    this.#router = routerFor(common.store, [own, ...features]);
  }

  handle(interaction: Interaction): Promise<void> {
    return interaction.isAutocomplete() ? this.#suggest(interaction) : this.#answer(interaction);
  }

  /** Forgets what a member has typed into forms. */
  forget(memberId: string): void {
    this.#refusedForms.forget(memberId);
  }

  async #suggest(interaction: AutocompleteInteraction): Promise<void> {
    const choices = await this.#bestMatches(interaction).catch((error: unknown) => {
      this.#explain(error);
      return [];
    });
    // Suggestions cannot be deferred. Late ones are dropped, and the next keystroke asks again.
    await interaction.respond(choices).catch(ignoring(Code.UnknownInteraction));
  }

  /** The suggestions that best match the typed text. They need the same access as the command. */
  async #bestMatches(interaction: AutocompleteInteraction) {
    if (!interaction.inCachedGuild() || this.#availability.outage) return [];
    const command = this.#router.commandOf(interaction);
    const context = await contextFor(this.#common, interaction);
    await assertAccess(context, command.access);
    const { name, value } = interaction.options.getFocused(true);
    const all = (await command.options[name]?.suggest?.(context, interaction.options)) ?? [];
    return suggestionsFor(all, value)
      .slice(0, 25)
      .map((it) => ({ name: clip(it.name, 100), value: it.id }));
  }

  async #answer(interaction: Exclude<Interaction, AutocompleteInteraction>): Promise<void> {
    const { clock, inbox, followers } = this.#optional;
    const at = clock.now();
    const answer = new InteractionAnswer(interaction, clock);
    let call: Call | undefined;
    let stopTelling: (() => void) | undefined;
    try {
      if (!interaction.inCachedGuild()) {
        throw new Refusal("Troupe plays only in servers that it has joined. Invite it first.");
      }
      if (!this.#router.isUrgent(interaction)) assertNoOutage(this.#availability);
      stopTelling = tellOfOutage(this.#availability, answer);
      await inbox.beforeCommand(interaction.channelId ?? "", interaction.id);
      const route = await this.#router.route(interaction);
      call = {
        ...(await contextFor(this.#common, interaction, route.sceneId)),
        id: interaction.id,
        locale: interaction.locale,
        at,
        answer,
        download: this.#uploads.downloadFor(interaction.id),
        channel: interaction.channel,
      };
      await assertAccess(call, route.access);
      await call.modelProvider.limits.allowedServers.refresh(call.server);
      const used = (route.uses ?? []).map((name) => [name, this.#optional[name]]);
      await route.run({ ...call, ...Object.fromEntries(used) });
      if (answer.form) this.#refusedForms.opened(interaction.user.id, answer.form);
    } catch (error) {
      const kept = interaction.isModalSubmit()
        ? this.#refusedForms.offer(
            interaction.user.id,
            formIdOf(interaction),
            answersOf(interaction),
          )
        : {};
      await answer.tell({ ...kept, content: this.#explain(error) });
    } finally {
      stopTelling?.();
      this.#uploads.release(interaction.id);
    }
    if (!call) return;
    for (const feature of this.#features) feature.afterAny?.({ ...call, followers });
  }

  /** What to tell the person. Anything but a refusal is logged. */
  #explain(error: unknown): string {
    if (error instanceof Refusal) return error.message;
    this.#log.error({ err: error }, "A command failed");
    const outage = outageOf(error);
    if (outage) return outageRefusal(outage);
    return error instanceof UnreadableRecord ? DAMAGED : FAULT;
  }
}

async function contextFor(
  services: CommonServices,
  interaction: Interaction<"cached">,
  sceneId?: string,
): Promise<Context> {
  const { store } = services;
  const { guildId: serverId, member, memberPermissions } = interaction;
  const channelId = interaction.channelId ?? "";
  await assertNotErasing(store, serverId);
  const [server, scene] = await Promise.all([
    serverOf(store, serverId),
    sceneId === undefined ? sceneIn(store, channelId) : sceneById(store, sceneId),
  ]);
  if (sceneId !== undefined && scene?.serverId !== serverId) {
    throw new Refusal("That belongs to no scene on this server. See `/scene list`.");
  }
  const actor = {
    id: member.id,
    name: member.displayName,
    administrator: memberPermissions.has("Administrator"),
    manager: memberPermissions.has("ManageGuild"),
    managesChannel: memberPermissions.has("ManageChannels"),
    gm: server.gmRoleId !== null && member.roles.cache.has(server.gmRoleId),
  };
  return { ...services, actor, server, serverId, channelId, scene };
}

/** Refuses a member who lacks the access. A damaged scene is reported, not taken for none. */
async function assertAccess({ store, actor, channelId, scene }: Context, access: Access) {
  if (!scene && needsScene(access)) await assertReadable(store, channelId);
  authorize(access, actor, scene);
}
