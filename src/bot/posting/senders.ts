import { randomBytes } from "node:crypto";
import {
  type APIMessage,
  RESTJSONErrorCodes as Code,
  type GuildTextBasedChannel,
  type REST,
  Routes,
} from "discord.js";
import type { Speaker } from "../../story/message.ts";
import type { ComponentRow } from "../components.ts";
import { refusedWith } from "../errors.ts";
import { bold } from "../markdown.ts";
import { NO_PINGS } from "../mentions.ts";
import { splitMessage } from "./split.ts";
import { webhookName } from "./webhook-name.ts";
import type { WebhookAccess } from "./webhooks.ts";

const POST_LIMIT = 2000;

export interface PostBody {
  content: string;
  components?: ComponentRow[];
  flags?: number;
}

/** A webhook, or the bot as itself. A post can be changed only by the sender that made it. */
export interface PostSender {
  webhookId: string | null;
  split(speaker: Speaker, text: string): string[];
  post(content: PostBody, speaker?: Speaker): Promise<string>;
  edit(postId: string, content: Partial<PostBody>): Promise<unknown>;
  remove(postId: string): Promise<unknown>;
}

/** The webhook was deleted, or now posts somewhere else. */
class WebhookLost extends Error {
  override readonly name = "WebhookLost";
}

/** The post cannot be changed any more: someone deleted it, or the webhook that made it is gone. */
export const isPostGone = (error: unknown): boolean =>
  error instanceof WebhookLost || refusedWith(error, Code.UnknownMessage);

export function ignoreGonePost(error: unknown): void {
  if (!isPostGone(error)) throw error;
}

/** Posting reopens an archived thread by itself, but editing and deleting do not. */
async function reopening<T>(channel: GuildTextBasedChannel, request: () => Promise<T>): Promise<T> {
  try {
    return await request();
  } catch (error) {
    if (!channel.isThread() || !refusedWith(error, Code.InvalidActionOnArchivedThread)) throw error;
    await channel.setArchived(false);
    return request();
  }
}

/** Posts as the bot itself, with the speaker's name as a heading. The client allows no pings. */
export function botSender(channel: GuildTextBasedChannel): PostSender {
  return {
    webhookId: null,
    split(speaker, text) {
      const heading = `${bold(speaker.name)}\n`;
      const parts = splitMessage(text, POST_LIMIT - heading.length);
      return parts.map((part, index) => (index === 0 ? heading + part : part));
    },
    async post(content) {
      // The nonce makes discord.js's own retries safe.
      const nonce = randomBytes(12).toString("hex");
      return (await channel.send({ ...content, nonce, enforceNonce: true })).id;
    },
    edit: (postId, content) => reopening(channel, () => channel.messages.edit(postId, content)),
    remove: (postId) => reopening(channel, () => channel.messages.delete(postId)),
  };
}

/** `rest` must not retry: a webhook post has no nonce, so a repeat can show twice. */
export function webhookSender(
  channel: GuildTextBasedChannel,
  hook: WebhookAccess,
  rest: REST,
  avatarOf: (speaker: Speaker) => Promise<string | undefined>,
  onLost: () => void,
): PostSender {
  const thread = channel.isThread() ? { thread_id: channel.id } : undefined;
  const options = { auth: false, query: new URLSearchParams(thread) };
  const allowed_mentions = NO_PINGS;
  const route = (postId: string) => Routes.webhookMessage(hook.id, hook.token, postId);
  const lost = () => {
    onLost();
    return new WebhookLost();
  };
  const guarded = async <T>(request: () => Promise<T>) => {
    try {
      return await reopening(channel, request);
    } catch (error) {
      // UnknownChannel counts too: a webhook that was moved cannot find its old channel's threads.
      const gone = [Code.UnknownWebhook, Code.InvalidWebhookToken, Code.UnknownChannel];
      throw refusedWith(error, ...gone) ? lost() : error;
    }
  };

  return {
    webhookId: hook.id,
    split: (_, text) => splitMessage(text, POST_LIMIT),
    async post(content, speaker) {
      const identity = speaker && {
        username: webhookName(speaker.name),
        avatar_url: await avatarOf(speaker),
      };
      const query = new URLSearchParams({ wait: "true", ...thread });
      const body = { ...content, ...identity, allowed_mentions };
      const post = (await guarded(() =>
        rest.post(Routes.webhook(hook.id, hook.token), { auth: false, query, body }),
      )) as APIMessage;
      if (post.channel_id === channel.id) return post.id;
      await guarded(() => rest.delete(route(post.id), { auth: false }));
      throw lost();
    },
    edit: (postId, content) =>
      guarded(() =>
        rest.patch(route(postId), { ...options, body: { ...content, allowed_mentions } }),
      ),
    remove: (postId) => guarded(() => rest.delete(route(postId), options)),
  };
}
