import {
  type APIMessage,
  type APIMessageTopLevelComponent,
  type Client,
  RESTJSONErrorCodes as Code,
  ComponentType,
  type GuildTextBasedChannel,
  type Message,
  type REST,
  Routes,
} from "discord.js";
import { LRUCache } from "lru-cache";
import type { Speaker } from "../../story/message.ts";
import { refusedWith } from "../errors.ts";
import { barrierIn, may, type PermissionProblem, permissionProblem } from "../permissions.ts";
import { restWithoutRetries } from "../rest.ts";
import type { Avatars } from "./avatars.ts";
import { botVoice, unlessOutOfReach, type Voice, webhookVoice } from "./voices.ts";
import { type Hook, Webhooks } from "./webhooks.ts";

interface SeenPost {
  id: string;
  text: string;
  ours: boolean;
  webhookId: string | null;
  buttonIds: string[];
}

/** A scene's channel, and the ways there are to speak in it. */
export interface PostTarget {
  bot: Voice;
  /** The best voice for a new reply. */
  voiceFor(speaker: Speaker): Promise<Voice>;
  /** The voice that made a panel, if it is still there. */
  voiceOf(webhookId: string | null): Promise<Voice | undefined>;
  /** Deletes a post if there is any way to. */
  remove(webhookId: string | null, postId: string): Promise<void>;
  /** Discord would not take this speaker's name or avatar on a webhook post. */
  refused(speaker: Speaker): void;
  /** The channel's latest posts, newest first. Where it may not read history, only its own. */
  latestPosts(limit: number): Promise<SeenPost[]>;
  typing(): Promise<unknown>;
}

const buttonIdsIn = (rows: readonly APIMessageTopLevelComponent[] = []) =>
  rows
    .flatMap((row) => (row.type === ComponentType.ActionRow ? row.components : []))
    .flatMap((it) => ("custom_id" in it ? [it.custom_id] : []));

export function problemIn(channel: GuildTextBasedChannel): PermissionProblem | undefined {
  const me = channel.guild.members.me;
  if (!me) return undefined;
  const place = { name: channel.name, thread: channel.isThread() };
  return barrierIn(channel) ?? permissionProblem(channel.permissionsFor(me), place);
}

export class PostTargets {
  readonly webhooks: Webhooks;
  readonly #client: Client;
  readonly #avatars: Avatars;
  readonly #webhookRest: REST;
  readonly #refused = new LRUCache<string, true>({ max: 1000 });
  /** By channel: the bot's last few posts as the gateway echoed them, newest first. */
  readonly #echoes = new LRUCache<string, SeenPost[]>({ max: 1000 });

  constructor(client: Client, avatars: Avatars) {
    this.#client = client;
    this.#avatars = avatars;
    this.webhooks = new Webhooks(client);
    this.#webhookRest = restWithoutRetries(client);
  }

  /** Remembers the bot's own posts where it could not read them back. */
  heard(message: Message): void {
    const { id, content: text, webhookId, channel, author, applicationId, client } = message;
    const ours = author.id === client.user.id || applicationId === client.application.id;
    if (!ours || channel.isDMBased() || may(channel, "ReadMessageHistory")) return;
    const earlier = this.#echoes.get(channel.id) ?? [];
    const buttonIds = buttonIdsIn(message.components.map((row) => row.toJSON()));
    const post = { id, text, ours, webhookId, buttonIds };
    this.#echoes.set(channel.id, [post, ...earlier].slice(0, 5));
  }

  /** False too for a channel that would have to be asked about. */
  isReady(channelId: string): boolean {
    const channel = this.#client.channels.cache.get(channelId);
    return channel?.isTextBased() === true && !channel.isDMBased() && !problemIn(channel)?.blocking;
  }

  async isAgeRestricted(channelId: string): Promise<boolean> {
    const channel = await this.#find(channelId);
    const home = channel?.isThread() ? channel.parent : channel;
    return !!home && "nsfw" in home && home.nsfw;
  }

  /** The venue, or one sentence on why nothing can be posted there. */
  async open(channelId: string): Promise<PostTarget | string> {
    const channel = await this.#find(channelId);
    if (!channel) {
      return "A scene's channel is deleted or hidden from the bot: give it View Channel there.";
    }
    const problem = problemIn(channel);
    return problem?.blocking ? problem.sentence : this.#target(channel);
  }

  async #find(channelId: string): Promise<GuildTextBasedChannel | undefined> {
    const channel = await this.#client.channels.fetch(channelId).catch((error: unknown) => {
      if (refusedWith(error, Code.UnknownChannel, Code.MissingAccess)) return null;
      throw error;
    });
    return channel?.isTextBased() && !channel.isDMBased() ? channel : undefined;
  }

  #target(channel: GuildTextBasedChannel): PostTarget {
    const { rest, user, application } = this.#client;
    const bot = botVoice(channel);
    const face = ({ name, avatarUrl, portrait }: Speaker) => `${name}\n${portrait ?? avatarUrl}`;
    const avatarOf = (speaker: Speaker) => this.#avatars.urlOf(channel.guildId, speaker);
    const through = (hook: Hook | undefined) =>
      hook &&
      webhookVoice(channel, hook, this.#webhookRest, avatarOf, () =>
        this.webhooks.lost(channel, hook),
      );

    const voiceOf = async (id: string | null) =>
      id === null ? bot : through(await this.webhooks.withId(channel, id));

    return {
      bot,
      voiceFor: async (speaker) =>
        this.#refused.has(face(speaker)) ? bot : (through(await this.webhooks.in(channel)) ?? bot),
      voiceOf,
      async remove(webhookId, postId) {
        await (await voiceOf(webhookId))?.remove(postId).catch(unlessOutOfReach);
        // Troupe does not ask for this permission, but it is the one way to a lost webhook's posts.
        if (may(channel, "ManageMessages") && !(await voiceOf(webhookId))) {
          await bot.remove(postId).catch(unlessOutOfReach);
        }
      },
      refused: (speaker) => void this.#refused.set(face(speaker), true),
      latestPosts: async (limit) => {
        if (!may(channel, "ReadMessageHistory")) return this.#echoes.get(channel.id) ?? [];
        const query = new URLSearchParams({ limit: String(limit) });
        const posts = await rest.get(Routes.channelMessages(channel.id), { query });
        return (posts as APIMessage[]).map((post) => ({
          id: post.id,
          text: post.content,
          ours: post.author.id === user?.id || post.application_id === application?.id,
          webhookId: post.webhook_id ?? null,
          buttonIds: buttonIdsIn(post.components),
        }));
      },
      typing: () => rest.post(Routes.channelTyping(channel.id)),
    };
  }
}
