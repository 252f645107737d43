import { type Client, Events, type Guild, ShardClientUtil } from "discord.js";
import {
  keepSweeping,
  type Membership,
  notePresence,
  type SweepServices,
} from "../../privacy/retention.ts";

/** Tracks the bot's servers. Call it after login, before which the bot seems to be on none. */
export function watchPresence(client: Client, services: SweepServices): void {
  const bot: Membership = {
    isOwnShard: (id) =>
      client.ws.shards.has(ShardClientUtil.shardIdForGuildId(id, client.options.shardCount ?? 1)),
    // In an outage discord.js keeps the server, and emits neither event.
    isOn: (id) => client.guilds.cache.has(id),
  };
  const note = ({ id }: Guild) =>
    void services.tasks.run("note an invitation or removal", () => notePresence(services, bot, id));
  client.on(Events.GuildDelete, note);
  client.on(Events.GuildCreate, note);
  keepSweeping(services, bot);
}
