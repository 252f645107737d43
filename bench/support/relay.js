// The plainest chat bot that streams, for Troupe to be measured beside. It is run as a process.
import { Client, Events, GatewayIntentBits } from "discord.js";
import { createParser } from "eventsource-parser";
import { request } from "undici";

const { DISCORD_TOKEN, DISCORD_API_URL, MODEL_URL, MODEL_NAME, SYSTEM_TEXT } = process.env;
const EDIT_EVERY_MS = 1000;

/** Yields the answer so far, each time that more of it arrives. */
async function* answerTo(messages) {
  const { statusCode, body } = await request(`${MODEL_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      model: MODEL_NAME,
      messages,
      stream: true,
      stream_options: { include_usage: true },
    }),
  });
  if (statusCode !== 200) throw new Error(`The model answered ${statusCode}: ${await body.text()}`);
  let text = "";
  const parser = createParser({
    onEvent({ data }) {
      if (data !== "[DONE]") text += JSON.parse(data).choices?.[0]?.delta?.content ?? "";
    },
  });
  const decoder = new TextDecoder();
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield text;
  }
}

const { Guilds, GuildMessages, MessageContent } = GatewayIntentBits;
const client = new Client({
  intents: [Guilds, GuildMessages, MessageContent],
  rest: { api: DISCORD_API_URL },
  allowedMentions: { parse: [] },
});
const chats = new Map();

client.on(Events.MessageCreate, async ({ author, channel, content }) => {
  if (author.bot) return;
  const chat = chats.get(channel.id) ?? [{ role: "system", content: SYSTEM_TEXT }];
  chats.set(channel.id, chat);
  chat.push({ role: "user", content: `${author.displayName}: ${content}` });

  let post;
  let shownAt = 0;
  let text = "";
  async function show() {
    if (!text.trim()) return;
    post = await (post ? post.edit(text) : channel.send(text));
    shownAt = Date.now();
  }
  for await (text of answerTo(chat)) if (Date.now() - shownAt > EDIT_EVERY_MS) await show();
  // The reply is kept exactly as it was written, so that the server's cache still holds it.
  chat.push({ role: "assistant", content: text });
  await show();
});

client.once(Events.ClientReady, ({ user }) => console.log(`Ready as ${user.username}`));
await client.login(DISCORD_TOKEN);
