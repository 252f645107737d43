import { ChannelType } from "discord.js";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, openPlayByPost } from "../../support/pings.ts";
import { openTable } from "../../support/table.ts";

test("/notify says how to switch off, and when this table would never ping", async () => {
  const { ana, ben } = await openTable({ cast: ["Mirel"] });
  const quick = await ben.runs("/notify");
  expect(quick.ephemeral).toBe(true);
  expect(quick.text).toContain("`/notify on:false`");
  expect(quick.text).toMatch(
    /`rounds: quick`, this table never waits.*`\/scene set rounds:everyone`/,
  );

  await ana.runs("/scene set rounds:everyone");
  expect((await ben.runs("/notify")).text).toMatch(/once you have written\.$/);
  ben.posts("Here.");
  await ana.runs("/scene show");
  expect((await ben.runs("/notify")).text).toMatch(/switches that off\.$/);

  await ana.runs("/scene players", { remove: ben });
  expect((await ben.runs("/notify")).text).toMatch(/^You are watching/);
  expect((await ben.runs("/notify on:false")).text).toBe("You will not be pinged in this scene.");
});

test("nobody is pinged unasked, or where the table waits for nobody, and no timer runs", async () => {
  const { ana, ben, clock, staysQuiet } = await openPlayByPost({ notify: [] });
  await staysQuiet();
  const timers = clock.waiting.length;
  await ana.runs("/scene set rounds:quick");
  await ben.runs("/notify");
  expect(clock.waiting).toHaveLength(timers);
  await staysQuiet();
});

test("one post pings all who asked once the cast has answered, and goes when they have acted", async () => {
  const table = await openPlayByPost({ notify: ["ben", "cy"] });
  const { ana, ben, cy, model, clock, wait, writes, pingsAfter, staysQuiet, shownPings } = table;
  await pingsAfter(MINUTE, ben, cy);
  expect(shownPings()).toEqual(["-# @Ben @Cy The table is waiting for you."]);
  await staysQuiet(3 * DAY);

  await writes(ben);
  await staysQuiet();
  expect(shownPings()).toHaveLength(1);
  await cy.runs("/pass");
  expect(shownPings()).toEqual([]);

  // The simulator would fail the test if this reply could ping.
  model.writes(`Well, <@${ben.id}> and @everyone?`);
  await writes(ana);
  await wait(3);
  expect(table.story().at(-1)).toContain("Well,");
  await pingsAfter(MINUTE, ben, cy);
  expect(model.requests.filter(({ text }) => text.includes("is waiting for you"))).toEqual([]);

  await staysQuiet();
  const timers = clock.waiting.length;
  for (const person of [ben, cy]) await person.runs("/notify on:false");
  expect(clock.waiting).toHaveLength(timers);
  expect(shownPings()).toEqual([]);
});

test.each([
  [10 * MINUTE, 2.5 * MINUTE],
  [DAY, 6 * HOUR],
  [7 * DAY, DAY],
])("with a limit of %i seconds, one reminder comes %i before it", async (limit, notice) => {
  const table = await openPlayByPost({ limit, notify: ["ben", "cy"] });
  const { ana, ben, cy, clock, wait, writes, pingsAfter, staysQuiet, shownPings } = table;
  await pingsAfter(MINUTE, ben, cy);
  await writes(ana);
  await writes(cy);
  const goesOn = clock.now() / 1000 + limit;

  await pingsAfter(limit - notice, ben);
  expect(shownPings()).toEqual([
    `-# @Ben The table is still waiting for you. The story goes on <t:${goesOn}:R>.`,
  ]);
  await staysQuiet(notice - 4);
  await wait(4);
  expect(table.story().at(-1)).toBe("Mirel: Mm.");
  expect(shownPings()).toEqual([]);
  await pingsAfter(MINUTE, ben, cy);
});

test("a short limit gives a ping with no reminder, and a minute's gives none", async () => {
  const { ana, ben, wait, writes, pingsAfter, staysQuiet, story } = await openPlayByPost({
    limit: 5 * MINUTE,
  });
  await writes(ana);
  await pingsAfter(MINUTE, ben);
  await staysQuiet(4 * MINUTE);
  expect(story().at(-1)).toBe("Mirel: Mm.");

  await ana.runs("/scene set time-limit:1");
  await wait(10);
  await writes(ana);
  await staysQuiet(MINUTE);
});

test("no ping comes when there is no time left to answer it", async () => {
  const { ana, ben, channel, wait, writes, staysQuiet } = await openPlayByPost({
    limit: 2 * MINUTE,
  });
  await writes(ana);
  await wait(40);
  ben.type(channel);
  await staysQuiet(80);
});

test("a live game pings nobody who writes within a minute, or who is typing", async () => {
  const table = await openPlayByPost({ notify: ["ana", "ben", "cy"] });
  const { ana, ben, cy, channel, wait, writes, pingsAfter, staysQuiet } = table;
  await wait(50);
  await writes(ana);
  ben.type(channel);
  await pingsAfter(10, cy);
  for (let n = 0; n < 3; n++) {
    await staysQuiet(40);
    ben.type(channel);
  }
  await pingsAfter(MINUTE, ben);
});

test("a slow reply is no wait for the players", async () => {
  const { ana, ben, channel, model, tick, settled, pingsAfter } = await openPlayByPost();
  const reply = model.streams();
  await ana.run(channel, "/reply continue");
  await reply.started;
  for (let n = 0; n < 5; n++) {
    reply.send("And on. ");
    await tick(20);
  }
  reply.end();
  await settled();
  await pingsAfter(MINUTE, ben);
});

test("a regenerate, an edit, a deleted line and an undo make no second ping", async () => {
  const table = await openPlayByPost({ notify: ["ana", "ben"] });
  const { ana, ben, cy, model, wait, writes, pingsAfter, staysQuiet, shownPings } = table;
  for (const person of [ana, ben, cy]) await writes(person);
  await wait(3);
  await pingsAfter(MINUTE, ana, ben);
  model.writes("Another take.");
  await ana.runs("/reply regenerate");
  expect(table.story().at(-1)).toBe("Mirel: Another take.");
  await staysQuiet();

  const first = await writes(ana);
  ana.edit(first, "I think again.");
  await staysQuiet();
  ana.delete(first);
  await staysQuiet();

  await ana.runs("/reply undo");
  expect(table.story()).not.toContain("Mirel: Another take.");
  await staysQuiet();
  expect(shownPings()).toEqual(["-# @Ana @Ben The table is waiting for you."]);
});

test("a reminder goes when its time is no longer true, and is not repeated", async () => {
  const { ana, ben, writes, settled, pingsAfter, staysQuiet, shownPings } = await openPlayByPost();
  await pingsAfter(MINUTE, ben);
  const first = await writes(ana);
  await pingsAfter(18 * HOUR, ben);
  ana.delete(first);
  await settled();
  expect(shownPings()).toEqual([]);
  await writes(ana);
  await staysQuiet(23 * HOUR);
});

const ENDS_THE_WAIT = {
  "has passed": ({ ben }) => ben.runs("/pass"),
  "has left": ({ ben }) => ben.runs("/leave"),
  "has been removed": ({ ana, ben }) => ana.runs("/scene players", { remove: ben }),
  "has switched off": ({ ben }) => ben.runs("/notify on:false"),
  "is in a paused scene": ({ ana }) => ana.runs("/scene pause"),
  "is at a table that rests after an X-card": ({ cy }) => cy.runs("/x"),
  "was in a scene that has ended": async ({ ana }) =>
    ana.presses((await ana.runs("/scene end")).message, "End the scene"),
};

test.each(Object.keys(ENDS_THE_WAIT))("a player who %s is not pinged", async (name) => {
  const table = await openPlayByPost();
  await table.wait(10);
  await ENDS_THE_WAIT[name](table);
  await table.staysQuiet();
});

test.each(Object.keys(ENDS_THE_WAIT))("the ping goes, unfollowed, for one who %s", async (name) => {
  const table = await openPlayByPost();
  await table.pingsAfter(MINUTE, table.ben);
  await table.writes(table.ana);
  await ENDS_THE_WAIT[name](table);
  expect(table.shownPings()).toEqual([]);
  await table.staysQuiet(23 * HOUR);
});

test("after a pause the wait goes on, and its ping comes once", async () => {
  const { ana, ben, pingsAfter, staysQuiet } = await openPlayByPost();
  await ana.runs("/scene pause");
  await staysQuiet();
  await ana.runs("/scene resume");
  await pingsAfter(MINUTE, ben);
  await ana.runs("/scene pause");
  await ana.runs("/scene resume");
  await staysQuiet();
});

test("once someone writes after an X-card, whoever played it is pinged like the others", async () => {
  const table = await openPlayByPost({ notify: ["ben", "cy"] });
  const { ana, ben, cy, wait, writes, pingsAfter } = table;
  await wait(10);
  await ben.runs("/x");
  await wait(10);
  await writes(ana);
  await pingsAfter(MINUTE, ben, cy);
});

test("where the owner chooses the speakers, pings wait for the answer", async () => {
  const { ana, ben, cy, writes, pingsAfter, staysQuiet } = await openPlayByPost();
  await ana.runs("/scene set replies:manual");
  for (const person of [ana, ben, cy]) await writes(person);
  await staysQuiet();
  await ana.runs("/cast speak character:Mirel");
  await pingsAfter(MINUTE, ben);
});

test("a reply that fails does not leave the table waiting unawares", async () => {
  const { ana, ben, cy, model, channel, wait, writes, pingsAfter } = await openPlayByPost();
  model.fails({ status: 402 });
  for (const person of [ana, ben, cy]) await writes(person);
  await wait(3);
  expect(channel.messages.at(-1).controls).toMatchObject([{ label: "Retry" }]);
  await pingsAfter(MINUTE, ben);
});

test("someone who has left the server is not mentioned", async () => {
  const { ben, cy, guild, pingsAfter, staysQuiet, shownPings } = await openPlayByPost({
    notify: ["ben", "cy"],
  });
  guild.removeMember(ben);
  await pingsAfter(MINUTE, cy);
  await staysQuiet();
  expect(shownPings()).toEqual(["-# @Cy The table is waiting for you."]);
});

test("a ping reaches a thread that has been archived, and is deleted from one", async () => {
  const { ben, channel, wait, pingsAfter, shownPings, ana, writes } = await openPlayByPost({
    place: "thread",
  });
  channel.archive();
  await pingsAfter(MINUTE, ben);
  await writes(ana);
  channel.archive();
  await pingsAfter(18 * HOUR, ben);
  expect(shownPings()).toHaveLength(1);
  channel.archive();
  await wait(6 * HOUR);
  expect(shownPings()).toEqual([]);
});

test("a ping brings nobody back into a private thread that they were taken out of", async () => {
  const { ben, cy, channel, pingsAfter, staysQuiet } = await openPlayByPost({
    place: "thread",
    notify: ["ben", "cy"],
  });
  channel.update({ type: ChannelType.PrivateThread, hasBot: true });
  channel.memberIds.delete(ben.id);
  await pingsAfter(MINUTE, cy);
  await staysQuiet();
});
