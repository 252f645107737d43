import { type Message, MessageReferenceType, MessageType } from "discord.js";
import type { Arrival } from "../scenes/arrivals.ts";

/** Mentions as names and custom emoji as `:name:`, since ids mean nothing to a model. */
const readable = (message: Message) => message.cleanContent;

/** A message that a person wrote in a server. Bots, webhooks and Discord itself write none. */
export function arrivalOf(message: Message, at: number): Arrival | undefined {
  const written = message.type === MessageType.Default || message.type === MessageType.Reply;
  if (!written || !message.inGuild() || message.author.bot || message.webhookId) return undefined;
  const { reference } = message;
  return {
    channelId: message.channelId,
    postId: message.id,
    authorId: message.author.id,
    displayName: message.member?.displayName ?? message.author.displayName,
    text: readable(message),
    at,
    replyToPostId:
      reference?.type === MessageReferenceType.Forward ? undefined : reference?.messageId,
  };
}
