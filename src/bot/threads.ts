import {
  type APIEmbed,
  ChannelType,
  DiscordAPIError,
  type GuildTextBasedChannel,
} from "discord.js";
import { NO_PINGS } from "./mentions.ts";

/** Starts a thread beside a channel, or a post in its forum. On failure, says why in a sentence. */
export async function startThread(
  beside: GuildTextBasedChannel | null,
  { name, embed, memberId }: { name: string; embed: APIEmbed; memberId: string },
): Promise<{ id: string } | { obstacle: string }> {
  if (beside?.type === ChannelType.PrivateThread) {
    return { obstacle: "A new thread would show this private one's story to everyone." };
  }
  const home = beside?.isThread() ? beside.parent : beside;
  if (home?.type !== ChannelType.GuildText && home?.type !== ChannelType.GuildForum) {
    return { obstacle: "Troupe cannot start a thread in this kind of channel." };
  }
  const forum = home.type === ChannelType.GuildForum;
  const start = forum ? "SendMessages" : "CreatePublicThreads";
  const label = forum ? "Create Posts" : "Create Public Threads";
  if (!home.permissionsFor(memberId)?.has(start)) return { obstacle: `You lack ${label} here.` };
  const own = home.permissionsFor(home.client.user);
  if (!own?.has([start, "SendMessagesInThreads"])) {
    return {
      obstacle: `For a new thread, Troupe needs ${label} and Send Messages in Threads here.`,
    };
  }

  const shown = own.has("EmbedLinks")
    ? { embeds: [embed] }
    : { content: "The story goes on here." };
  const message = { ...shown, allowedMentions: NO_PINGS };
  try {
    if (forum) {
      // A forum may demand a tag, and some tags are for its moderators alone.
      const appliedTags = home.availableTags
        .filter(
          ({ id, moderated }) =>
            !moderated && beside?.isThread() && beside.appliedTags.includes(id),
        )
        .map(({ id }) => id);
      return await home.threads.create({ name, message, appliedTags });
    }
    const thread = await home.threads.create({ name });
    await thread.send(message);
    return thread;
  } catch (error) {
    if (!(error instanceof DiscordAPIError)) throw error;
    return { obstacle: `Discord would not start a thread here (error ${error.code}).` };
  }
}
