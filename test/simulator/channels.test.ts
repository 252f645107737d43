import { ChannelType } from "discord.js";
import { fetch } from "undici";
import { describe, expect, test } from "vitest";
import { many, openBot, openServer, QUIET } from "./harness.ts";

const refusal = (promise) => promise.then(() => "accepted").catch(({ code }) => code);
const portrait = { name: "mirel.png", attachment: Buffer.from([137, 80, 78, 71]) };

describe("messages", () => {
  test("posts and edits echo before their HTTP answer", async () => {
    const { discord, room, channel, heard } = await openBot();
    const [created, updated] = [heard("messageCreate"), heard("messageUpdate")];
    const hook = await room.createWebhook({ name: "Troupe" });
    await room.sendTyping();
    const { id } = await hook.send({ content: "The", username: "Mirel" });
    expect(created).toMatchObject([
      { id, webhookId: hook.id, applicationId: discord.applicationId, member: null },
    ]);
    await hook.editMessage(id, "The ferry.");
    expect(updated).toHaveLength(1);
    expect(channel.typingCount).toBe(1);
    expect(channel.messages).toMatchObject([
      { name: "Mirel", viaWebhook: true, fromBot: false, revisions: ["The", "The ferry."] },
    ]);
    await hook.deleteMessage(id);
    expect(channel.messages).toEqual([]);
  });

  test("history pages newest first", async () => {
    const { room, channel, ana } = await openBot();
    const ids = many(6, (n) => ana.say(channel, `${n}`).id);
    const page = async (query) =>
      (await room.messages.fetch(query)).map((it) => it.content).join("");
    expect(await page({ limit: 2 })).toBe("54");
    expect(await page({ limit: 2, before: ids[3] })).toBe("21");
    expect(await page({ limit: 2, after: ids[0] })).toBe("21");
    expect(await page({ limit: 9, after: ids[3] })).toBe("54");
    expect(await page({ limit: 3, around: ids[2] })).toBe("321");
  });

  test("an enforced nonce posts once, though its first answer is lost", async () => {
    const { discord, room, channel } = await openBot();
    discord.failNext({ method: "POST", path: /messages$/, status: 502, applied: true });
    await room.send({ content: "Once.", nonce: "n", enforceNonce: true });
    discord.failNext({ method: "POST", path: /messages$/, status: 502, applied: true });
    await room.send("Twice.");
    expect(channel.messages.map(({ content }) => content)).toEqual(["Once.", "Twice.", "Twice."]);
  });

  test("only its author edits a message, and only while it stands", async () => {
    const { client, room, channel, ana, broke } = await openBot();
    const [hook, other] = await Promise.all(many(2, () => room.createWebhook({ name: "Troupe" })));
    const post = await hook.send("Mine.");
    const edit = (id) => client.rest.patch(`/channels/${room.id}/messages/${id}`, { body: QUIET });
    expect(await refusal(edit(post.id))).toBe(50005);
    expect(await refusal(edit(ana.say(channel, "Hers.").id))).toBe(50005);
    expect(await refusal(other.editMessage(post.id, "No."))).toBe(10008);
    broke(/50005/, /50005/, /not this webhook's/);
    ana.delete(channel.messages[0]);
    expect(await refusal(hook.editMessage(post.id, "Gone."))).toBe(10008);
  });

  test("attachment URLs expire, but the bare one makes a lasting avatar", async () => {
    const { discord, room, channel, broke } = await openBot();
    const sent = await room.send({ files: [portrait] });
    const { url } = sent.attachments.first();
    expect(channel.messages[0].files).toEqual([{ name: "mirel.png", data: portrait.attachment }]);
    expect(Buffer.from(await (await fetch(url)).arrayBuffer())).toEqual(portrait.attachment);

    discord.advance(24 * 3_600_000 + 1000);
    const hook = await room.createWebhook({ name: "Troupe" });
    expect((await fetch(url)).status).toBe(404);
    await hook.send({ content: "a", avatarURL: url });
    broke(/expired-url/, /avatar_url has expired/);
    await hook.send({ content: "a", avatarURL: url.split("?")[0] });
    expect((await fetch((await sent.fetch()).attachments.first().url)).status).toBe(200);
    await sent.edit({ content: "No picture.", attachments: [] });
    expect(channel.messages[0].files).toEqual([]);
  });
});

describe("permissions", () => {
  test.each([
    ["ViewChannel", 50001, (room) => room.send("a")],
    ["SendMessages", 50013, (room) => room.send("a")],
    ["SendMessages", 50013, (room) => room.sendTyping()],
    ["EmbedLinks", 50013, (room) => room.send({ embeds: [{ title: "a" }] })],
    ["AttachFiles", 50013, (room) => room.send({ files: [portrait] })],
    ["ManageWebhooks", 50013, (room) => room.fetchWebhooks()],
    ["ManageWebhooks", 50013, (room) => room.createWebhook({ name: "a" })],
    ["ReadMessageHistory", 50013, (room, id) => room.messages.fetch({ message: id, force: true })],
    ["ManageMessages", 50013, (room, id) => room.messages.delete(id)],
    ["CreatePublicThreads", 50013, (room) => room.threads.create({ name: "a" })],
  ])("without %s, a call that needs it gets %i", async (permission, code, call) => {
    const { discord, room, channel, ana, broke } = await openBot();
    const { id } = ana.say(channel, "Hello.");
    channel.denyBot(permission);
    await discord.delivered();
    expect(room.permissionsFor(discord.botId).has(permission)).toBe(false);
    expect(await refusal(call(room, id))).toBe(code);
    broke(String(code));
    channel.allowBot(permission);
    expect(await refusal(call(room, id))).toBe("accepted");
  });

  test("the bot has no more than its invite, and unreadable history is empty", async () => {
    const { raw, channel, ana, broke } = await openServer({ botPermissions: ["ViewChannel"] });
    ana.say(channel, "Hello.");
    expect((await raw("GET", `/channels/${channel.id}/messages`)).body).toEqual([]);
    broke(/ReadMessageHistory/);
  });

  test("overwrites apply to everyone, then roles, then the member", async () => {
    const { guild, channel, ana } = await openServer();
    const gm = guild.addRole("GM");
    const ben = guild.addMember("Ben", { roles: [gm] });
    const admin = guild.addMember("Cy", { permissions: ["Administrator"] });
    const writers = () => [ana, ben, admin].filter((it) => channel.can(it, "SendMessages"));
    channel.allow(gm, "SendMessages");
    channel.deny(guild.everyone, "SendMessages");
    expect(writers()).toEqual([ben, admin]);
    channel.deny(ben, "SendMessages");
    expect(writers()).toEqual([admin]);
    expect(() => ben.say(channel, "Hello?")).toThrow(/lacks SendMessages/);
  });
});

describe("threads", () => {
  async function openThread() {
    const bot = await openBot();
    const thread = bot.channel.addThread("cellar");
    const hook = await bot.room.createWebhook({ name: "Troupe" });
    return {
      ...bot,
      thread,
      hook,
      threadId: thread.id,
      cellar: bot.room.threads.cache.get(thread.id),
    };
  }

  test("a thread has its own send permission", async () => {
    const { channel, cellar, broke } = await openThread();
    channel.denyBot("SendMessages");
    await cellar.send("Still here.");
    channel.denyBot("SendMessagesInThreads");
    expect(await refusal(cellar.send("No more."))).toBe(50013);
    broke(/SendMessagesInThreads/);
  });

  test("a webhook's post in a thread is reached only with thread_id", async () => {
    const { hook, threadId, broke } = await openThread();
    const { id } = await hook.send({ content: "Down here.", threadId });
    expect(await refusal(hook.editMessage(id, "Lost."))).toBe(10008);
    expect(await refusal(hook.deleteMessage(id))).toBe(10008);
    broke(/thread_id is missing/, /thread_id is missing/);
  });

  test("archiving stops edits until the thread is revived, and locking stops posts", async () => {
    const { hook, thread, threadId, cellar, broke } = await openThread();
    const { id } = await hook.send({ content: "One.", threadId });
    const edit = () => refusal(hook.editMessage(id, { content: "Two.", threadId }));
    thread.archive();
    expect(await edit()).toBe(50083);
    await cellar.setArchived(false);
    expect(await edit()).toBe("accepted");
    thread.archive();
    await cellar.send("Back.");
    expect(thread.archived).toBe(false);
    thread.lock();
    expect(await refusal(cellar.send("Locked out."))).toBe(160005);
    broke(/locked/);
  });

  test("a private thread is silent until the bot is added", async () => {
    const { discord, client, channel, ana, heard, broke } = await openBot();
    const created = heard("messageCreate");
    const thread = channel.addThread("plot", { private: true });
    ana.say(thread, "Unheard.");
    expect(await refusal(client.channels.fetch(thread.id))).toBe(50001);
    broke(/cannot see/);
    thread.addBot();
    ana.say(thread, "Heard.");
    await discord.delivered();
    expect(created).toMatchObject([{ content: "Heard." }]);
    expect(created[0].channel.type).toBe(ChannelType.PrivateThread);
  });

  test("a forum holds only posts", async () => {
    const { discord, client, guild, ana, broke } = await openBot();
    const forum = guild.addForum("tales");
    const post = forum.addPost("The Ferry", ana, "It begins.");
    await discord.delivered();
    const tales = client.channels.cache.get(forum.id);
    const hook = await tales.createWebhook({ name: "Troupe" });
    expect(await refusal(hook.send("Where?"))).toBe(220001);
    broke(/thread_id is missing/);
    await hook.send({ content: "Aboard.", username: "Mirel", threadId: post.id });
    await tales.threads.create({ name: "Sequel", message: { content: "Later." } });
    expect(post.messages[0].id).toBe(post.id);
    expect(forum.threads.map((it) => it.transcript())).toEqual([
      ["Ana: It begins.", "Mirel: Aboard."],
      ["Troupe: Later."],
    ]);
  });
});

describe("webhooks", () => {
  test("a deleted webhook surprises the bot only once", async () => {
    const { room, channel, broke } = await openBot();
    const hook = await room.createWebhook({ name: "Troupe" });
    channel.deleteWebhooks();
    expect(await refusal(hook.send("a"))).toBe(10015);
    broke();
    expect(await refusal(hook.send("a"))).toBe(10015);
    broke(/again after its 404/);
  });

  test("a moved webhook posts where it now is", async () => {
    const { room, guild, channel } = await openBot();
    const hook = await room.createWebhook({ name: "Troupe" });
    const { id } = await hook.send("Before.");
    const other = guild.addChannel("other");
    channel.moveWebhooksTo(other);
    expect((await hook.send("After.")).channelId).toBe(other.id);
    expect(await refusal(hook.editMessage(id, "Lost."))).toBe(10008);
  });

  test("full slots and a deleted channel are refused without blame", async () => {
    const { room, channel } = await openBot();
    channel.fillWebhooks();
    expect((await room.fetchWebhooks()).map(({ token }) => token)).toEqual(many(15, () => null));
    expect(await refusal(room.createWebhook({ name: "Troupe" }))).toBe(30007);
    channel.delete();
    expect(await refusal(room.send("a"))).toBe(10003);
  });
});
