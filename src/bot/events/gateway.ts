import { type Client, Events, GatewayDispatchEvents, type Interaction } from "discord.js";
import { noticeProxyBot, noticeTyping } from "../../scenes/intake/arrivals.ts";
import { deleted, edited, written } from "../../scenes/intake/catch-up.ts";
import { endVanished } from "../../scenes/intake/vanished.ts";
import { wakeServer } from "../../scenes/intake/wake.ts";
import type { Playhouse } from "../../scenes/playhouse.ts";
import type { DiscordChannelSync } from "../posting/channel-sync.ts";
import type { PostTargets } from "../posting/post-target.ts";
import { arrivalOf, isFromProxyBot } from "./arrival.ts";
import { reportOutages } from "./outages.ts";

/** Routes Discord's events to the scenes. */
export function listen(
  client: Client,
  house: Playhouse,
  { targets, stage }: { targets: PostTargets; stage: DiscordChannelSync },
  interact: (interaction: Interaction) => Promise<void>,
): void {
  const { tasks, clock, log, inbox } = house;
  const wake = (serverId: string) => tasks.run("wake a server", () => wakeServer(house, serverId));
  const forget = (channelId: string, postId: string) =>
    void tasks.run("take in a deletion", () => inbox.take(channelId, deleted(channelId, postId)));

  client.on(Events.MessageCreate, (message) => {
    targets.heard(message);
    const { guildId } = message;
    if (guildId && isFromProxyBot(message))
      void tasks.run("note a proxy bot", () => noticeProxyBot(house, guildId));
    const arrival = arrivalOf(message, clock.now());
    if (arrival)
      void tasks.run("take in a message", () => inbox.take(arrival.channelId, written(arrival)));
  });
  client.on(Events.MessageUpdate, (_, message) => {
    // A link preview or a pin is an update too, but leaves the time of editing alone.
    const edit = message.editedTimestamp && arrivalOf(message, message.editedTimestamp);
    if (edit) void tasks.run("take in an edit", () => inbox.take(edit.channelId, edited(edit)));
  });
  client.on(Events.MessageDelete, ({ channelId, id }) => forget(channelId, id));
  client.on(Events.MessageBulkDelete, (messages, channel) => {
    for (const id of messages.keys()) forget(channel.id, id);
  });
  client.on(Events.TypingStart, ({ channel, user }) => {
    if (user.bot) return;
    const typing = { channelId: channel.id, authorId: user.id, at: clock.now() };
    void tasks.run("notice typing", () => noticeTyping(house, typing));
  });
  client.on(Events.InteractionCreate, (interaction) => {
    void tasks.run("answer an interaction", () => interact(interaction));
  });
  client.on(Events.WebhooksUpdate, (channel) => targets.webhooks.changed(channel.id));
  client.on(Events.ChannelUpdate, (_, channel) => {
    if (!channel.isDMBased()) stage.tryBlocked(channel.guildId);
  });
  // discord.js says nothing of a thread that it has not cached, such as an archived one.
  for (const event of [GatewayDispatchEvents.ChannelDelete, GatewayDispatchEvents.ThreadDelete]) {
    client.ws.on(event, ({ guild_id: serverId }: { guild_id?: string }) => {
      const known = (channelId: string) => client.channels.cache.has(channelId);
      if (serverId) void tasks.run("end a scene", () => endVanished(house, serverId, known));
    });
  }
  client.on(Events.ThreadUpdate, ({ guildId }) => stage.tryBlocked(guildId));
  client.on(Events.GuildRoleUpdate, ({ guild }) => stage.tryBlocked(guild.id));
  client.on(Events.GuildMemberUpdate, ({ guild }) => stage.tryBlocked(guild.id));
  client.once(Events.ClientReady, ({ guilds }) => {
    void tasks.run("wake the servers", async () => {
      for (const guild of guilds.cache.values()) if (guild.available) await wake(guild.id);
    });
    // A server that was out at login arrives later.
    client.on(Events.GuildAvailable, (guild) => void wake(guild.id));
  });
  client.on(Events.Error, (err) => log.error({ err }, "The Discord client failed"));
  reportOutages(client, log);
}
