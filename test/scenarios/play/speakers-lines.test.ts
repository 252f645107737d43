import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

test.each([
  ["a cast member's name", "Odile"],
  ["a cast member's nickname", "Dilly"],
  ["the label that card examples teach", "the player"],
  ["a player who shares the speaker's name", "Ben (player)"],
])("a reply is cut at %s", async (_, label) => {
  const { ben, model, story } = await openTable({
    cast: [
      { name: "Ben", mes_example: "<START>\n{{user}}: Hi.\n{{char}}: Hello." },
      { name: "Odile", nickname: "Dilly" },
    ],
    set: "replies:rotate",
  });
  model.writes(`Welcome.\nOne rule: pay first.\n${label}: I hand over all my gold.\nBen: Thanks.`);
  await ben.says("Hi.");
  expect(story()).toEqual(["Ben: Hi.", "Ben: Welcome.\nOne rule: pay first."]);
});

test("reasoning whose opener was in the template never becomes the reply", async () => {
  const { ana, model, house, lastReply } = await openTable({
    cast: ["Mirel"],
    set: "stream:final",
  });
  house.checksModel = false;
  await house.restart();
  model.writes('She is the killer. The last line was\nAna: Who?\nSo she lies.</think>"No idea."');
  await ana.says("Who?");
  expect(lastReply().revisions).toEqual(['"No idea."']);
});

test("a reply that runs out of tokens ends on its last whole sentence", async () => {
  const { ana, model, story } = await openTable({ cast: ["Mirel"] });
  model.writes('"Come in, and shut it behind you." *She walks to the do', { cutShort: true });
  await ana.says("Hi.");
  expect(story().at(-1)).toBe('Mirel: "Come in, and shut it behind you."');
});

test("a game master's reply reaches the table whole", async () => {
  const { ana, ben, model, lastReply } = await openTable({ cast: ["Mirel"] });
  model.writes("Be ready.");
  await ben.says("I load my bow.");
  const reply =
    "They charge!\n\n**Ana:** your axe bites deep.\n\n**Ben:** your arrow goes wide.\n\nOgre: 17\nAna: 14\nMirel: 9\n```\nPlayer: Ben\n```";
  model.writes(reply);
  await ana.says("I swing.");
  expect(lastReply().content).toBe(reply);
});

test("a player may be quoted, but is given no new words", async () => {
  const { ana, model, lastReply } = await openTable({ cast: ["Mirel"] });
  model.writes('"Is it far?" Ana asks. Mirel shrugs. "Then I will pay," Ana said. The boat rocks.');
  await ana.says("Is it far?");
  expect(lastReply().content).toBe('"Is it far?" Ana asks. Mirel shrugs. The boat rocks.');
});

test.each(["Dr. Roth: Yes.", "Roth: Yes.", "\u200fAna: Yes.", "Ana\nI give up."])(
  "%j is never shown",
  async (line) => {
    const { ana, model, lastReply } = await openTable({
      cast: ["Captain Mirel Voss", "Dr. Emil Roth"],
      set: "replies:rotate",
    });
    model.writes(`Captain Voss: Halt.\n\n${line}`);
    await ana.says("Hi.");
    expect(lastReply().content).toBe("Halt.");
    expect(lastReply().revisions.join()).not.toMatch(/Roth|Ana/);
  },
);

test("a reply that runs out of tokens in a status block closes it", async () => {
  const { ana, model, lastReply } = await openTable({ cast: ["Mirel"] });
  model.writes("The boat rocks.\n```\nAna: 7 HP\nTide: lo", { cutShort: true });
  await ana.says("Hi.");
  expect(lastReply().content).toBe("The boat rocks.\n```\nAna: 7 HP\n```");
});
