import {
  type APIWebhook,
  type Client,
  RESTJSONErrorCodes as Code,
  type GuildTextBasedChannel,
  Routes,
} from "discord.js";
import { LRUCache } from "lru-cache";
import { refusedWith } from "../errors.ts";
import { botMay } from "../permissions.ts";

export interface WebhookAccess {
  id: string;
  token: string;
}

/** Threads and forum posts use their parent channel's webhooks. */
const webhookChannelOf = (channel: GuildTextBasedChannel): string =>
  (channel.isThread() && channel.parentId) || channel.id;

/** Finds or creates the one webhook in each channel that posts for all of its characters. */
export class Webhooks {
  readonly #client: Client;
  /** By channel. Scenes in sibling threads share a pending look-up, so only one is created. */
  readonly #current = new LRUCache<string, Promise<WebhookAccess | undefined>>({ max: 10_000 });
  /** By id: every webhook not known to be gone, since only a webhook can edit its own posts. */
  readonly #known = new LRUCache<string, WebhookAccess>({ max: 10_000 });

  constructor(client: Client) {
    this.#client = client;
  }

  /** The channel's webhook. Undefined if the bot may not have one, or there is no room for it. */
  in(channel: GuildTextBasedChannel): Promise<WebhookAccess | undefined> {
    const home = webhookChannelOf(channel);
    const cached = this.#current.get(home);
    if (cached) return cached;
    if (!botMay(channel, "ManageWebhooks")) return Promise.resolve(undefined);

    const lookup = this.#findOrCreate(home);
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

  async #findOrCreate(channelId: string): Promise<WebhookAccess | undefined> {
    const { rest, application } = this.#client;
    const route = Routes.channelWebhooks(channelId);
    try {
      const listed = (await rest.get(route)) as APIWebhook[];
      const own = listed.filter((hook) => hook.application_id === application?.id && hook.token);
      if (own.length === 0) {
        own.push((await rest.post(route, { body: { name: "Troupe" } })) as APIWebhook);
      }
      const hooks = own.flatMap(({ id, token }) => (token ? [{ id, token }] : []));
      for (const hook of hooks) this.#known.set(hook.id, hook);
      return hooks[0];
    } catch (error) {
      const denied = [Code.MissingPermissions, Code.TwoFactorAuthenticationIsRequired];
      const full = [
        Code.MaximumNumberOfWebhooksReached,
        Code.MaximumNumberOfWebhooksPerGuildReached,
      ];
      if (refusedWith(error, ...denied, ...full)) return undefined;
      throw error;
    }
  }
}
