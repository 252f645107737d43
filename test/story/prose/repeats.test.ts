import { expect, test } from "vitest";
import { CopyDetector } from "../../../src/story/prose/repeats.ts";

const originalsOf = (...texts) => new CopyDetector(texts.map((text) => ({ text })));

const GREETING = `*The toll keeper looks up from her ledger and wipes the rain off its cover.* "Two coins for the bridge, and one more if the mule insists on stopping halfway. They usually do."`;
const CHINESE =
  "守桥人从账本上抬起头，擦去封面上的雨水。“过桥两个铜板，骡子要是半路停下，再加一个。”";
const ROWS = [
  "Location: the north end of the toll bridge",
  "Weather: steady rain, with fog on the water",
  "Carrying: a ledger, a lantern, eleven copper coins",
];
const BLOCKS = [
  ROWS.join("\n"),
  ROWS.map((row) => `**${row.replace(":", ":**")}`).join("\n"),
  `[${ROWS.join(" | ")}]`,
  `\`\`\`\n${ROWS.join("\n").replaceAll(":", "")}\n\`\`\``,
  `<status>${ROWS.join(". ").replaceAll(":", "")}</status>`,
];

test.each([
  ["word for word", GREETING, GREETING],
  ["with other markup", GREETING, GREETING.replace(/[*"]/g, "").toUpperCase()],
  ["with a few words changed", GREETING, GREETING.replace("rain", "dust").replace("Two", "Six")],
  ["in part", GREETING, GREETING.slice(0, 120)],
  ["in Chinese", CHINESE, CHINESE.replace("两", "三")],
  ["under a status block", GREETING, `${BLOCKS[0]}\n\n${GREETING}`],
])("a copy: %s", (_, original, text) => {
  expect(originalsOf("Hm.", original).copiedBy(text)).toBe(true);
});

test.each([
  ["a short reply", "Aye.", "Aye."],
  ["a catchphrase", GREETING, '"Two coins for the bridge."'],
  [
    "a quotation",
    GREETING,
    `${GREETING} Or so she said last spring, before the flood took the bridge and the mule with it.`,
  ],
  ...BLOCKS.map((block) => ["a status block", `No.\n\n${block}`, `Aye.\n\n${block}`]),
])("no copy: %s", (_, original, text) => {
  expect(originalsOf(original).copiedBy(text)).toBe(false);
});

test("a copy is suspected from its first word, and cleared when it goes its own way", () => {
  const originals = originalsOf(GREETING);
  expect(originals.maybeCopiedBy("*The")).toBe(true);
  expect(originals.maybeCopiedBy("*The toll keeper looks")).toBe(true);
  expect(originals.maybeCopiedBy("*The toll keeper yawns")).toBe(false);
  expect(originals.surelyCopiedBy(GREETING)).toBe(false);
});

test("a copy is found wherever its shortest stretches begin", () => {
  const source =
    "thequickbrownfoxjumpsoveralazydogpackmyboxwithfivedozenliquorjugssphinxofblackquartz";
  const stretches = source.match(/.{21}/g).join("0");
  for (let lead = 0; lead <= 15; lead++) {
    expect(originalsOf(source).copiedBy("1".repeat(lead) + stretches)).toBe(true);
  }
  expect(originalsOf(source).copiedBy(source.match(/.{20}/g).join("0"))).toBe(false);
});
