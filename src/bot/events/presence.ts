import { type Client, Events, type Guild, ShardClientUtil } from "discord.js";
import { keepSweeping, notePresence, type Whereabouts } from "../../privacy/retention.ts";
import type { Playhouse } from "../../scenes/playhouse.ts";

/** Call it once logged in: until then, the bot seems to be on no server at all. */
export function watchPresence(client: Client, house: Playhouse): void {
  const bot: Whereabouts = {
    answersFor: (id) =>
      client.ws.shards.has(ShardClientUtil.shardIdForGuildId(id, client.options.shardCount ?? 1)),
    // In an outage discord.js keeps the server, and emits neither event.
    isOn: (id) => client.guilds.cache.has(id),
  };
  const note = ({ id }: Guild) =>
    void house.tasks.run("note an invitation or removal", () => notePresence(house, bot, id));
  client.on(Events.GuildDelete, note);
  client.on(Events.GuildCreate, note);
  keepSweeping(house, bot);
}
