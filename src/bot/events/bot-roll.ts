import type { Message, User } from "discord.js";
import type { Arrival } from "../../scenes/intake/channel-event.ts";
import type { BotPost } from "../../story/dice-bots/post.ts";
import { readBotRoll } from "../../story/dice-bots/read.ts";
import { UNKNOWN_ROLLER } from "../../story/roster.ts";

/** A bot can fill in its answer to a command for this long. */
const DEFERRAL_MS = 15 * 60_000;

/** The account that a message opens by mentioning. */
export const openingMention = ({ content }: Message): string | undefined =>
  /^<@!?(\d+)>/.exec(content)?.[1];

/** Whom a bot's post answers. A later mention does not count, since it may be in a player's comment. */
function rollerOf(message: Message): User | undefined {
  const { interactionMetadata, mentions } = message;
  const mentioned = mentions.users.get(openingMention(message) ?? "");
  return [interactionMetadata?.user, mentioned, mentions.repliedUser].find(
    (user): user is User => !!user && !user.bot,
  );
}

const botPostOf = ({ content, embeds, interactionMetadata }: Message): BotPost => ({
  content,
  answersSlashCommand: interactionMetadata !== null,
  embeds: embeds.map(({ title, description, author, footer, fields }) => ({
    title: title ?? "",
    description: description ?? "",
    hasAuthor: author !== null,
    footer: footer?.text ?? "",
    fields,
  })),
});

/** Another bot's post, if it shows a roll. `Intake` decides whether that bot is to be believed. */
export function botRollOf(message: Message<true>, at: number): Arrival | undefined {
  const { author, guild, client, webhookId, applicationId } = message;
  // An answer to a command counts as a webhook's post, with the application's id as the webhook's.
  if (author.id === client.user.id || (webhookId && webhookId !== applicationId)) return undefined;
  const roll = readBotRoll(botPostOf(message));
  if (!roll) return undefined;
  const roller = rollerOf(message);
  return {
    channelId: message.channelId,
    postId: message.id,
    authorId: roller?.id ?? UNKNOWN_ROLLER,
    displayName: roller ? (guild.members.cache.get(roller.id) ?? roller).displayName : "Someone",
    text: "",
    attachments: [],
    at,
    replyToPostId: undefined,
    proxy: undefined,
    botRoll: { ...roll, botId: author.id, isFresh: at - message.createdTimestamp < DEFERRAL_MS },
  };
}
