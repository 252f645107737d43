import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

test("a bare /scene start is playable at once", async () => {
  const { ana, ben, model, plans, story, channel, wait } = await openTable();

  await ana.runs("/scene start");
  expect(channel.messages[0].text).toContain("The Last Ferry");
  expect(story()).toEqual([expect.stringMatching(/^Hesper Quill: \*Hesper Quill lifts/)]);

  plans("Hesper Quill", "Fenwick Dray").writes("Get in.").writes("Mind the letters!");
  ana.posts("I'm Ana.");
  ben.posts("And I'm Ben.");
  await wait(3);

  expect(story().slice(1)).toEqual([
    "Ana: I'm Ana.",
    "Ben: And I'm Ben.",
    "Hesper Quill: Get in.",
    "Fenwick Dray: Mind the letters!",
  ]);
  expect(model.writerRequests[0].system).toContain("Lantern Quay");
});

test("with a character, the cast is that one alone, and their greeting opens the scene", async () => {
  const mirel = { name: "Mirel", first_mes: "{{char}} pours {{user}} some tea." };
  const { ana, model, story } = await openTable({ cast: [mirel] });

  model.writes("More?");
  await ana.says("Thank you.");

  expect(story()).toEqual(["Mirel: Mirel pours Ana some tea.", "Ana: Thank you.", "Mirel: More?"]);
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].text).not.toContain("Hesper");
});

test.each(["thread", "forum post"])("a %s hosts a scene, streaming included", async (place) => {
  const { ana, model, story, discord, lastReply, tick, settled } = await openTable({
    cast: ["Mirel"],
    place,
  });

  const reply = model.streams();
  ana.posts("Hello?");
  await tick(1);
  reply.send("Come in, it's");
  await discord.until(lastReply);
  reply.send(" raining.");
  reply.end();
  await settled();

  expect(story()).toEqual(["Ana: Hello?", "Mirel: Come in, it's raining."]);
});

test("a scene goes on with its history after a restart", async () => {
  const { ana, model, story, restart, channel } = await openTable({ cast: ["Mirel"] });
  await ana.runs("/persona set name:Ash");
  model.writes("The key is under the mat.");
  await ana.says("Where is the key?");

  await restart();
  model.writes("As I said.");
  await ana.says("Where?");

  const [before, after] = model.writerRequests;
  expect(after.system).toBe(before.system);
  expect(after.messages.slice(1, 3).map(({ content }) => content)).toEqual([
    "Ash: Where is the key?",
    "Mirel: The key is under the mat.",
  ]);
  expect(story()).toHaveLength(4);
  expect(channel.webhooks).toHaveLength(1);
});

test("a round that was open at a restart is answered after it", async () => {
  const { ana, model, story, restart, settled, wait } = await openTable({ cast: ["Mirel"] });
  ana.posts("Anyone there?");
  await settled();

  model.writes("Here.");
  await restart();
  await wait(1);

  expect(story()).toEqual(["Ana: Anyone there?", "Mirel: Here."]);
});

test("a restart in the second speaker's reply keeps the first and writes the second again", async () => {
  const table = await openTable({ cast: ["Brask", "Odile"] });
  const { ana, model, plans, story, restart, tick, discord } = table;
  const interrupted = plans("Brask", "Odile").writes("Aye.").streams();
  ana.posts("Ready?");
  await tick(1);
  interrupted.send("I was about to");
  await discord.until(() => story().length === 3);

  model.writes("Ready.");
  await restart();

  expect(story()).toEqual(["Ana: Ready?", "Brask: Aye.", "Odile: Ready."]);
  expect(model.requestsFor("direct_scene")).toHaveLength(1);
});

test("what is written during a pause is not story", async () => {
  const { ana, ben, model, channel } = await openTable({ cast: ["Mirel"] });
  await ana.runs("/scene pause");
  await ben.says("Pizza's here.");
  expect(channel.transcript().at(-2)).toContain("paused");

  await ana.runs("/scene resume");
  model.writes("Welcome back.");
  await ben.says("I sit down.");

  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].text).not.toContain("Pizza");
});

test("ending a scene asks first, cancels the reply, and frees the channel", async () => {
  const { ana, model, channel, tick, settled } = await openTable({ cast: ["Mirel"] });
  expect((await ana.runs("/scene start")).text).toContain("already has a scene");
  await ana.presses((await ana.runs("/scene end")).message, "Cancel");

  const question = await ana.runs("/scene end");
  const reply = model.streams();
  ana.posts("One more thing.");
  await tick(1);
  await reply.started;
  await ana.press(question.message, "End the scene");
  await reply.cancelled;
  await settled();
  await ana.says("Hello?");

  expect(channel.transcript().at(-2)).toContain("has ended");
  expect(model.requests).toHaveLength(1);
  expect((await ana.runs("/scene start")).text).toContain("The Last Ferry");
});

test("logs hold neither story text nor secrets", async () => {
  const { ana, model, logs, discord, channel, expectFault } = await openTable({
    cast: ["Mirel"],
    env: { MODEL_API_KEY: "sk-very-secret" },
  });
  model.fails({ status: 401, body: { error: { message: "sk-very-secret refused: marmalade" } } });
  await ana.says("The password is marmalade.");
  expectFault("Could not post to a scene's channel");
  discord.failNext({ method: "POST", path: /^\/webhooks\/\d+\/[^/]+$/, status: 500 });
  model.writes("Marmalade, you say.");
  await ana.says("Yes, marmalade.");

  const logged = JSON.stringify(logs);
  expect(logged).toContain("unauthorized");
  expect(logged).not.toMatch(/marmalade|sk-very-secret/i);
  expect(logged).not.toContain(discord.token);
  expect(logged).not.toContain(channel.webhooks[0].token);
});
