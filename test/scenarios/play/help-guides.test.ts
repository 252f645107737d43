import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

const PLAYING = "More ways to play";
const RUNNING = "Run your own game";

/** Opens a guide. `follow` runs one of its commands as it is written there, with what it leaves to fill in. */
async function openGuide(person, label) {
  const { message } = await person.runs("/help");
  await person.picks(message, "Guides and all your commands", label);
  const { text } = message;
  const lines = [...text.matchAll(/`(\/[^`]+)`/g)].map(([, line]) => line);
  function follow(start, options) {
    const line = lines.find((it) => it.startsWith(start)) ?? expect.unreachable(`No ${start}`);
    return person.runs(line.replace(/ [a-z-]+:$/, ""), options);
  }
  return { message, text, follow };
}

/** The guides that the first page names, which must be those in its menu. */
async function guidesOf(person) {
  const { text, message } = await person.runs("/help");
  const named = [PLAYING, RUNNING].filter((label) => text.includes(`**${label}**`));
  const offered = message.selects[0].options.map(({ label }) => label);
  expect(offered.filter((label) => [PLAYING, RUNNING].includes(label))).toEqual(named);
  return named;
}

test("the first page spends one line on the guides, and names none of their commands", async () => {
  const { ana, ben } = await openTable({ cast: ["Mirel"] });
  const page = async (person) => (await person.runs("/help")).message.embeds[0].description;
  const lines = (await page(ben)).split("\n").filter(Boolean);

  expect(lines).toHaveLength(7);
  expect(lines.at(-1)).toBe(`-# When you want more, choose **${PLAYING}** below.`);
  expect(await page(ana)).not.toMatch(/\/initiative|\/notify|\/narrate|\/whisper|npc|Narrator/);
});

test("each person is offered the guides that they can follow", async () => {
  const { ana, ben } = await openTable();
  expect(await guidesOf(ana)).toEqual([RUNNING]);
  expect(await guidesOf(ben)).toEqual([]);

  await ana.runs("/scene start");
  expect(await guidesOf(ana)).toEqual([PLAYING, RUNNING]);
  expect(await guidesOf(ben)).toEqual([PLAYING]);

  await ana.runs("/scene players", { remove: ben });
  expect(await guidesOf(ben)).toEqual([]);
});

test("a co-owner's guide leaves out what they may not do", async () => {
  const { ana, ben } = await openTable({ cast: ["Mirel"] });
  const owners = await openGuide(ana, RUNNING);
  await owners.follow("/scene owner", { member: ben });
  const shared = await openGuide(ben, RUNNING);

  expect(shared.text).toContain("/initiative start");
  for (const line of ["/scene start", "/scene owner", "/server set dice-bots:"]) {
    expect(owners.text).toContain(line);
    expect(shared.text).not.toContain(line);
  }
});

test("an owner can run a game from their guide", async () => {
  const { ana, ben, model, story, channel } = await openTable();
  const { follow } = await openGuide(ana, RUNNING);

  model.writes("Rain on Neon Row.");
  await follow("/scene start", { premise: "Couriers with a stolen chip." });
  await follow("/narrate", { text: "Halt." });
  expect(story()).toEqual(["Narrator: Rain on Neon Row.", "Guard: Halt."]);

  await ana.runs("/cast remove character:Narrator");
  await follow("/cast add");
  await follow("/cast npc", { name: "Tilda", description: "A one-eyed smith." });
  await follow("/scene set length");
  await follow("/scene set note", { note: "The chip is a fake." });
  await follow("/scene set rounds");
  await follow("/scene set own-state");
  await follow("/scene players", { add: ben });
  const { text } = await ana.runs("/scene show");
  for (const shown of [
    /Narrator.*Tilda/s,
    "one paragraph",
    "novel prose",
    "The chip is a fake.",
    "everyone",
    "players may correct their own state",
    /The party\W+Ben/,
  ]) {
    expect(text).toMatch(shown);
  }

  const turnLine = () => channel.messages.find((it) => it.text.includes("Initiative:"));
  await follow("/initiative start", { order: "Ben, Tilda" });
  expect(turnLine().text).toContain("**Ben** → Tilda");
  await follow("/initiative end");
  expect(turnLine()).toBeUndefined();
});

test("a player can follow their guide, and go back to the first page", async () => {
  const { ben, model, story, channel } = await openTable({
    cast: ["Mirel"],
    set: "rounds:everyone",
  });
  const { follow, message } = await openGuide(ben, PLAYING);

  await follow("/persona set", { name: "Ash" });
  await follow("/persona set", { name: "Rook" });
  expect((await follow("/persona use", { name: "Ash" })).text).toContain("You play as **Ash**");

  model.writes("Under the third plank.");
  const aside = await follow("/whisper", { character: "Mirel", text: "Where is the key?" });
  expect(aside.text).toContain("Under the third plank.");
  expect(story().join()).not.toContain("plank");

  await follow("/roll secret", { dice: "1d4" });
  await follow("/roll dice");
  const posted = channel.messages.map(({ text }) => text).join("\n");
  expect(posted).toMatch(/1d20\+5 adv/);
  expect(posted).toContain("stealth");
  expect(posted).not.toContain("1d4");

  expect((await follow("/notify")).text).toContain("you will be pinged");
  await ben.presses(message, "Back");
  expect(message.text).toContain("You play **Ash**");
});

test("an author's guide leads to writing a rule and sharing a set-up, and a co-owner's does not", async () => {
  const { ana, ben } = await openTable({ cast: ["Mirel"] });
  const { follow, text } = await openGuide(ana, RUNNING);
  expect(text).toContain("/fragment draft wish:");
  const [file] = (await follow("/setup export")).message.files;
  expect((await follow("/setup import", { file })).text).toContain("is now a choice");

  await follow("/scene owner", { member: ben });
  expect((await openGuide(ben, RUNNING)).text).not.toMatch(/\/fragment|\/setup/);
});
