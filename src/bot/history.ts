import {
  type Client,
  RESTJSONErrorCodes as Code,
  type GuildTextBasedChannel,
  type Message,
} from "discord.js";
import type { ReadHistory } from "../scenes/intake/catch-up.ts";
import type { Clock } from "../story/clock.ts";
import { isAfter } from "../story/rounds.ts";
import { arrivalOf } from "./arrival.ts";
import { refusedWith } from "./errors.ts";
import { may } from "./permissions.ts";

const PAGE = 100;

/** Pages back from the newest post. Returns one more than `limit` if there are more. */
async function postsAfter(channel: GuildTextBasedChannel, after: string, limit: number) {
  const posts: Message[] = [];
  while (posts.length <= limit) {
    const size = Math.min(PAGE, limit + 1 - posts.length);
    const page = await channel.messages.fetch({ limit: size, before: posts.at(-1)?.id });
    const wanted = [...page.values()].filter(({ id }) => isAfter(id, after));
    posts.push(...wanted);
    if (wanted.length < size) break;
  }
  return posts;
}

/** Each login names the newest post of every channel and active thread, which spares asking. */
const isStillAt = ({ id, guild, lastMessageId }: GuildTextBasedChannel, postId: string) =>
  guild.channels.cache.has(id) && !!lastMessageId && !isAfter(lastMessageId, postId);

/** History names no members, so without this a player would lose their nickname. */
async function meetAuthors({ guild }: GuildTextBasedChannel, posts: readonly Message[]) {
  const strangers = posts.filter(({ author, member }) => !author.bot && !member);
  for (const id of new Set(strangers.map(({ author }) => author.id))) {
    await guild.members.fetch(id).catch((error: unknown) => {
      if (!refusedWith(error, Code.UnknownMember, Code.UnknownUser)) throw error;
    });
  }
}

export function historyReader(client: Client, clock: Clock): ReadHistory {
  return async (channelId, { after, limit }) => {
    try {
      const channel = await client.channels.fetch(channelId);
      if (!channel?.isTextBased() || channel.isDMBased()) return "forbidden";
      // Without leave to read, Discord answers with no posts, as if all had been deleted.
      if (!may(channel, "ViewChannel") || !may(channel, "ReadMessageHistory")) return "forbidden";

      const found = isStillAt(channel, after) ? [] : await postsAfter(channel, after, limit);
      const kept = found.slice(0, limit).reverse();
      await meetAuthors(channel, kept);
      const posts = kept.map((post) => ({
        id: post.id,
        arrival: arrivalOf(post, clock.now()),
        editedAt: post.editedTimestamp ?? undefined,
      }));
      return { posts, whole: found.length <= limit };
    } catch (error) {
      if (refusedWith(error, Code.UnknownChannel)) return "deleted";
      if (refusedWith(error, Code.MissingAccess, Code.MissingPermissions)) return "forbidden";
      throw error;
    }
  };
}
