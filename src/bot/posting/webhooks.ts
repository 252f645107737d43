import {
  type APIWebhook,
  type Client,
  RESTJSONErrorCodes as Code,
  type GuildTextBasedChannel,
  Routes,
} from "discord.js";
import { LRUCache } from "lru-cache";
import { refusedWith } from "../errors.ts";
import { may } from "../permissions.ts";

export interface Hook {
  id: string;
  token: string;
}

/** Threads and forum posts have no webhooks of their own. */
const homeOf = (channel: GuildTextBasedChannel): string =>
  (channel.isThread() && channel.parentId) || channel.id;

/** One webhook in each channel speaks for all of its characters. */
export class Webhooks {
  readonly #client: Client;
  /** By channel. Scenes in sibling threads share a pending look-up, so only one is created. */
  readonly #current = new LRUCache<string, Promise<Hook | undefined>>({ max: 10_000 });
  /** By id: every one seen and not yet known to be gone, since only it can edit its posts. */
  readonly #known = new LRUCache<string, Hook>({ max: 10_000 });

  constructor(client: Client) {
    this.#client = client;
  }

  /** Undefined when the bot may not have one here, or the channel has no room for another. */
  in(channel: GuildTextBasedChannel): Promise<Hook | undefined> {
    const home = homeOf(channel);
    const cached = this.#current.get(home);
    if (cached) return cached;
    if (!may(channel, "ManageWebhooks")) return Promise.resolve(undefined);

    const lookup = this.#findOrCreate(home);
    this.#current.set(home, lookup);
    lookup.catch(() => this.changed(home));
    return lookup;
  }

  async withId(channel: GuildTextBasedChannel, id: string): Promise<Hook | undefined> {
    if (!this.#known.has(id)) await this.in(channel);
    return this.#known.get(id);
  }

  /** Someone created, moved or deleted a webhook in this channel, or changed who may. */
  changed(channelId: string): void {
    this.#current.delete(channelId);
  }

  /** Discord penalises another request to a webhook that it has reported gone. */
  lost(channel: GuildTextBasedChannel, hook: Hook): void {
    this.#known.delete(hook.id);
    this.changed(homeOf(channel));
  }

  async #findOrCreate(channelId: string): Promise<Hook | undefined> {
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
