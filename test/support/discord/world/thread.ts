import { ChannelType } from "discord.js";
import { Channel } from "./channel.ts";

/** A thread or a forum post. */
export class Thread extends Channel {
  archived = false;
  locked = false;
  hasBot = false;
  /** The ids of a forum post's tags. */
  appliedTags = [];
  /** The ids of its members other than the bot: whoever has written in it, until a test takes them out. */
  memberIds = new Set();
  #parent;

  constructor(parent, { owner, ...settings }) {
    super(parent.guild, { ...settings, nsfw: parent.nsfw });
    this.#parent = parent;
    this.ownerId = owner?.id ?? parent.guild.ownerId;
    this.hasBot = owner === parent.guild.bot;
    this.createdAt = parent.discord.timestamp();
  }

  get isThread() {
    return true;
  }

  get parent() {
    return this.#parent;
  }

  get home() {
    return this.#parent;
  }

  get botSees() {
    const open = this.type === ChannelType.PublicThread;
    return super.botSees && (open || this.hasBot || this.can(this.guild.bot, "ManageThreads"));
  }

  /** Adds the bot to the thread's members, which lets it see a private one. */
  addBot() {
    if (this.hasBot) return;
    this.hasBot = true;
    this.dispatch("THREAD_CREATE", this.toJson());
  }

  archive() {
    this.update({ archived: true });
  }

  lock() {
    this.update({ locked: true });
  }

  update(changes) {
    Object.assign(this, changes);
    this.dispatch("THREAD_UPDATE", this.toJson());
  }

  post(origin, body) {
    if (this.archived && !origin.interaction) this.update({ archived: false });
    const { bot } = this.guild;
    if ((origin.member === bot && !origin.interaction) || body.content?.includes(`<@${bot.id}>`)) {
      this.addBot();
    }
    if (origin.member && origin.member !== bot) this.memberIds.add(origin.member.id);
    return super.post(origin, body);
  }

  announce() {
    this.dispatch("THREAD_CREATE", { ...this.toJson(), newly_created: this.log.size === 0 });
    return this;
  }

  toJson() {
    const { archived, locked, createdAt } = this;
    const member = { id: this.id, user_id: this.guild.bot.id, join_timestamp: createdAt, flags: 0 };
    return {
      ...this.baseJson(),
      parent_id: this.#parent.id,
      applied_tags: this.#parent.isForum ? this.appliedTags : undefined,
      owner_id: this.ownerId,
      member: this.hasBot ? member : undefined,
      thread_metadata: {
        archived,
        locked,
        auto_archive_duration: 1440,
        archive_timestamp: createdAt,
        create_timestamp: createdAt,
      },
    };
  }
}
