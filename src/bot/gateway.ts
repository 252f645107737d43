import { type Client, Events, type Interaction } from "discord.js";
import { noticeTyping, receive } from "../scenes/arrivals.ts";
import { type Playhouse, wakeServer } from "../scenes/playhouse.ts";
import { arrivalOf } from "./arrival.ts";
import type { Webhooks } from "./stage/webhooks.ts";

/** Routes Discord's events to the scenes. */
export function listen(
  client: Client,
  house: Playhouse,
  webhooks: Webhooks,
  interact: (interaction: Interaction) => Promise<void>,
): void {
  const { tasks, clock, log } = house;
  const wake = (serverId: string) => tasks.run("wake a server", () => wakeServer(house, serverId));

  client.on(Events.MessageCreate, (message) => {
    const arrival = arrivalOf(message, clock.now());
    if (arrival) void tasks.run("take in a message", () => receive(house, arrival));
  });
  client.on(Events.TypingStart, ({ channel, user }) => {
    if (user.bot) return;
    const typing = { channelId: channel.id, authorId: user.id, at: clock.now() };
    void tasks.run("notice typing", () => noticeTyping(house, typing));
  });
  client.on(Events.InteractionCreate, (interaction) => {
    void tasks.run("answer an interaction", () => interact(interaction));
  });
  client.on(Events.WebhooksUpdate, (channel) => webhooks.changed(channel.id));
  client.once(Events.ClientReady, ({ guilds }) => {
    void tasks.run("wake the servers", async () => {
      for (const guild of guilds.cache.values()) if (guild.available) await wake(guild.id);
    });
    // A server that was out at login arrives later.
    client.on(Events.GuildAvailable, (guild) => void wake(guild.id));
  });
  client.on(Events.Error, (err) => log.error({ err }, "The Discord client failed"));
}
