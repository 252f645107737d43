// The floor that Troupe's delay is held against: a message in, one model call, a webhook post out.
import { readFileSync } from "node:fs";
import { Client, GatewayIntentBits as Intent, Routes } from "discord.js";
import { request } from "undici";

const { DISCORD_TOKEN, DISCORD_API_URL, MODEL_URL, MODEL_NAME, HISTORY_FILE } = process.env;
const client = new Client({
  intents: [Intent.Guilds, Intent.GuildMessages, Intent.MessageContent],
  rest: { api: DISCORD_API_URL },
});
const scenes = new Map();

client.on("messageCreate", async ({ author, channelId, content }) => {
  if (author.bot) return;
  const { messages, webhook } = scenes.get(channelId);
  messages.push({ role: "user", content });
  const { body } = await request(`${MODEL_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: MODEL_NAME, messages }),
  });
  const [{ message }] = (await body.json()).choices;
  messages.push(message);
  await client.rest.post(Routes.webhook(webhook.id, webhook.token), {
    auth: false,
    query: new URLSearchParams({ wait: "true" }),
    body: { username: "Mirel", content: message.content, allowed_mentions: { parse: [] } },
  });
});

client.once("clientReady", async () => {
  for (const channel of client.channels.cache.values()) {
    const messages = JSON.parse(readFileSync(HISTORY_FILE, "utf8"));
    scenes.set(channel.id, { messages, webhook: await channel.createWebhook({ name: "Relay" }) });
  }
  console.log("Ready as a relay.");
});
process.once("SIGTERM", () => process.exit());
await client.login(DISCORD_TOKEN);
