import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

const storyIn = (request) => request.story;

/** `/scene set` answers only once the open round has been looked at, and closed if it is to be. */
const reviewRound = ({ ana, channel }, setting) => ana.run(channel, `/scene set ${setting}`);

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
  const table = await openTable({ cast: ["Mirel"] });
  const { ana, ben, model, tick, wait } = table;
  const first = model.streams();
  ana.posts("Who's there?");
  await tick(1);
  await first.started;

  ben.posts("I draw my sword.");
  await tick(10);
  await reviewRound(table, "wait:3");
  expect(model.requests).toHaveLength(1);
  model.writes("Put that away.");
  first.send("Only me.");
  first.end();
  await wait(60);

  expect(model.requests.map(storyIn)).toEqual([
    "Ana: Who's there?",
    "Ben: (written before Mirel's reply above) I draw my sword.",
  ]);
  expect(model.requests[1].messages.at(-2).content).toBe("Mirel: Only me.");
});

test("bots, webhooks, Discord's own messages and asides start nothing", async () => {
  const { ana, join, channel, model, wait } = await openTable({ cast: ["Mirel"] });

  join("Dice Bot", { bot: true }).posts("You rolled 4.");
  channel.foreignWebhookPost("News", "A new episode is out.");
  channel.systemMessage(18, "a thread's name");
  ana.posts("// back in five");
  ana.posts("((nice one))");
  ana.posts("// my cat", { attachments: [{ name: "cat.png", data: Buffer.from("cat") }] });
  await wait(60);
  expect(model.requests).toEqual([]);

  model.writes("Hello.");
  await ana.says("Hi.");
  expect(model.requests.map(storyIn)).toEqual(["Ana: Hi."]);
});

test("an attachment alone is story, and goes by its name", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"] });
  model.writes("A cat.");
  await ana.says("", { attachments: [{ name: "cat.png", data: Buffer.from("cat") }] });
  expect(model.requests.map(storyIn)).toEqual(["Ana: (attaches cat.png)"]);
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

test("posting ends a typist's hold", async () => {
  const { ana, ben, model, channel, wait } = await openTable({ cast: ["Mirel"] });
  ana.posts("Ben, your move.");
  ben.type(channel);
  await wait(2);
  ben.posts("I duck.");
  await wait(2.9);
  expect(model.requests).toHaveLength(0);

  model.writes("Missed!");
  await wait(0.1);
  expect(model.requests).toHaveLength(1);
});

test("messages that arrive out of order are read in the order they were posted", async () => {
  const { ana, ben, model, discord, channel, wait } = await openTable({ cast: ["Mirel"] });
  const id = discord.newId();
  ben.posts("I catch it.");
  channel.post({ member: ana, id }, { content: "I throw the rope." });

  model.writes("Well caught.");
  await wait(5);
  expect(model.requests.map(storyIn)).toEqual(["Ana: I throw the rope.\nBen: I catch it."]);
});

test("a manual round does not close in mid-exchange, and leaves the draft alone", async () => {
  const table = await openTable({ cast: ["Mirel"], set: "replies:manual" });
  const { ana, ben, model, discord, channel, lastReply, story, tick, wait } = table;
  const reply = model.streams();
  await ana.run(channel, "/cast speak character:Mirel");
  reply.send("It began at dusk.");
  const post = await discord.until(lastReply);

  ben.posts("I yawn.");
  await tick(10);
  await reviewRound(table, "replies:manual");
  reply.send(" It ended.");
  reply.end();
  await wait(5);
  expect(post.deleted).toBe(false);
  expect(story()).toEqual(["Mirel: It began at dusk. It ended.", "Ben: I yawn."]);

  model.writes("Bored?");
  await ana.runs("/cast speak character:Mirel");
  expect(storyIn(model.requests[1])).toBe("Ben: (written before Mirel's reply above) I yawn.");
  expect(model.requests[1].messages.at(-2).content).toBe("Mirel: It began at dusk. It ended.");
});

test("a burst that outgrows the context is answered from a part of each post", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { MODEL_CONTEXT: "4096" } });
  const { ana, model, story, wait } = table;
  model.otherwise(() => "Fine.");
  for (let part = 1; part <= 6; part++) ana.posts(`Part ${part}. ${"word ".repeat(390)}`);
  await wait(5);

  expect(story().at(-1)).toBe("Mirel: Fine.");
  expect(model.requests[0].last.match(/^Ana: Part \d\. .* \[…\] .*word$/gm)).toHaveLength(6);
});
