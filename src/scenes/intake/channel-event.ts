import { hasIgnoredPrefix, isDiceBotCommand } from "../../story/bot-commands.ts";
import type { BotRoll } from "../../story/dice-bots/post.ts";
import type { PlayerLine } from "../../story/message.ts";
import { isOutOfCharacter } from "../../story/out-of-character.ts";
import type { ServerSettings } from "../../story/server.ts";

/** Something a person wrote in a channel, a proxy bot's copy of it, or a dice bot's result. */
export interface Arrival {
  channelId: string;
  postId: string;
  /** For a proxy bot's copy, this is the webhook's id, and not the sender's. */
  authorId: string;
  displayName: string;
  text: string;
  attachments: NonNullable<PlayerLine["attachments"]>;
  at: number;
  replyToPostId: string | undefined;
  proxy: "pluralkit" | "tupperbox" | undefined;
  /** A proxy bot is on the server, whether or not anyone uses it. */
  proxyBotInvited?: boolean;
  /** The id of an account that it opens by mentioning. */
  opensWithMentionOf?: string | undefined;
  /** Set on a bot's post that shows a roll. The author is then whoever rolled, if the post says. */
  botRoll?: PostedRoll;
}

export interface PostedRoll extends BotRoll {
  botId: string;
  /** It was posted so lately that the result may only now have been edited in. */
  isFresh: boolean;
}

/** Something that happened to a message in a channel. Taking it in twice does no harm. */
export type ChannelEvent = (
  | ({ type: "written" } & Arrival)
  /** Its `at` is the time of the edit. */
  | ({ type: "edited" } & Arrival)
  | { type: "deleted"; channelId: string; postId: string }
) & {
  /**
   * It comes from a catch-up or a second try. The last few seconds' posts are then ignored, or a
   * second try would count as a repeat, and a proxy bot's copy could pair with the wrong message.
   */
  late?: boolean;
};

/** Whether the server's settings say that a message is meant for another bot. */
export const isForAnotherBot = (message: Arrival, settings: ServerSettings): boolean =>
  hasIgnoredPrefix(message.text, settings) || isDiceBotCommand(message, settings);

export function isStory(message: Arrival, settings: ServerSettings): boolean {
  const { text, attachments } = message;
  const hasContent = text.trim() !== "" || attachments.length > 0;
  return hasContent && !isOutOfCharacter(text) && !isForAnotherBot(message, settings);
}
