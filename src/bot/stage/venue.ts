import {
  type APIMessage,
  type Client,
  RESTJSONErrorCodes as Code,
  type GuildTextBasedChannel,
  REST,
  Routes,
} from "discord.js";
import { LRUCache } from "lru-cache";
import type { Speaker } from "../../story/message.ts";
import { refusedWith } from "../errors.ts";
import { type PermissionProblem, permissionProblem } from "../permissions.ts";
import { botVoice, type Voice, webhookVoice } from "./voices.ts";
import { type Hook, Webhooks } from "./webhooks.ts";

interface SeenPost {
  id: string;
  text: string;
  ours: boolean;
  webhookId: string | null;
}

/** A scene's channel, and the ways there are to speak in it. */
export interface Venue {
  bot: Voice;
  /** The best voice for a new reply. */
  voiceFor(speaker: Speaker): Promise<Voice>;
  /** The voice that made a panel, if it is still there. */
  voiceOf(webhookId: string | null): Promise<Voice | undefined>;
  /** Discord would not take this speaker's name or avatar on a webhook post. */
  refused(speaker: Speaker): void;
  /** The channel's latest posts, newest first. Empty where the bot may not read history. */
  latestPosts(limit: number): Promise<SeenPost[]>;
  typing(): Promise<unknown>;
}

export function problemIn(channel: GuildTextBasedChannel): PermissionProblem | undefined {
  const me = channel.guild.members.me;
  if (!me) return undefined;
  const place = { name: channel.name, thread: channel.isThread() };
  return permissionProblem(channel.permissionsFor(me), place);
}

export class Venues {
  readonly webhooks: Webhooks;
  readonly #client: Client;
  readonly #webhookRest: REST;
  readonly #refused = new LRUCache<string, true>({ max: 1000 });

  constructor(client: Client) {
    this.#client = client;
    this.webhooks = new Webhooks(client);
    this.#webhookRest = new REST({ ...client.options.rest, retries: 0 });
  }

  /** The venue, or one sentence on why nothing can be posted there. */
  async open(channelId: string): Promise<Venue | string> {
    const channel = await this.#client.channels.fetch(channelId).catch((error: unknown) => {
      if (refusedWith(error, Code.UnknownChannel, Code.MissingAccess)) return null;
      throw error;
    });
    if (!channel?.isTextBased() || channel.isDMBased()) {
      return "A scene's channel is deleted or hidden from the bot: give it View Channel there.";
    }
    const problem = problemIn(channel);
    return problem?.blocking ? problem.sentence : this.#venue(channel);
  }

  #venue(channel: GuildTextBasedChannel): Venue {
    const { rest, user, application } = this.#client;
    const bot = botVoice(channel);
    const face = ({ name, avatarUrl }: Speaker) => `${name}\n${avatarUrl}`;
    const through = (hook: Hook | undefined) =>
      hook &&
      webhookVoice(channel, hook, this.#webhookRest, () => this.webhooks.lost(channel, hook));

    return {
      bot,
      voiceFor: async (speaker) =>
        this.#refused.has(face(speaker)) ? bot : (through(await this.webhooks.in(channel)) ?? bot),
      voiceOf: async (id) => (id === null ? bot : through(await this.webhooks.withId(channel, id))),
      refused: (speaker) => void this.#refused.set(face(speaker), true),
      async latestPosts(limit) {
        const query = new URLSearchParams({ limit: String(limit) });
        const posts = await rest.get(Routes.channelMessages(channel.id), { query });
        return (posts as APIMessage[]).map((post) => ({
          id: post.id,
          text: post.content,
          ours: post.author.id === user?.id || post.application_id === application?.id,
          webhookId: post.webhook_id ?? null,
        }));
      },
      typing: () => rest.post(Routes.channelTyping(channel.id)),
    };
  }
}
