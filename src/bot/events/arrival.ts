import { type Message, MessageReferenceType, MessageType } from "discord.js";
import type { Arrival } from "../../scenes/intake/channel-event.ts";

/** The proxy bots by application id, which is also the id of each bot's own user. */
const PROXY_BOTS: Partial<Record<string, Arrival["proxy"]>> = {
  "466378653216014359": "pluralkit",
  "431544605209788416": "tupperbox",
};

const PROXY_COMMAND = /^(pk[;!]|tul!)/i;
const JUMP_LINK = /discord(?:app)?\.com\/channels\/\d+\/\d+\/(\d+)/;

/** Webhooks cannot reply, so Tupperbox opens with a quote that links to the message. */
const LEADING_QUOTE = /^(?:>.*\n)+(?:.*\]\(<?https:\/\/\S*discord(?:app)?\.com\/channels\/.*\n)?/;

const IMAGE_TYPES = /^image\/(png|jpeg|webp|gif)\b/;

export const isFromProxyBot = ({ applicationId, author }: Message): boolean =>
  (applicationId ?? author.id) in PROXY_BOTS;

/** Mentions as names, custom emoji as `:name:` and times as dates: ids mean nothing to a model. */
export function readableText({ cleanContent }: Pick<Message, "cleanContent">): string {
  return cleanContent.replace(/<t:(-?\d{1,11})(?::\w)?>/g, (_, seconds: string) =>
    new Date(Number(seconds) * 1000).toUTCString(),
  );
}

function attachmentsOf({ attachments, stickers }: Message): Arrival["attachments"] {
  return [
    ...attachments.map(({ name, url, contentType }) =>
      IMAGE_TYPES.test(contentType ?? "") ? { name, imageUrl: url } : { name },
    ),
    ...stickers.map(({ name }) => ({ name: `${name} (sticker)` })),
  ];
}

/** The words of a message, and the post that it replies to. */
function wordsOf(message: Message, proxy: Arrival["proxy"]) {
  const text = readableText(message);
  if (!proxy) {
    const { reference } = message;
    const forwarded = reference?.type === MessageReferenceType.Forward;
    return { text, replyToPostId: forwarded ? undefined : reference?.messageId };
  }
  const quote = (proxy === "tupperbox" && LEADING_QUOTE.exec(text)?.[0]) || "";
  const inQuote = JUMP_LINK.exec(quote)?.[1];
  const inEmbed = JUMP_LINK.exec(message.embeds[0]?.description ?? "")?.[1];
  return { text: inQuote ? text.slice(quote.length) : text, replyToPostId: inQuote ?? inEmbed };
}

/** What a person, or a proxy bot for them, wrote in a server. Undefined for any other message. */
export function arrivalOf(message: Message, at: number): Arrival | undefined {
  const { type, author, webhookId, applicationId } = message;
  const proxy =
    webhookId && applicationId !== webhookId ? PROXY_BOTS[applicationId ?? ""] : undefined;
  const written = type === MessageType.Default || type === MessageType.Reply;
  if (!written || !message.inGuild() || (!proxy && (author.bot || webhookId))) return undefined;
  if (PROXY_COMMAND.test(message.content)) return undefined;
  return {
    channelId: message.channelId,
    postId: message.id,
    authorId: author.id,
    displayName: proxy ? author.username : (message.member?.displayName ?? author.displayName),
    ...wordsOf(message, proxy),
    attachments: attachmentsOf(message),
    at,
    proxy,
  };
}
