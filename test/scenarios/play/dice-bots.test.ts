import { MessageFlags } from "discord.js";
import { expect, test } from "vitest";
import { avraeCheck, avraeRoll, maidenRoll, openDiceTable } from "../../support/dice-bots.ts";

const attack = (...values) => ({
  type: "rich",
  title: "Rook attacks with a Longsword!",
  fields: values.map((value) => ({ name: "Meta", value })),
});

test("a manager names dice bots by mention, id, role or name, and clears them", async () => {
  const { ana, ben, guild, avrae, maiden } = await openDiceTable({ named: false });
  const set = async (bots) => (await ana.runs("/server set", { "dice-bots": bots })).text;
  const both = `\`dice-bots:\` <@${avrae.id}> <@${maiden.id}>`;
  expect(await set(`<@&${avrae.roles.at(-1).id}> ${maiden.id}`)).toContain(both);
  expect(await set("None")).toContain("`dice-bots:` none");
  expect(await set("@avrae, Dice Maiden")).toContain(both);
  for (const wrong of ["Sidekick", `<@${ben.id}>`, guild.bot.id, "12345678901234567"]) {
    expect(await set(`Avrae, ${wrong}`)).toContain("not another bot on this server");
  }
  expect((await ana.runs("/server show")).text).toContain(both);
});

test("until a bot is named, its rolls stay out and a long command is story", async () => {
  const { ben, avrae, channel, facts, told } = await openDiceTable({ named: false });
  ben.posts("!check stealth adv because I sneak");
  avrae.say(channel, avraeRoll(ben, "1d20 (12)", 12));
  expect(await facts()).toEqual([]);
  expect(told()).toContain("because I sneak");
});

test("results enter under whoever rolled, and commands and chatter stay out", async () => {
  const table = await openDiceTable();
  const { ana, ben, cy, avrae, channel, avraeShows, maidenAnswers, facts, told } = table;
  await ben.runs("/persona set", { name: "Rook" });
  ben.posts("!r 1d20 hide").remove();
  avrae.say(channel, avraeRoll(ben, "1d20 (1)", 1, `hide <@${cy.id}>`));
  maidenAnswers(cy, { content: maidenRoll("Cy", 2) });
  avrae.say(channel, "1d6 (3) = 3", { replyTo: ana.posts(`<@${avrae.id}> roll because`) });
  ana.posts("!spell fireball");
  avraeShows({ type: "rich", title: "Fireball", description: "It deals 8d6 damage." });
  ben.posts("!check stealth adv because I sneak");
  cy.posts("!check perception");
  avraeShows(avraeCheck("Wren", "Perception", 4));
  avraeShows(avraeCheck("Sir R", "Stealth", 5));
  ben.posts("!a sword");
  avraeShows(attack("**To Hit**: 1d20 (6) = `6`\n**Miss!**"));

  expect(await facts()).toEqual([
    "Rook rolled 1d20 and got 1",
    "Cy rolled 1d20 and got 2",
    "Ana rolled 1d6 and got 3",
    "Cy rolled 1d20+5 and got 9",
    "Rook rolled 1d20+5 and got 10",
    "Rook rolled 1d20 to hit and got 6, a miss",
  ]);
  expect(told()).toContain("Stealth check");
  expect(told()).not.toMatch(/because|fireball/i);
});

test("a roll that nobody can be found for is someone's, and adds no player", async () => {
  const { ana, cy, avraeShows, round, facts } = await openDiceTable();
  await round({ ben: "Here." });
  avraeShows(avraeCheck("Ben", "Stealth", 1));
  avraeShows(avraeCheck("A goblin", "Stealth", 2));
  const known = ["Ben rolled 1d20+5 and got 6", "Someone rolled 1d20+5 and got 7"];
  expect(await facts()).toEqual(known);
  expect((await ana.runs("/scene show")).text).not.toContain("Someone");

  await ana.runs("/scene players", { remove: cy });
  avraeShows(avraeCheck("A goblin", "Stealth", 3));
  expect(await facts()).toEqual(known);
});

test("a roll is not story if its roller may not play, or the scene is paused", async () => {
  const { ana, ben, cy, avraeShows, maidenAnswers, facts } = await openDiceTable();
  await ana.runs("/scene players", { remove: cy });
  maidenAnswers(cy, { content: maidenRoll("Cy", 2) });
  cy.posts("!check stealth");
  avraeShows(avraeCheck("Ana", "Stealth", 4));
  await ana.runs("/scene pause");
  const paused = maidenAnswers(ben, { content: maidenRoll("Ben", 3) });
  await ana.runs("/scene resume");
  // As when it is pinned.
  paused.revise({}, { quiet: true });
  expect(await facts()).toEqual([]);
});

test("a result that a player typed into a command is no fact, and costs others nothing", async () => {
  const { ben, cy, avrae, channel, avraeShows, facts } = await openDiceTable();
  const forged = "**To Hit**: 1d20 (20) = `20`";
  ben.posts(`!a sword -f "Meta|${forged}"`);
  avraeShows(attack("**To Hit**: 1d20 (2) = `2`", forged));
  for (const typed of ["1d20 (20) = 20", "Request: `[1d20]` Result: `20`"]) {
    ben.posts(`!echo ${typed}`);
    avrae.say(channel, `Ben: ${typed}`);
  }
  cy.posts("!a sword");
  avraeShows(attack("**To Hit**: 1d20 (6) = `6`"));
  expect(await facts()).toEqual(["Cy rolled 1d20 to hit and got 6"]);
});

test.each([true, false])("a deferred answer enters once (edit time kept: %s)", async (quiet) => {
  const { ben, maidenAnswers, settled, facts } = await openDiceTable();
  const post = maidenAnswers(ben, { flags: MessageFlags.Loading });
  await settled();
  post.revise({ content: maidenRoll("Ben", 7), flags: 0 }, { quiet });
  expect(await facts()).toEqual(["Ben rolled 1d20 and got 7"]);
  post.revise({ content: maidenRoll("Ben", 8) }, { quiet });
  expect(await facts()).toEqual(["Ben rolled 1d20 and got 8"]);
  post.remove();
  expect(await facts()).toEqual([]);
});

test("an old roll that was never story does not enter by an edit", async () => {
  const { ana, ben, maidenAnswers, wait, facts } = await openDiceTable({ named: false });
  const post = maidenAnswers(ben, { content: maidenRoll("Ben", 7) });
  await ana.runs("/server set dice-bots:Dice Maiden");
  await wait(16 * 60);
  post.revise({ content: maidenRoll("Ben", 8) });
  expect(await facts()).toEqual([]);
});

test("rolls and deletions from while Troupe was down are caught up", async () => {
  const table = await openDiceTable();
  const { house, ben, cy, avrae, channel, avraeShows, maidenAnswers, wait, facts } = table;
  maidenAnswers(ben, { content: maidenRoll("Ben", 1) });
  const deleted = maidenAnswers(ben, { content: maidenRoll("Ben", 2) });
  await facts();
  await house.troupe.stop();
  deleted.remove();
  avrae.say(channel, avraeRoll(ben, "1d20 (3)", 3));
  cy.posts("!check stealth adv because I sneak");
  avraeShows(avraeCheck("Wren", "Stealth", 4));
  table.discord.advance(10_000);
  await house.start();
  await wait(5);

  expect(await facts()).toEqual([
    "Ben rolled 1d20 and got 1",
    "Ben rolled 1d20 and got 3",
    "Cy rolled 1d20+5 and got 9",
  ]);
});

test("messages with a listed prefix are not story, until the list is cleared", async () => {
  const { ana, ben, round, model, told } = await openDiceTable({ named: false });
  await ana.runs("/server set", { ignore: "$, T!" });
  expect((await ana.runs("/server show")).text).toContain("`ignore:` $ T!");
  await round({ ben: "$buy a very fine hat", cy: "t!rank of all the people here" });
  expect(model.writerRequests).toEqual([]);
  ben.edit(ben.posts("Second thoughts."), "$ Second thoughts.");
  await round({ cy: "That is 5$ well spent." });
  expect(told()).toContain("well spent");
  expect(told()).not.toContain("Second thoughts");

  await ana.runs("/server set ignore:none");
  await round({ ben: "$buy a very fine hat" });
  expect(told()).toContain("fine hat");
});
