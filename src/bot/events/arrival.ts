import { type Message, MessageReferenceType, MessageType } from "discord.js";
import type { Arrival } from "../../scenes/intake/channel-event.ts";
import { botRollOf, openingMention } from "./bot-roll.ts";
import { contentOf, readableText } from "./content.ts";

/** The proxy bots by application id, which is also the id of each bot's own user. */
const PROXY_BOTS: Partial<Record<string, Arrival["proxy"]>> = {
  "466378653216014359": "pluralkit",
  "431544605209788416": "tupperbox",
};

const PROXY_COMMAND = /^(pk[;!]|tul!)/i;
const JUMP_LINK = /discord(?:app)?\.com\/channels\/(?:\d+|@me)\/\d+\/(\d+)/;

/**
 * Webhooks cannot reply, so Tupperbox opens with a link to the message and one quoted line of it.
 * Earlier versions put the quote first. Any quote after either is the player's own.
 */
const REPLY_HEADERS = [
  /^> \[[^\]\n]*\]\(<?https:\/\/.*\n(?:>.*(?:\n|$))?/,
  /^(?:>.*\n)+[^>\n].*\[jump\]\(<?https:\/\/.*(?:\n|$)/i,
];

export const isFromProxyBot = ({ applicationId, author }: Message): boolean =>
  (applicationId ?? author.id) in PROXY_BOTS;

/** The words of a message, and the post that it replies to. */
function wordsOf(message: Message, proxy: Arrival["proxy"]) {
  const text = readableText(message);
  if (!proxy) {
    const { reference } = message;
    const forwarded = reference?.type === MessageReferenceType.Forward;
    return { text, replyToPostId: forwarded ? undefined : reference?.messageId };
  }
  const headers = proxy === "tupperbox" ? REPLY_HEADERS : [];
  const [quote = ""] = headers.flatMap((header) => header.exec(text)?.[0] ?? []);
  const inQuote = JUMP_LINK.exec(quote)?.[1];
  const inEmbed = JUMP_LINK.exec(message.embeds[0]?.description ?? "")?.[1];
  return { text: inQuote ? text.slice(quote.length) : text, replyToPostId: inQuote ?? inEmbed };
}

/** What a person, or a proxy bot for them, wrote in a server, or a bot rolled. Undefined for the rest. */
export function arrivalOf(message: Message, at: number): Arrival | undefined {
  const { type, author, webhookId, applicationId } = message;
  const proxy =
    webhookId && applicationId !== webhookId ? PROXY_BOTS[applicationId ?? ""] : undefined;
  const written = type === MessageType.Default || type === MessageType.Reply;
  if (!message.inGuild()) return undefined;
  if (!proxy && (author.bot || webhookId)) return botRollOf(message, at);
  if (!written || PROXY_COMMAND.test(message.content)) return undefined;
  const { text, replyToPostId } = wordsOf(message, proxy);
  // A bot that is invited with any permission gets a role, which shows it without a request.
  const { roles } = message.guild;
  return {
    channelId: message.channelId,
    postId: message.id,
    authorId: author.id,
    displayName: proxy ? author.username : (message.member?.displayName ?? author.displayName),
    ...contentOf(message, text),
    replyToPostId,
    at,
    proxy,
    opensWithMentionOf: openingMention(message),
    proxyBotInvited: Object.keys(PROXY_BOTS).some((id) => roles.botRoleFor(id)),
  };
}
