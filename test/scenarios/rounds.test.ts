import { expect, test } from "vitest";
import { openTable } from "../support/table.ts";

const storyIn = (request) => request.last.split("\n\n<troupe>")[0];

test("three messages from two players in a burst make one exchange", async () => {
  const { ana, ben, model, story, wait } = await openTable({ cast: ["Mirel"] });

  ana.posts("I knock.");
  await wait(0.5);
  ben.posts("I wait.");
  await wait(2.9);
  ana.posts("I knock again.");
  await wait(2.9);
  expect(model.requests).toEqual([]);

  model.writes("Coming!");
  await wait(0.1);
  expect(model.requests.map(storyIn)).toEqual(["Ana: I knock.\nBen: I wait.\nAna: I knock again."]);
  expect(story().at(-1)).toBe("Mirel: Coming!");
});

test("a lone player waits one second, and none with wait:0", async () => {
  const { ana, model, wait, settled } = await openTable({ cast: ["Mirel"] });
  model.writes("One.").writes("Two.");

  ana.posts("First.");
  await wait(0.9);
  expect(model.requests).toHaveLength(0);
  await wait(0.1);
  expect(model.requests).toHaveLength(1);

  await ana.runs("/scene set wait:0");
  ana.posts("Second.");
  await settled();
  expect(model.requests).toHaveLength(2);
});

test("a round stays open while someone types, but not for ever", async () => {
  const { ana, ben, model, channel, wait } = await openTable({ cast: ["Mirel"] });
  ana.posts("Ben, your move.");
  for (let waited = 0; waited < 40; waited += 8) {
    ben.type(channel);
    await wait(8);
  }
  expect(model.requests).toHaveLength(0);

  model.writes("While we wait...");
  ben.type(channel);
  await wait(6);
  expect(model.requests).toHaveLength(1);
});

test("what arrives during an exchange is answered next, and once", async () => {
  const { ana, ben, model, tick, wait } = await openTable({ cast: ["Mirel"] });
  const first = model.streams();
  ana.posts("Who's there?");
  await tick(1);
  await first.started;

  ben.posts("I draw my sword.");
  await tick(10);
  expect(model.requests).toHaveLength(1);
  model.writes("Put that away.");
  first.send("Only me.");
  first.end();
  await wait(60);

  expect(model.requests.map(storyIn)).toEqual(["Ana: Who's there?", "Ben: I draw my sword."]);
  expect(model.requests[1].messages.at(-2).content).toBe("Mirel: Only me.");
});

test("bots, webhooks, Discord's own messages and asides start nothing", async () => {
  const { ana, join, channel, model, wait } = await openTable({ cast: ["Mirel"] });

  join("Dice Bot", { bot: true }).posts("You rolled 4.");
  channel.foreignWebhookPost("News", "A new episode is out.");
  channel.systemMessage(18, "a thread's name");
  ana.posts("// back in five");
  ana.posts("((nice one))");
  ana.posts("", { attachments: [{ name: "cat.png", data: Buffer.from("cat") }] });
  await wait(60);
  expect(model.requests).toEqual([]);

  model.writes("Hello.");
  await ana.says("Hi.");
  expect(model.requests.map(storyIn)).toEqual(["Ana: Hi."]);
});

test("a repeated event, a link preview and the bot's own echo count for nothing", async () => {
  const { ana, model, discord, channel, wait } = await openTable({ cast: ["Mirel"] });
  model.writes("I see it.");

  const message = ana.posts("Look: https://example.com");
  discord.repeatLastEvent();
  channel.unfurl(message);
  await wait(5);
  message.announce("MESSAGE_CREATE");
  await wait(60);

  expect(model.requests.map(storyIn)).toEqual(["Ana: Look: https://example.com"]);
});

test("another channel's talk stays out of the scene", async () => {
  const { ana, guild, channel, model, wait } = await openTable({ cast: ["Mirel"] });
  ana.say(guild.addChannel("general"), "Hello all.");
  ana.say(channel.addThread("side talk"), "Psst.");
  await wait(60);
  expect(model.requests).toEqual([]);
});
