import { once } from "node:events";
import { GatewayIntentBits as Intent, MessageType } from "discord.js";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { INTENTS, logIn, long, many, newClient, openBot, openServer } from "./harness.ts";

const contents = (messages) => messages.map(({ content }) => content);

test("what happens in a channel reaches the client", async () => {
  const { discord, channel, ana, heard } = await openBot();
  const events = ["messageCreate", "messageUpdate", "messageDelete", "messageDeleteBulk"];
  const [created, updated, deleted, bulk] = events.map(heard);
  const first = ana.say(channel, "Hello.");
  const reply = ana.say(channel, "Anyone?", { replyTo: first });
  const proxied = channel.foreignWebhookPost("Wren", "Hi.", {
    applicationId: "466378653216014359",
  });
  channel.systemMessage(MessageType.ThreadCreated, "cellar");
  channel.unfurl(first);
  ana.edit(reply, "Anyone here?");
  await discord.delivered();
  expect(created.map(({ type }) => type)).toEqual([0, 19, 0, 18]);
  expect(created[0].member.displayName).toBe("Ana");
  expect(created[1].reference.messageId).toBe(first.id);
  expect(created[2].applicationId).toBe("466378653216014359");
  expect(updated).toHaveLength(2);
  expect(created.slice(0, 2).map((it) => it.editedAt !== null)).toEqual([false, true]);

  ana.delete(first);
  channel.bulkDelete([reply, proxied]);
  await discord.delivered();
  expect([deleted.length, bulk[0].size]).toEqual([1, 2]);
});

test("intents and a hidden channel decide what is heard", async () => {
  const intents = [Intent.Guilds, Intent.GuildMessages];
  const { discord, channel, ana, heard } = await openBot({ client: { intents } });
  const [created, typing] = ["messageCreate", "typingStart"].map(heard);
  ana.type(channel);
  ana.say(channel, "Blanked.");
  ana.say(channel, `<@${discord.botId}>`);
  channel.denyBot("ViewChannel");
  ana.say(channel, "Unheard.");
  await discord.delivered();
  expect(contents(created)).toEqual(["", `<@${discord.botId}>`]);
  expect(typing).toEqual([]);
});

test("typing, and a server joined later, reach a client that asks", async () => {
  const intents = [...INTENTS, Intent.GuildMessageTyping];
  const { discord, heard } = await openBot({ client: { intents } });
  const [joined, typing] = ["guildCreate", "typingStart"].map(heard);
  const guild = discord.addGuild("Inland");
  const ben = guild.addMember("Ben");
  ben.type(guild.addChannel("road"));
  await discord.delivered();
  expect([joined[0].name, typing[0].user.id]).toEqual(["Inland", ben.id]);
});

test("a bad token and a switched-off intent fail the login without blame", async () => {
  const { discord, raw } = await openServer();
  await expect(newClient(discord).login("wrong")).rejects.toMatchObject({ code: "TokenInvalid" });
  expect((await raw("GET", "/applications/@me")).body.flags).toBe(1 << 19);
  discord.messageContent = false;
  expect((await raw("GET", "/applications/@me")).body.flags).toBe(0);
  await expect(newClient(discord).login(discord.token)).rejects.toThrow(/disallowed intents/);
});

test("a resumed session replays what it missed, and events can repeat", async () => {
  const { discord, channel, ana, heard } = await openBot();
  const packets = heard("raw");
  discord.dropGateway({ resumable: true });
  ana.say(channel, "Meanwhile.");
  await discord.connected();
  discord.repeatLastEvent();
  await discord.delivered();
  expect(packets.map(({ t }) => t)).toEqual(["MESSAGE_CREATE", "RESUMED", "MESSAGE_CREATE"]);
});

test("each shard hears only its own servers", async () => {
  const { discord } = await openServer({ shards: 2 });
  while (new Set([...discord.guilds.keys()].map((id) => (BigInt(id) >> 22n) % 2n)).size < 2) {
    discord.advance(1);
    discord.addGuild("Another");
  }
  const clients = await Promise.all(many(2, (id) => logIn(discord, { shards: id, shardCount: 2 })));
  const heard = clients.flatMap((client) => [...client.guilds.cache.keys()]);
  expect(heard.sort()).toEqual([...discord.guilds.keys()]);
});

async function connect(discord, version = 10) {
  const socket = new WebSocket(`${discord.gateway.url}?v=${version}`);
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on("message", (frame) => frames.push(JSON.parse(frame)));
  await once(socket, "open");
  const send = (op, d) => socket.send(JSON.stringify({ op, d }));
  const identify = (more) => send(2, { token: discord.token, intents: 513, ...more });
  return { socket, frames, send, identify };
}

test("an invalidated session loses what it missed", async () => {
  const { discord, channel, ana } = await openServer();
  const { frames, send, identify } = await connect(discord);
  identify();
  await discord.connected();
  discord.dropGateway({ resumable: false });
  ana.say(channel, "Lost.");
  send(6, { token: discord.token, session_id: frames[1].d.session_id, seq: 2 });
  identify();
  await discord.connected();
  const login = ["READY", "GUILD_CREATE"];
  expect(frames.map(({ op, t }) => t ?? op)).toEqual([10, ...login, 9, 9, ...login]);
});

test.each(
  [
    [4001, ({ send, identify }) => [identify(), send(99)]],
    [4002, ({ send }) => send(1, long(4096))],
    [4003, ({ send }) => send(3, {})],
    [4004, ({ identify }) => identify({ token: "wrong" })],
    [4005, ({ identify }) => [identify(), identify()]],
    [4008, ({ send }) => many(121, () => send(1, null))],
    [4010, ({ identify }) => identify({ shard: [2, 2] })],
    [4012, () => {}, 6],
    [4013, ({ identify }) => identify({ intents: 1 << 30 })],
    [4014, ({ identify }) => identify({ intents: Intent.GuildMembers })],
  ].map(([code, act, version]) => ({ code, act, version })),
)("the gateway closes with $code", async ({ code, act, version }) => {
  const { discord } = await openServer();
  discord.expectRefusal(code);
  const connection = await connect(discord, version);
  act(connection);
  expect((await once(connection.socket, "close"))[0]).toBe(code);
});
