import {
  type Client,
  RESTJSONErrorCodes as Code,
  ComponentType,
  type GuildTextBasedChannel,
  type Message,
  type REST,
} from "discord.js";
import { LRUCache } from "lru-cache";
import type { Speaker } from "../../story/message.ts";
import { ignoring } from "../errors.ts";
import { botMay, NO_CHANNEL, whyCannotPost } from "../permissions.ts";
import { restWithoutRetries } from "../rest.ts";
import type { Avatars } from "./avatars.ts";
import { botSender, ignoreGonePost, type PostSender, webhookSender } from "./senders.ts";
import { type WebhookAccess, Webhooks } from "./webhooks.ts";

/** What `PostWriter` needs to know of a post in the channel, to recognise one that it sent. */
function seenPostOf(message: Message) {
  const { id, content: text, webhookId, author, applicationId, client } = message;
  const ours = author.id === client.user.id || applicationId === client.application.id;
  const buttonIds = message.components
    .flatMap((row) => (row.type === ComponentType.ActionRow ? row.components : []))
    .map(({ customId }) => customId);
  return { id, text, ours, webhookId, buttonIds };
}

type SeenPost = ReturnType<typeof seenPostOf>;

/** A scene's channel, and the senders that can post in it. */
export interface PostTarget {
  bot: PostSender;
  /** The sender for a new reply: the channel's webhook if it can be used, or else the bot. */
  senderFor(speakerDigest: string): Promise<PostSender>;
  /** The sender that made earlier posts, unless it was a webhook that is gone. */
  senderOf(webhookId: string | null): Promise<PostSender | undefined>;
  /** Deletes a post if there is any way to. */
  remove(webhookId: string | null, postId: string): Promise<void>;
  /** Notes that Discord would not take this speaker's name or avatar on a webhook post. */
  noteRefused(speakerDigest: string): void;
  /** The channel's latest posts, newest first. Without Read Message History, only the bot's own. */
  latestPosts(limit: number): Promise<SeenPost[]>;
  typing(): Promise<unknown>;
}

export class PostTargets {
  readonly webhooks = new Webhooks();
  readonly #client: Client;
  readonly #avatars: Avatars;
  readonly #webhookRest: REST;
  /** Digests of names and avatars that Discord refused. The bot posts for those itself. */
  readonly #refused = new LRUCache<string, true>({ max: 1000 });
  /** By channel: the bot's last few posts as the gateway echoed them, newest first. */
  readonly #echoes = new LRUCache<string, SeenPost[]>({ max: 1000 });

  constructor(client: Client, avatars: Avatars) {
    this.#client = client;
    this.#avatars = avatars;
    this.#webhookRest = restWithoutRetries(client);
  }

  /** Remembers the bot's own posts in channels whose history it may not read. */
  noteOwnPost(message: Message): void {
    const { channel } = message;
    const post = seenPostOf(message);
    if (!post.ours || channel.isDMBased() || botMay(channel, "ReadMessageHistory")) return;
    this.#echoes.set(channel.id, [post, ...(this.#echoes.get(channel.id) ?? [])].slice(0, 5));
  }

  async isAgeRestricted(channelId: string): Promise<boolean> {
    const channel = await this.#find(channelId);
    const home = channel?.isThread() ? channel.parent : channel;
    return !!home && "nsfw" in home && home.nsfw;
  }

  /** The channel to post in, or one sentence on why nothing can be posted there. */
  async open(channelId: string): Promise<PostTarget | string> {
    const channel = await this.#find(channelId);
    if (!channel) return NO_CHANNEL;
    return whyCannotPost(channel) ?? this.#target(channel);
  }

  async #find(channelId: string): Promise<GuildTextBasedChannel | undefined> {
    const channel = await this.#client.channels
      .fetch(channelId)
      .catch(ignoring(Code.UnknownChannel, Code.MissingAccess));
    return channel?.isTextBased() && !channel.isDMBased() ? channel : undefined;
  }

  #target(channel: GuildTextBasedChannel): PostTarget {
    const bot = botSender(channel);
    const avatarOf = (speaker: Speaker) => this.#avatars.urlOf(channel.guildId, speaker);
    const through = (hook: WebhookAccess | undefined) =>
      hook &&
      webhookSender(channel, hook, this.#webhookRest, avatarOf, () =>
        this.webhooks.lost(channel, hook),
      );

    const senderOf = async (id: string | null) =>
      id === null ? bot : through(await this.webhooks.withId(channel, id));

    return {
      bot,
      senderFor: async (speakerDigest) =>
        this.#refused.has(speakerDigest) ? bot : (through(await this.webhooks.in(channel)) ?? bot),
      senderOf,
      async remove(webhookId, postId) {
        await (await senderOf(webhookId))?.remove(postId).catch(ignoreGonePost);
        // Only Manage Messages can delete a lost webhook's posts. Troupe does not ask for it.
        if (botMay(channel, "ManageMessages") && !(await senderOf(webhookId))) {
          await bot.remove(postId).catch(ignoreGonePost);
        }
      },
      noteRefused: (speakerDigest) => void this.#refused.set(speakerDigest, true),
      latestPosts: async (limit) => {
        if (!botMay(channel, "ReadMessageHistory")) return this.#echoes.get(channel.id) ?? [];
        return (await channel.messages.fetch({ limit })).map(seenPostOf);
      },
      typing: () => channel.sendTyping(),
    };
  }
}
