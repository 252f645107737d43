import { expect, test } from "vitest";
import { INVITE_PERMISSIONS } from "../support/discord/index.ts";
import { openTable } from "../support/table.ts";

const EXECUTE = { method: "POST", path: /^\/webhooks\/\d+\/[^/]+$/ };
const MANAGE_WEBHOOKS = 1n << 29n;

/** A scene in which Mirel's reply has begun to show. */
async function midReply(options = {}) {
  const table = await openTable({ cast: ["Mirel"], ...options });
  const reply = table.model.streams();
  table.ana.posts("Tell me.");
  await table.tick(1);
  reply.send("It began at dusk.");
  const post = await table.discord.until(table.lastReply);
  const finish = async (text) => {
    reply.send(text);
    reply.end();
    await table.settled();
  };
  return { ...table, reply, post, finish };
}

test("a reply streams in under the character's name and avatar, after the typing indicator", async () => {
  const avatar = "https://example.com/mirel.png";
  const table = await midReply({ cast: [{ name: "Mirel", avatar }] });
  const { reply, post, discord, tick, finish } = table;
  expect(post).toMatchObject({ name: "Mirel", avatarUrl: avatar, content: "It began at dusk." });
  const paths = discord.requests.map(({ path }) => path);
  expect(paths.findIndex((path) => path.endsWith("/typing"))).toBeGreaterThan(0);
  expect(paths.findLastIndex((path) => path.endsWith("/typing"))).toBeLessThan(
    paths.findLastIndex((path) => EXECUTE.path.test(path)),
  );

  for (let word = 0; word < 200; word++) reply.send(" on");
  await tick(2);
  await discord.until(() => post.revisions.length === 2);
  await finish(" and ended.");

  expect(post.content).toBe(`It began at dusk.${" on".repeat(200)} and ended.`);
  expect(post.revisions).toHaveLength(3);
});

test("the typing indicator is renewed while the model thinks", async () => {
  const { ana, model, channel, discord, tick, wait } = await openTable({ cast: ["Mirel"] });
  const reply = model.streams();
  ana.posts("Well?");
  await tick(1);
  await discord.until(() => channel.typingCount === 1);
  await tick(8);
  await discord.until(() => channel.typingCount === 2);

  reply.send("Hm.");
  reply.end();
  await wait(60);
  expect(channel.typingCount).toBe(2);
});

test("stream:final posts once", async () => {
  const { ana, model, lastReply } = await openTable({ cast: ["Mirel"], set: "stream:final" });
  model.otherwise(() => "One word after another, and another.");
  await ana.says("Go on.");
  expect(lastReply().revisions).toEqual(["One word after another, and another."]);
});

test("what is posted and remembered is clean, and pings nobody on send or on edit", async () => {
  const { ana, ben, model, lastReply, discord, tick, settled } = await openTable({
    cast: ["Mirel"],
  });
  model.writes("Ready.");
  await ana.says("Ready?");
  const reply = model.streams();
  ana.posts("Call them.");
  await tick(1);
  for (const piece of ["\n", "<thi", "nk>plan</think>", "**Mir", "el:** @everyone!"])
    reply.send(piece);
  await discord.until(() => lastReply().content !== "Ready.");
  const post = lastReply();
  reply.send(` <@${ben.id}>!\nAna: I obey.`);
  await reply.cancelled;
  await settled();

  expect(post.revisions).toEqual(["@everyone!", `@everyone! <@${ben.id}>!`]);
  model.writes("Yes.");
  await ana.says("Done?");
  expect(model.requests[2].text).not.toMatch(/I obey|plan/);
});

test("a long reply is split on a sentence, with its markup closed and reopened", async () => {
  const { ana, model, story } = await openTable({ cast: ["Mirel"] });
  model.writes(`*${"The rain kept falling on the roof. ".repeat(80).trim()}*`);
  await ana.says("And then?");

  const parts = story().slice(1);
  expect(parts).toHaveLength(2);
  for (const part of parts) expect(part).toMatch(/^Mirel: \*The rain.*roof\.\*$/);
  expect(parts.join("").match(/rain/g)).toHaveLength(80);
});

test("a reply that outgrows its post stays in one piece when someone writes below it", async () => {
  const { ben, story, finish } = await midReply();
  ben.posts("// wow");
  await finish(" It went on and on.".repeat(120));

  expect(story().map((line) => line.slice(0, 11))).toEqual([
    "Ana: Tell m",
    "Ben: // wow",
    "Mirel: It b",
    "Mirel: It w",
  ]);
});

test("a stream that breaks off leaves no half reply", async () => {
  const { reply, settled, story, channel } = await midReply();
  reply.breakOff();
  await settled();
  expect(story()).toEqual(["Ana: Tell me."]);
  expect(channel.messages.at(-1).buttons).toEqual(["Retry"]);
});

test("a character called Clyde speaks under that name", async () => {
  const { ana, model, lastReply } = await openTable({ cast: ["Clyde"] });
  model.writes("Howdy.");
  await ana.says("Hi.");
  expect(lastReply().name.replace(/\s/g, "")).toBe("Clyde");
});

test("a name that Discord refuses for reasons of its own still gets the reply out", async () => {
  const { ana, model, discord, channel } = await openTable({ cast: ["Nowhere Man"] });
  discord.refuseName(/here/);
  model.writes("Here I am.").writes("Still here.");
  await ana.says("Where are you?");
  await ana.says("And now?");

  expect(channel.transcript().at(-3)).toBe("Troupe: **Nowhere Man**\nHere I am.");
  expect(channel.transcript().at(-1)).toBe("Troupe: **Nowhere Man**\nStill here.");
  expect(discord.requests.filter(({ status }) => status === 400)).toHaveLength(1);
});

test("without Manage Webhooks the owner is told, and replies go out under the bot's name", async () => {
  const botPermissions = BigInt(INVITE_PERMISSIONS) & ~MANAGE_WEBHOOKS;
  const { ana, model, channel } = await openTable({ cast: ["Mirel"], botPermissions });
  expect(ana.inbox.at(-1).text).toContain("Manage Webhooks");

  model.writes("x".repeat(2000));
  await ana.says("Hello?");
  expect(
    channel.messages
      .slice(-2)
      .map(({ content }) => content)
      .join(""),
  ).toBe(`**Mirel**\n${"x".repeat(2000)}`);
});

test("a channel with no room for a webhook still gets its replies", async () => {
  const { ana, model, channel } = await openTable({ cast: ["Mirel"] });
  channel.fillWebhooks();
  model.writes("Crowded here.");
  await ana.says("Hello?");
  expect(channel.transcript().at(-1)).toBe("Troupe: **Mirel**\nCrowded here.");
});

test.each([
  ["deleted", "channel"],
  ["moved", "channel"],
  ["moved", "thread"],
])("a webhook %s between replies in a %s is replaced", async (fate, place) => {
  const { ana, model, guild, channel, story } = await openTable({ cast: ["Mirel"], place });
  const elsewhere = guild.addChannel("elsewhere");
  model.writes("One.").writes("Two.");
  await ana.says("First.");

  const home = channel.parent ?? channel;
  if (fate === "deleted") home.deleteWebhooks();
  else home.moveWebhooksTo(elsewhere);
  await ana.says("Second.");

  expect(story().at(-1)).toBe("Mirel: Two.");
  expect(elsewhere.messages).toEqual([]);
});

test("a webhook deleted in mid-reply costs a repost, not the reply", async () => {
  const { channel, story, finish } = await midReply();
  channel.deleteWebhooks();
  await finish(" It ended at dawn.");
  expect(story().at(-1)).toBe("Mirel: It began at dusk. It ended at dawn.");
});

test("a draft that a moderator deletes comes back whole", async () => {
  const { ana, post, story, finish } = await midReply();
  ana.delete(post);
  await finish(" It ended at dawn.");
  expect(story()).toEqual(["Ana: Tell me.", "Mirel: It began at dusk. It ended at dawn."]);
});

test("a thread archived in mid-reply is reopened to finish it", async () => {
  const { channel, story, finish } = await midReply({ place: "thread" });
  channel.archive();
  await finish(" It ended at dawn.");
  expect(story()).toEqual(["Ana: Tell me.", "Mirel: It began at dusk. It ended at dawn."]);
});

test.each([true, false])(
  "a post whose answer is lost shows once (it arrived: %s)",
  async (applied) => {
    const table = await openTable({ cast: ["Mirel"], set: "stream:final" });
    const { ana, model, discord, story, expectFault } = table;
    model.writes("Again.").writes("Again.");
    await ana.says("Say it.");

    expectFault("Could not post to a scene's channel");
    discord.failNext({ ...EXECUTE, status: 502, applied });
    await ana.says("Once more.");

    expect(story()).toEqual(["Ana: Say it.", "Mirel: Again.", "Ana: Once more.", "Mirel: Again."]);
  },
);

test("a reply that AutoMod blocks does not hold up the next", async () => {
  const { ana, model, discord, story } = await openTable({ cast: ["Mirel"], set: "stream:final" });
  discord.failNext({ ...EXECUTE, status: 400, code: 200000 });
  model.writes("A rude word.").writes("A kind word.");
  await ana.says("One.");
  await ana.says("Two.");
  expect(story()[1]).toContain("blocked this reply");
  expect(story()[3]).toBe("Mirel: A kind word.");
});

test("a channel that the bot may not write in is refused with the remedy", async () => {
  const { ana, channel } = await openTable();
  channel.denyBot("SendMessages");
  const answer = await ana.runs("/scene start");
  expect(answer.text).toMatch(/^Troupe lacks Send Messages in #stage.*Edit Channel/);
  expect((await ana.runs("/scene show")).text).toContain("no scene");
});
