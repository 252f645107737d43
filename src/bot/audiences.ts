import { ChannelType, type Client } from "discord.js";
import type { ChannelAudiences } from "../scenes/ports.ts";

const READ = ["ViewChannel", "ReadMessageHistory"] as const;

export function channelAudiences(client: Client): ChannelAudiences {
  async function find(id: string) {
    const channel = await client.channels.fetch(id).catch(() => null);
    if (!channel || channel.isDMBased() || channel.type === ChannelType.PrivateThread) return null;
    return channel.isThread() ? channel.parent : channel;
  }
  return {
    async mayFlow(fromId, toId) {
      if (fromId === toId) return true;
      const [from, to] = await Promise.all([find(fromId), find(toId)]);
      if (!from) return false;
      if ("nsfw" in from && from.nsfw && !(to && "nsfw" in to && to.nsfw)) return false;
      return from === to || from.permissionsFor(from.guild.roles.everyone).has(READ);
    },
    maySee: async (memberId, id) => (await find(id))?.permissionsFor(memberId)?.has(READ) ?? false,
  };
}
