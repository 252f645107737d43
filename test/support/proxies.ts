import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { sendJson } from "./model/reply.ts";
import { openTable } from "./table.ts";

export const PLURALKIT = "466378653216014359";
export const TUPPERBOX = "431544605209788416";

/** The round that a request answers. */
export const roundIn = ({ story }) => story;

export const linkTo = ({ id, channel }) =>
  `https://discord.com/channels/${channel.guild.id}/${channel.id}/${id}`;

/** A proxy bot's post. Webhooks cannot reply, so each bot has its own way to show that. */
export function postCopy(channel, bot, name, text, { replyTo, attachments } = {}) {
  const link = replyTo && linkTo(replyTo);
  const embeds =
    link && bot === PLURALKIT ? [{ description: `**[Reply to:](${link})** …` }] : undefined;
  const quote = link && bot === TUPPERBOX ? `> [Reply to](<${link}>): @${replyTo.name}\n> …\n` : "";
  const extra = { applicationId: bot, embeds, attachments };
  return channel.foreignWebhookPost(name, quote + text, extra);
}

/** Someone writes with proxy tags, and the bot does its work at once. Returns the copy. */
export function proxy(channel, bot, person, name, text, extra) {
  const original = person.posts(`${name[0].toLowerCase()}> ${text}`, extra);
  const copy = postCopy(channel, bot, name, text, extra);
  original.remove();
  return Object.assign(copy, { original });
}

/** A message that is posted now, but whose event reaches Troupe only when `arrive` is called. */
export function delayedPost(channel, member, content, replyTo) {
  const id = channel.discord.newId();
  let deleted = false;
  return {
    id,
    arrive() {
      const message = channel.post({ member, id, replyTo }, { content });
      message.deleted = deleted;
    },
    remove() {
      deleted = true;
      if (channel.log.has(id)) channel.log.get(id).remove();
      else channel.dispatch("MESSAGE_DELETE", { id, channel_id: channel.id }, 512);
    },
  };
}

/** PluralKit's API on loopback. `next()` resolves to its next request, which the test answers. */
export async function startPluralKit() {
  const asked = [];
  const server = createServer(({ url, headers }) => asked.push({ url, headers }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const next = async () => {
    const [{ socket }, response] = await once(server, "request");
    return {
      tells: (sender, original) =>
        sendJson(response, 200, { sender: sender.id, original: original.id }),
      fails: (status) => sendJson(response, status, { code: status === 404 ? 20006 : 0 }),
      hangsUp: () => socket.destroy(),
    };
  };
  return { url: `http://127.0.0.1:${server.address().port}/v2`, asked, next, close };
}

/** Mirel's scene with Ana, Ben and Cai. With `seen`, PluralKit has posted in another channel. */
export async function openProxyTable({ seen = true, set = "", ...options } = {}) {
  const table = await openTable({ cast: ["Mirel"], set: `stream:final ${set}`.trim(), ...options });
  const { ana, guild, channel, model, settled } = table;
  model.otherwise(() => "Mm.");
  if (seen) postCopy(guild.addChannel("general"), PLURALKIT, "Somebody", "Hello.");
  await settled();
  return {
    ...table,
    cai: table.join("Cai"),
    copy: (...args) => postCopy(channel, ...args),
    proxy: (...args) => proxy(channel, ...args),
    /** Each round that has been answered, as the Writer was given it. */
    answered: () => model.writerRequests.map(roundIn),
    /** The earlier story, as the Writer is given it when Ana writes next. */
    async history() {
      await ana.says("And then?");
      const { messages } = model.writerRequests.at(-1);
      return messages.slice(1, -1).map(({ content }) => content);
    },
    /** Who plays under which name, as the owner sees it. */
    async playing() {
      const { text } = await ana.runs("/scene players");
      const lines = text.split("Playing now")[1].matchAll(/^- (.+?)(?: \(<@(\d+)>\))?$/gm);
      return [...lines].map(([, name, id]) => `${name} is ${guild.members.get(id)?.name ?? "?"}`);
    },
    /** The status lines that the channel shows. */
    status: () =>
      channel.messages
        .filter(({ fromBot, content }) => fromBot && /^-# (Waiting|The cast answers)/.test(content))
        .map(({ content }) => content),
  };
}
