import { type Client, GatewayDispatchEvents as Event } from "discord.js";

const CHANGES = [
  Event.ChannelUpdate,
  Event.ChannelDelete,
  Event.ThreadDelete,
  Event.GuildRoleCreate,
  Event.GuildRoleUpdate,
  Event.GuildRoleDelete,
];

/** Says when it may have changed who can read a server's channels. */
export function whenAudiencesChange(client: Client, listener: (serverId: string) => void): void {
  // discord.js has no event of its own for what it has not cached, such as an archived thread.
  for (const event of CHANGES)
    client.ws.on(event, ({ guild_id: id }: { guild_id?: string }) => id && listener(id));
}
