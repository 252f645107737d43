import { once } from "node:events";
import { Client, Events, GatewayIntentBits as Intent, Partials } from "discord.js";
import { fetch } from "undici";
import { expect, onTestFinished } from "vitest";
import { startDiscord } from "../support/discord/index.ts";

export const INTENTS = [Intent.Guilds, Intent.GuildMessages, Intent.MessageContent];
export const QUIET = { allowed_mentions: { parse: [] } };
export const long = (length) => "x".repeat(length);
export const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** A server with one channel and one person. Nothing may be wrong when the test ends. */
export async function openServer({ botPermissions, ...options } = {}) {
  const discord = await startDiscord(options);
  onTestFinished(() => discord.close());
  const guild = discord.addGuild("Harbour", { botPermissions });
  const channel = guild.addChannel("tavern");
  const ana = guild.addMember("Ana");

  /** A request that no library has tidied or paced. */
  async function raw(method, path, body) {
    const response = await fetch(`${discord.apiUrl}/v10${path}`, {
      method,
      headers: {
        authorization: `Bot ${discord.token}`,
        ...(body && { "content-type": "application/json" }),
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
  }

  /** Asserts that exactly these rules were broken since last asked, and forgives them. */
  function broke(...patterns) {
    expect(discord.violations.splice(0)).toEqual(patterns.map((it) => expect.stringMatching(it)));
  }

  return { discord, guild, channel, ana, raw, broke };
}

export function newClient(discord, options = {}) {
  const client = new Client({
    intents: INTENTS,
    partials: [Partials.Message],
    allowedMentions: { parse: [] },
    rest: { api: discord.apiUrl },
    ...options,
  });
  onTestFinished(() => client.destroy());
  return client;
}

export async function logIn(discord, options) {
  const client = newClient(discord, options);
  await Promise.all([once(client, Events.ClientReady), client.login(discord.token)]);
  return client;
}

/** That server with a real discord.js client logged in. `room` is the client's view of `channel`. */
export async function openBot({ client: clientOptions, commands, ...options } = {}) {
  const server = await openServer(options);
  const client = await logIn(server.discord, clientOptions);
  if (commands) await client.application.commands.set(commands);

  /** Starts something that a person does, and resolves once the bot holds its interaction. */
  async function receive(act) {
    const arrived = once(client, Events.InteractionCreate);
    const answer = act();
    // Racing the answer lets a refusal by the person's own client surface here.
    const [interaction] = await Promise.race([arrived, answer.then(() => arrived)]);
    return { interaction, answer };
  }

  /** Has the bot handle what a person does, and resolves to their answer. */
  async function exchange(act, handle) {
    const { interaction, answer } = await receive(act);
    await handle(interaction);
    return answer;
  }

  /** Collects the first argument of each such client event. */
  function heard(event) {
    const all = [];
    client.on(event, (value) => all.push(value));
    return all;
  }

  const room = client.channels.cache.get(server.channel.id);
  return { ...server, client, room, receive, exchange, heard };
}

export const button = (id, more) => ({ type: 2, style: 2, custom_id: id, label: id, ...more });
export const row = (...components) => ({ type: 1, components });
export const options = (...labels) =>
  labels.map((label) => ({ label, value: label.toLowerCase() }));
export const field = (label, component) => ({
  type: 18,
  label,
  component: { custom_id: label.toLowerCase(), ...component },
});
export const option = (name, type, more) => ({ name, description: name, type, ...more });
