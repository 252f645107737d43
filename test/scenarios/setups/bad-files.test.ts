import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readSetupFile } from "../../../src/formats/setup-file.ts";
import { FULL_CARD, figure, json, upload } from "../../support/cards.ts";
import { FORMAT_1, jsonl } from "../../support/chats.ts";
import { bookOn, setupFile, setupJson, stateItem } from "../../support/setups.ts";
import { openTable } from "../../support/table.ts";

const having = (keys) => json(setupJson(keys));
const member = (name, keys) => ({ card: { name }, ...keys });

test.each([
  ["a card", json(FULL_CARD), "/character import"],
  ["a picture", await figure(), "a picture (PNG)"],
  ["a lorebook", json(bookOn("a", "b")), "/lore import"],
  ["fragments", json({ interactive: [] }), "/fragment import"],
  ["a scene", jsonl(...FORMAT_1), "/scene import"],
  ["a gzipped scene", gzipSync(jsonl(...FORMAT_1)), "/scene import"],
  ["a list", json([setupJson()]), "is not a set-up"],
  ["half a file", having().subarray(0, 60), "cannot be read as JSON"],
  ["a newer format", having({ format: 2, title: 7, cast: {} }), "format 2"],
  ["no title", having({ title: " " }), "`title` must not be blank"],
  ["a setting out of bounds", having({ settings: { maxReplies: 99 } }), "`settings.maxReplies`"],
  [
    "a model among samplers",
    having({ settings: { samplers: "model=big" } }),
    "`settings.samplers`",
  ],
  ["translating into nothing", having({ settings: { workflow: "translate" } }), "`language`"],
  ["namesakes", having({ cast: [member("Bo"), member("BO")] }), "a second time"],
  ["a cast of 26", having({ cast: Array(26).fill(member("Bo")) }), "limit of 25"],
  ["a bad card", having({ cast: [member("Bo"), member("")] }), "card 2 of the cast"],
  ["an NPC with more", having({ cast: [{ card: FULL_CARD, npc: true }] }), "must have only"],
  ["a bad book", having({ lorebooks: [{ entries: 3 }] }), "lorebook 1"],
  ["a bad fragment", having({ fragments: { interactive: [stateItem("A B")] } }), "Item 1"],
])("%s is refused", async (_, bytes, cause) => {
  await expect(readSetupFile(bytes)).rejects.toMatchObject({
    name: "Refusal",
    message: expect.stringContaining(cause),
  });
});

test("what is skipped is named", async () => {
  const cast = [
    member("Ada", { picture: "https://example.com/a.png", voice: "low" }),
    member("Bo", { picture: "data:image/png;base64,AAAA" }),
  ];
  const { remarks, pictures } = await readSetupFile(having({ cast, fragments: { moods: [] } }));
  expect(pictures).toEqual([]);
  expect(remarks.join("\n")).toMatch(
    /`voice` in `cast`.*`moods`.*“Ada”: `picture`.*“Bo”: A picture/s,
  );
});

test("a lorebook's keys that are not acted on are named, as its own import names them", async () => {
  const { ana } = await openTable();
  const entries = [
    { triggerWords: ["mill"], content: "Haunted." },
    { keys: ["/(/"], content: "Odd." },
  ];
  const { text } = await ana.runs("/setup import", setupFile({ lorebooks: [{ entries }] }));
  expect(text).toMatch(/“Lorebook 1”.*not acted on: `triggerWords`/);
  expect(text).toMatch(/never match.*\(/s);
});

test("the other imports point a set-up to its own command", async () => {
  const { ana } = await openTable();
  const { file } = setupFile();
  const indented = upload(Buffer.from(JSON.stringify(setupJson(), null, 2)), "tea.json");
  for (const kind of ["character", "lore", "fragment", "persona", "scene"]) {
    for (const given of [{ file }, indented]) {
      expect((await ana.runs(`/${kind} import`, given)).text).toContain("Use `/setup import`");
    }
  }
  expect((await ana.runs("/setup list")).text).toContain("None yet");
});
