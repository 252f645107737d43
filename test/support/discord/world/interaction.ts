import { randomBytes } from "node:crypto";
import {
  ApplicationCommandType,
  InteractionResponseType as Callback,
  InteractionType,
  MessageType,
} from "discord.js";
import { FILE_LIMIT } from "../rules/messages.ts";

const ACKNOWLEDGE_MS = 3_000;
const TOKEN_MS = 15 * 60_000;

/** One use of a command, component or modal, from its dispatch until its token expires. */
export class Interaction {
  token = randomBytes(48).toString("base64url");
  /** The type of the callback that acknowledged it. */
  callback;
  /** What `@original` means: the response, or the message whose component was used. */
  original;
  followUps = [];
  missed = false;
  /** Whether the bot has sent anything since acknowledging. */
  followed = false;
  #createdAt;
  #timer;
  #unfilled = false;

  /** `source` is the message whose component was used; `label` names it all in a violation. */
  constructor({ person, channel, type, data, source, label }) {
    Object.assign(this, { person, channel, type, data, source, label });
    this.discord = channel.discord;
    this.id = this.discord.newId();
    this.#createdAt = this.discord.now();
  }

  send() {
    const { discord, channel } = this;
    if (!discord.gateway.serves(channel.guild.id) || !channel.guild.hasBot) {
      throw new Error(`The bot is offline, so ${this.label} went nowhere.`);
    }
    discord.interactions.set(this.id, this);
    this.#timer = setTimeout(() => this.#miss(), ACKNOWLEDGE_MS);
    channel.guild.dispatch("INTERACTION_CREATE", this.#toJson(), 0);
  }

  get expired() {
    return this.discord.now() - this.#createdAt > TOKEN_MS;
  }

  /** Whether a deferral still awaits its sequel. */
  get deferred() {
    if (this.callback === Callback.DeferredMessageUpdate) return !this.followed;
    return Boolean(this.original?.loading && !this.original.deleted);
  }

  acknowledge(callback) {
    this.callback = callback;
    clearTimeout(this.#timer);
  }

  checkDeadlines(now = this.discord.now()) {
    const age = now - this.#createdAt;
    if (age > ACKNOWLEDGE_MS) this.#miss();
    const thinking = this.callback === Callback.DeferredChannelMessageWithSource && this.deferred;
    if (age > TOKEN_MS && thinking && !this.#unfilled) {
      this.#unfilled = true;
      this.#blame("unfilled", `${this.label} was deferred and never filled in`);
    }
  }

  post(body) {
    const origin = { member: this.channel.guild.bot, interaction: this, type: this.#messageType };
    const message = this.channel.post(origin, body);
    if (message.ephemeral) this.person.receive(message);
    return message;
  }

  metadataJson() {
    const owners = { 0: this.channel.guild.id };
    const { id, type } = this;
    return { id, type, user: this.person.user, authorizing_integration_owners: owners };
  }

  get #messageType() {
    if (this.type !== InteractionType.ApplicationCommand) return MessageType.Default;
    const slash = this.data.type === ApplicationCommandType.ChatInput;
    return slash ? MessageType.ChatInputCommand : MessageType.ContextMenuCommand;
  }

  #miss() {
    if (this.callback || this.missed) return;
    this.missed = true;
    clearTimeout(this.#timer);
    this.#blame(10062, `${this.label} was not acknowledged within 3 seconds`);
    this.discord.changed();
  }

  /** Nothing can be answered in a channel that has gone. */
  #blame(code, why) {
    this.discord.referee.record(code, !this.channel.deleted && why);
  }

  #toJson() {
    const { channel, person } = this;
    const { user: _user, ...metadata } = this.metadataJson();
    const permissions = String(channel.permissionsFor(person));
    return {
      ...metadata,
      application_id: this.discord.applicationId,
      token: this.token,
      version: 1,
      context: 0,
      data: this.data,
      guild: { id: channel.guild.id, locale: "en-US", features: [] },
      channel_id: channel.id,
      channel: { ...channel.toJson(), permissions },
      member: { ...person.toJson(), permissions },
      message: this.source?.toJson(true),
      app_permissions: String(channel.permissionsFor(channel.guild.bot)),
      attachment_size_limit: FILE_LIMIT,
      entitlements: [],
      locale: person.locale ?? "en-US",
      guild_locale: "en-US",
    };
  }
}
