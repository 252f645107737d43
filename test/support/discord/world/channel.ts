import { ChannelFlags, ChannelType, GatewayIntentBits, OverwriteType } from "discord.js";
import { Member } from "./member.ts";
import { Message } from "./message.ts";
import { bits, permissionsOf } from "./permissions.ts";
import { WEBHOOKS_PER_CHANNEL, Webhook } from "./webhook.ts";

/** A text channel or a forum. */
export class Channel {
  /** Every message ever posted here by id, the deleted and the ephemeral too. */
  log = new Map();
  /** How often the bot has shown its typing indicator. */
  typingCount = 0;
  deleted = false;
  /** A forum's tags. Once it has any, every post needs one. */
  tags = [];
  #guild;
  #typingUntil = 0;
  #overwrites = new Map();

  constructor(guild, { id = guild.discord.newId(), name, type, nsfw }) {
    this.#guild = guild;
    Object.assign(this, { id, name, type, nsfw });
    guild.discord.channels.set(id, this);
  }

  get guild() {
    return this.#guild;
  }

  get discord() {
    return this.#guild.discord;
  }

  get isThread() {
    return false;
  }

  get isForum() {
    return this.type === ChannelType.GuildForum;
  }

  /** The channel that holds its webhooks and overwrites: a thread's parent, else itself. */
  get home() {
    return this;
  }

  /** What everyone sees, oldest first. */
  get messages() {
    return [...this.log.values()].filter((message) => !message.deleted && !message.ephemeral);
  }

  get pins() {
    return this.messages.filter(({ pinned }) => pinned);
  }

  get threads() {
    return this.#guild.channels.filter((it) => it.parent === this);
  }

  get webhooks() {
    return [...this.discord.webhooks.values()].filter(
      (it) => it.channel === this.home && !it.deleted,
    );
  }

  /** The indicator lasts ten seconds, or until the bot posts. A webhook's post does not end it. */
  get botIsTyping() {
    return this.discord.now() < this.#typingUntil;
  }

  showBotTyping() {
    this.typingCount++;
    this.#typingUntil = this.discord.now() + 10_000;
  }

  transcript() {
    return this.messages.map(({ name, content }) => `${name}: ${content}`);
  }

  permissionsFor(member) {
    return permissionsOf(member, this.home.#overwrites);
  }

  can(member, permission) {
    const needed = bits(["ViewChannel", permission]);
    return (this.permissionsFor(member) & needed) === needed;
  }

  get botSees() {
    return this.can(this.#guild.bot, "ViewChannel");
  }

  get sendPermission() {
    return this.isThread ? "SendMessagesInThreads" : "SendMessages";
  }

  /** Overwrites permissions for a person or a role. */
  deny(target, ...permissions) {
    this.home.#overwrite(target, 0n, bits(permissions));
  }

  allow(target, ...permissions) {
    this.home.#overwrite(target, bits(permissions), 0n);
  }

  denyBot(...permissions) {
    this.deny(this.#guild.bot, ...permissions);
  }

  allowBot(...permissions) {
    this.allow(this.#guild.bot, ...permissions);
  }

  restrictByAge(nsfw = true) {
    this.nsfw = nsfw;
    this.#guild.dispatch("CHANNEL_UPDATE", this.gatewayJson());
  }

  addThread(name, { private: isPrivate = false, owner, id } = {}) {
    const type = isPrivate ? ChannelType.PrivateThread : ChannelType.PublicThread;
    return this.#guild.openThread(this, { id, name, type, owner });
  }

  addPost(title, person, text) {
    const post = this.addThread(title, { owner: person });
    post.post({ id: post.id, member: person }, { content: text });
    return post;
  }

  /** Returns the tag's id. */
  addTag(name, { moderated = false } = {}) {
    const id = this.discord.newId();
    this.tags.push({ id, name, moderated, emoji_id: null, emoji_name: null });
    this.#guild.dispatch("CHANNEL_UPDATE", this.gatewayJson());
    return id;
  }

  delete() {
    this.#guild.dispatch(this.isThread ? "THREAD_DELETE" : "CHANNEL_DELETE", this.toJson());
    const gone = this.isThread ? [this] : [this, ...this.threads, ...this.webhooks];
    for (const each of gone) each.deleted = true;
  }

  post(origin, body) {
    const message = new Message(this, origin, body);
    this.log.set(message.id, message);
    if (message.fromBot && !origin.interaction) this.#typingUntil = 0;
    message.announce("MESSAGE_CREATE");
    return message;
  }

  systemMessage(type, text = "") {
    const member = [...this.#guild.members.values()].at(-1);
    return this.post({ member, type }, { content: text });
  }

  /** A post by somebody else's webhook, such as a proxy bot's. */
  foreignWebhookPost(name, text, { applicationId = null, embeds, attachments } = {}) {
    const webhook =
      this.webhooks.find((it) => it.applicationId === applicationId) ??
      new Webhook(this.home, { name: "Proxy", applicationId });
    return this.post({ webhook, name }, { content: text, embeds, files: attachments });
  }

  unfurl(message) {
    const url = message.content.match(/https?:\/\/\S+/)?.[0] ?? "https://example.com/";
    const preview = { type: "link", url, title: "A link preview" };
    message.revise({ embeds: [...message.embeds, preview] }, { quiet: true });
  }

  bulkDelete(messages) {
    for (const message of messages) message.remove({ announce: false });
    const data = { ids: messages.map(({ id }) => id), channel_id: this.id };
    this.dispatch("MESSAGE_DELETE_BULK", data, GatewayIntentBits.GuildMessages);
  }

  deleteWebhooks() {
    for (const webhook of this.webhooks) webhook.delete();
  }

  moveWebhooksTo(other) {
    for (const webhook of this.webhooks) webhook.moveTo(other.home);
  }

  /** Other applications take every free webhook slot. */
  fillWebhooks() {
    while (this.webhooks.length < WEBHOOKS_PER_CHANNEL) {
      new Webhook(this.home, { name: "Another app", applicationId: this.discord.newId() });
    }
  }

  /** Dispatches an event, unless the bot cannot see this channel. */
  dispatch(type, data, intent) {
    if (this.deleted) throw new Error(`#${this.name} is deleted.`);
    if (this.botSees) this.#guild.dispatch(type, data, intent);
    else this.discord.changed();
  }

  announce() {
    this.#guild.dispatch("CHANNEL_CREATE", this.gatewayJson());
    return this;
  }

  /** The gateway withholds the name of a channel that the bot cannot see. */
  gatewayJson() {
    const hidden = { name: "___hidden___", flags: ChannelFlags.ChannelObfuscated };
    return { ...this.toJson(), ...(!this.botSees && hidden) };
  }

  toJson() {
    return {
      ...this.baseJson(),
      nsfw: this.nsfw,
      position: 0,
      parent_id: null,
      available_tags: this.isForum ? this.tags : undefined,
      permission_overwrites: [...this.#overwrites].map(([id, { type, allow, deny }]) => ({
        id,
        type,
        allow: String(allow),
        deny: String(deny),
      })),
    };
  }

  baseJson() {
    const { id, type, name } = this;
    const lastId = [...this.log.values()].findLast((it) => !it.ephemeral)?.id ?? null;
    return { id, type, name, guild_id: this.#guild.id, flags: 0, last_message_id: lastId };
  }

  #overwrite(target, allow, deny) {
    const old = this.#overwrites.get(target.id) ?? { allow: 0n, deny: 0n };
    const hidden = this.threads.filter((it) => !it.botSees);
    this.#overwrites.set(target.id, {
      type: target instanceof Member ? OverwriteType.Member : OverwriteType.Role,
      allow: (old.allow & ~deny) | allow,
      deny: (old.deny & ~allow) | deny,
    });
    this.#guild.dispatch("CHANNEL_UPDATE", this.gatewayJson());
    for (const thread of hidden) if (!thread.archived) thread.announce();
  }
}
