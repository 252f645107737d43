import { randomBytes } from "node:crypto";
import { GatewayIntentBits } from "discord.js";

export const WEBHOOKS_PER_CHANNEL = 15;

export class Webhook {
  deleted = false;
  /** Whether the bot has been answered 10015 for it, and so knows. */
  knownDeleted = false;
  /** Whether someone other than the bot has moved it. */
  moved = false;
  token = randomBytes(48).toString("base64url");
  #channel;

  constructor(channel, { name, avatar, applicationId = null }) {
    Object.assign(this, { id: channel.discord.newId(), name, avatar, applicationId });
    this.#channel = channel;
    channel.discord.webhooks.set(this.id, this);
    this.announce();
  }

  get channel() {
    return this.#channel;
  }

  get ours() {
    return this.applicationId === this.#channel.discord.applicationId;
  }

  moveTo(channel) {
    this.announce();
    this.#channel = channel;
    this.moved = true;
    this.announce();
  }

  delete() {
    this.deleted = true;
    this.announce();
  }

  announce() {
    const { guild, id } = this.#channel;
    guild.dispatch("WEBHOOKS_UPDATE", { channel_id: id }, GatewayIntentBits.GuildWebhooks);
  }

  /** Discord withholds the token of another application's webhook, but not of a person's. */
  toJson() {
    const { discord, guild, id } = this.#channel;
    return {
      id: this.id,
      type: 1,
      name: this.name,
      avatar: null,
      channel_id: id,
      guild_id: guild.id,
      application_id: this.applicationId,
      user: this.ours ? discord.botUser : undefined,
      token: this.ours || !this.applicationId ? this.token : undefined,
    };
  }
}
