import { type Client, Events, type Message } from "discord.js";
import { LRUCache } from "lru-cache";
import { sceneIn } from "../../scenes/status.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import type { AllowedServers } from "../../servers/limits/allowed-servers.ts";
import { whyCannotPost } from "../permissions.ts";
import { remarkIn } from "../remark.ts";

const HINT = "-# There is no scene here. `/scene start` opens one, and `/help` has the rest.";

/** A channel gets no second hint for this long. */
const REPEAT_MS = 60 * 60_000;

interface Services extends CoreServices {
  allowedServers: AllowedServers;
}

/** Discord also counts a reply to the bot as a mention, so the text itself must hold one. */
function isTypedMention({ author, webhookId, system, content, client }: Message): boolean {
  if (author.bot || webhookId || system) return false;
  return content.includes(`<@${client.user.id}>`) || content.includes(`<@!${client.user.id}>`);
}

/** Tells someone who mentions the bot where there is no scene how to start one. */
export function hintWhenMentioned(client: Client, services: Services): void {
  const { store, allowedServers, clock, tasks } = services;
  const hintedAt = new LRUCache<string, number>({ max: 10_000 });
  client.on(Events.MessageCreate, (message) => {
    if (!message.inGuild() || !isTypedMention(message)) return;
    void tasks.run("answer a mention", async () => {
      const { channel, guildId } = message;
      if (whyCannotPost(channel) || (await sceneIn(store, channel.id))) return;
      // A mention alone stores nothing about a server.
      const server = (await store.servers.get(guildId)) ?? { id: guildId };
      await allowedServers.refresh(server);
      if (!allowedServers.has(server)) return;
      if (clock.now() < (hintedAt.get(channel.id) ?? -Infinity) + REPEAT_MS) return;
      hintedAt.set(channel.id, clock.now());
      await remarkIn(client, channel.id, HINT);
    });
  });
}
