import { expect, test } from "vitest";
import { avraeCheck, maidenRoll, openDiceTable } from "../../support/dice-bots.ts";
import { erases, erasesServer, jsonIn, rowsOf } from "../../support/privacy.ts";

const stored = async (table) => JSON.stringify(await rowsOf(table));

test("someone who has only rolled in secret gets those rolls in their export, and can erase them", async () => {
  const table = await openDiceTable();
  const { ana, ben, cy } = table;
  await ben.runs("/roll dice:d20 for:pickpocket secret:true");
  await cy.runs("/roll dice:d20 for:eavesdrop secret:true");
  const exported = await ben.presses((await ben.runs("/privacy")).message, "Export my data");
  expect(jsonIn(exported).scenes[0].secretRolls.map(({ text }) => text)).toEqual([
    expect.stringContaining("pickpocket"),
  ]);

  await erases(ben);

  expect(await stored(table)).not.toMatch(new RegExp(`pickpocket|${ben.id}`));
  expect((await ana.runs("/inspect")).text).toContain("eavesdrop");
});

test("a checkpoint has no secret rolls, and they go with their scene or server", async () => {
  const table = await openDiceTable();
  const { ana, ben } = table;
  await ana.runs("/scene set title:Heist");
  await ben.runs("/roll dice:d20 for:pickpocket secret:true");
  await ana.runs("/scene checkpoint title:Spare");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  expect(await stored(table)).toContain("pickpocket");
  await ana.presses((await ana.runs("/scene delete scene:Heist")).message, "Delete for good");
  expect(await stored(table)).not.toContain("pickpocket");

  await ana.runs("/scene open scene:Spare");
  await ben.runs("/roll dice:d20 for:eavesdrop secret:true");
  expect(await stored(table)).toContain("eavesdrop");
  await erasesServer(ana);
  expect(await stored(table)).not.toContain("eavesdrop");
});

test("a dice bot's rolls are erased with their roller, and do not come back", async () => {
  const table = await openDiceTable();
  const { ben, avraeShows, maidenAnswers, restart, facts } = table;
  const post = maidenAnswers(ben, { content: maidenRoll("Ben", 7) });
  ben.posts("!check stealth");
  avraeShows(avraeCheck("Quillon", "Stealth", 4));
  expect(await facts()).toHaveLength(2);

  await erases(ben);
  post.revise({}, { quiet: true });
  await table.settled();
  await restart();

  expect(await facts()).toEqual([]);
  expect(await stored(table)).not.toMatch(new RegExp(`Quillon|${ben.id}`));
});
