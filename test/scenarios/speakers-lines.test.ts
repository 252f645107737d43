import { expect, test } from "vitest";
import { openTable } from "../support/table.ts";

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
  const { ana, model, lastReply } = await openTable({ cast: ["Mirel"], set: "stream:final" });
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
