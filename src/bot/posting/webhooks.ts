import { RESTJSONErrorCodes as Code, type Guild, type GuildTextBasedChannel } from "discord.js";
import { LRUCache } from "lru-cache";
import { refusedWith } from "../errors.ts";
import { botMay } from "../permissions.ts";

export interface WebhookAccess {
  id: string;
  token: string;
}

const NO_WEBHOOK = [
  Code.MissingPermissions,
  Code.TwoFactorAuthenticationIsRequired,
  Code.MaximumNumberOfWebhooksReached,
  Code.MaximumNumberOfWebhooksPerGuildReached,
];

/** Threads and forum posts use their parent channel's webhooks. */
const webhookChannelOf = (channel: GuildTextBasedChannel): string =>
  (channel.isThread() && channel.parentId) || channel.id;

/** Finds or creates the one webhook in each channel that posts for all of its characters. */
export class Webhooks {
  /** By channel. Scenes in sibling threads share a pending look-up, so only one is created. */
  readonly #current = new LRUCache<string, Promise<WebhookAccess | undefined>>({ max: 10_000 });
  /** By id: every webhook not known to be gone, since only a webhook can edit its own posts. */
  readonly #known = new LRUCache<string, WebhookAccess>({ max: 10_000 });

  /** The channel's webhook. Undefined if the bot may not have one, or there is no room for it. */
  in(channel: GuildTextBasedChannel): Promise<WebhookAccess | undefined> {
    const home = webhookChannelOf(channel);
    const cached = this.#current.get(home);
    if (cached) return cached;
    if (!botMay(channel, "ManageWebhooks")) return Promise.resolve(undefined);

    const lookup = this.#findOrCreate(channel.guild, home);
    this.#current.set(home, lookup);
    lookup.catch(() => this.changed(home));
    return lookup;
  }

  async withId(channel: GuildTextBasedChannel, id: string): Promise<WebhookAccess | undefined> {
    if (!this.#known.has(id)) await this.in(channel);
    return this.#known.get(id);
  }

  /** Forgets a channel's webhook, after someone changed its webhooks or its permissions. */
  changed(channelId: string): void {
    this.#current.delete(channelId);
  }

  /** Forgets a webhook that Discord reported gone, since another request to it is penalised. */
  lost(channel: GuildTextBasedChannel, hook: WebhookAccess): void {
    this.#known.delete(hook.id);
    this.changed(webhookChannelOf(channel));
  }

  async #findOrCreate({ channels, client: { application } }: Guild, channel: string) {
    try {
      const listed = await channels.fetchWebhooks(channel);
      const own = [...listed.values()].filter(
        (it) => it.applicationId === application.id && it.token,
      );
      if (own.length === 0) own.push(await channels.createWebhook({ channel, name: "Troupe" }));
      const hooks = own.flatMap(({ id, token }) => (token ? [{ id, token }] : []));
      for (const hook of hooks) this.#known.set(hook.id, hook);
      return hooks[0];
    } catch (error) {
      if (refusedWith(error, ...NO_WEBHOOK)) return undefined;
      throw error;
    }
  }
}
