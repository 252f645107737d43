import { expect, test } from "vitest";
import { openEmbedded, PROMISE, QUESTION } from "../../support/meaning.ts";
import { openPinTable } from "../../support/pins.ts";

test("a player finds old and new story, in private, with who, when and a link", async () => {
  const table = await openPinTable();
  const { ben, guild, channel, model, lastReply, timePasses, restart } = table;
  model.writes("The lantern is mine, @everyone.");
  const line = await ben.says("I bury the **lantern** by the oak.");
  const reply = lastReply();
  await timePasses();
  await ben.says("I miss that lantern.");
  await restart();

  const calls = model.requests.length;
  const { text, ephemeral } = await ben.runs("/memory search text:lanterns");
  expect(ephemeral).toBe(true);
  expect(model.requests).toHaveLength(calls);
  const link = ({ id }) => `https://discord.com/channels/${guild.id}/${channel.id}/${id}`;
  const entry = (words) => text.split("\n\n").find((it) => it.includes(words));
  expect(entry("by the oak")).toMatch(/\*\*Ben\*\* · <t:\d+:f>.*\\\*\\\*lantern/s);
  expect(entry("by the oak")).toContain(link(line));
  expect(entry("is mine")).toContain(link(reply));
  expect(text).toContain("I miss that lantern.");
  expect((await ben.runs("/memory search text:zeppelin")).text).toContain("Nothing on this branch");
});

test("a player finds only what the table saw, and an owner chapters too", async () => {
  const { ana, ben, model, told, search, timePasses } = await openPinTable();
  model.writes("She nods. <!-- The garnet is fake. -->");
  await told("Hello.");
  await ana.runs("/whisper character:Mirel text:The topaz is mine.");
  await ana.runs("/roll dice:1d20 beryl secret:true");
  await timePasses();
  await told("I drop an opal.");
  await ana.runs("/reply undo");
  model.writes("A struck jasper.");
  await told("And?");
  await ana.runs("/x");

  for (const person of [ana, ben]) {
    expect(await search(person, "garnet topaz beryl opal jasper")).toContain("Nothing on this");
  }
  expect(await search(ben, "travelling")).toContain("Nothing on this");
  expect(await search(ana, "travelling")).toContain("A chapter");
  expect(await search(ana, "travelling", "character:Mirel")).toContain("A chapter");
});

test("long findings fit one answer, with pins first", async () => {
  const { ana, told, search } = await openPinTable();
  for (let n = 0; n < 10; n++) await told(`Lantern ${n} ${"_*".repeat(290)}`);
  await ana.runs("/memory add text:The lantern is cursed.");
  expect(await search(ana, "lantern")).toMatch(/cursed.*Lantern \d/s);
});

test("a line from before the scene moved has no link, and a reply's leads to its own channel", async () => {
  const { ana, guild, channel, model, told, wait } = await openPinTable();
  model.writes("A lantern, you say.");
  await told("I have a lantern.");
  for (let n = 0; n < 6; n++) await told(`Step ${n}.`);
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  const annex = guild.addChannel("annex");
  await ana.run(annex, "/scene open", { scene: "Mirel" });
  await wait(5);
  const entries = (await ana.run(annex, "/memory search text:lantern")).text.split("\n\n");
  expect(entries.find((it) => it.includes("I have a lantern"))).not.toContain("https:");
  expect(entries.find((it) => it.includes("you say"))).toContain(`/${channel.id}/`);
});

test("searching counts toward a member's starts in a minute", async () => {
  const { ben, wait } = await openPinTable({ env: { PLAYER_STARTS_PER_MINUTE: "2" } });
  const searches = async () => (await ben.runs("/memory search text:lantern")).text;
  const answers = [await searches(), await searches(), await searches()];
  expect(answers.map((it) => it.startsWith("Nothing"))).toEqual([true, true, false]);
  await wait(61);
  expect(await searches()).toMatch(/^Nothing/);
});

test("once the budget is spent, a search goes on by words, and calls no model", async () => {
  const { ana, ben, embedder, search, listen } = await openEmbedded();
  embedder.garbles((answer) => ({ ...answer, usage: { prompt_tokens: 30_000_000 } }));
  expect(await search(ben, QUESTION)).toContain(PROMISE);
  expect((await ana.runs("/reply regenerate")).text).toMatch(/tokens|budget|limit/);

  const heard = listen();
  expect(await search(ben, "zircon")).toContain(PROMISE);
  expect(heard()).toEqual([]);
});

test("a mention in a search is the name that it became in the story", async () => {
  const { ana, ben, search } = await openPinTable();
  await ana.says(`I hand <@${ben.id}> the lantern.`);
  expect(await search(ana, `<@${ben.id}>`)).toContain("the lantern");
});
