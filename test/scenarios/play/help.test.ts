import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

/** The line under the title. */
const lead = async (person) =>
  (await person.runs("/help")).message.embeds[0].description.split("\n")[0];

test("where there is no scene, /help starts one for those who may", async () => {
  const { ana, ben, lastReply } = await openTable();
  const players = await ben.runs("/help");
  expect(players.text).toMatch(/no scene yet.*ask someone/);
  expect(players.message.buttons).toEqual([]);

  await ana.presses((await ana.runs("/help")).message, "Second Coat");
  expect(lastReply().name).toBe("Noreen Askey");
});

test("/help leads with what the story is waiting for", async () => {
  const { ana, ben, model } = await openTable({ cast: ["Mirel"] });
  expect(await lead(ben)).toContain("Just write");
  model.writes("Hm.");
  await ben.says("Hello.");

  await ana.runs("/scene set rounds:everyone");
  await ana.says("Your move.");
  expect(await lead(ben)).toContain("waiting for you");
  expect(await lead(ana)).toContain("waiting for Ben");

  await ana.runs("/cast mute character:Mirel");
  expect(await lead(ana)).toContain("Nobody in the cast can answer");
  await ana.runs("/scene pause");
  expect(await lead(ana)).toMatch(/paused.*You can go on/);
  expect(await lead(ben)).toMatch(/paused.*Its owner/);
  await ana.runs("/scene players", { remove: ben });
  expect(await lead(ben)).toContain("You are watching");
});

test("/help offers each person their own commands", async () => {
  const { ana, ben } = await openTable({ cast: ["Mirel"] });
  const topic = async (person, name) => {
    const { message } = await person.runs("/help");
    await person.picks(message, "Guides and all your commands", name);
    return message.text;
  };
  expect((await ana.runs("/help")).text).toMatch(/You own this scene.*\/inspect.*\/server show/s);
  expect((await ben.runs("/help")).text).not.toMatch(/\/inspect|\/cast add|\/server|\/character/);
  expect(await topic(ana, "/cast")).toContain("/cast add");
  expect((await topic(ben, "/cast")).match(/\/cast \w+/g)).toEqual(["/cast list"]);
  await expect(topic(ben, "/server")).rejects.toThrow("/server");
});
