import { expect, test } from "vitest";
import { cutIntoParts, mayRead, storyPassagesOf } from "../../../src/story/memory/passages.ts";

const run = (letter, length) => letter.repeat(length);

test.each([
  ["nothing", " \n", []],
  ["a short text", "One.\n\nTwo.", ["One.\n\nTwo."]],
  [
    "paragraphs first",
    `${run("a", 200)}\n\n${run("b", 200)}. ${run("c", 300)}`,
    [run("a", 200), `${run("b", 200)}. ${run("c", 300)}`],
  ],
  [
    "then sentences",
    `"${run("a", 300)}." b ${run("c", 400)}`,
    [`"${run("a", 300)}."`, `b ${run("c", 400)}`],
  ],
  [
    "sentences without spaces",
    `${run("剑", 400)}。${run("桥", 400)}`,
    [`${run("剑", 400)}。`, run("桥", 400)],
  ],
  ["then words", `${run("a", 400)} ${run("b", 400)}`, [run("a", 400), run("b", 400)]],
  [
    "not after a scrap",
    `Hi.\n${run("a", 400)} ${run("b", 400)}`,
    [`Hi.\n${run("a", 400)}`, run("b", 400)],
  ],
])("cutting into parts: %s", (_, text, parts) => {
  expect(cutIntoParts(text)).toEqual(parts);
});

test.each([`a${run("😀", 900)}`, run("e\u0301", 900), `a${run("\u{1d165}", 900)}`])(
  "a text with nowhere to cut loses nothing and splits no character (%#)",
  (text) => {
    const parts = cutIntoParts(text);
    expect(parts.join("")).toBe(text);
    expect(parts.filter((part) => part.length > 600 || !part.isWellFormed())).toEqual([]);
  },
);

const reply = (fields) => ({
  kind: "reply",
  at: 0,
  speaker: { name: "Mirel" },
  text: "Tea.",
  ...fields,
});
const round = (...lines) => ({
  kind: "round",
  at: 0,
  lines: lines.map((it) => ({ name: "Ana", ...it })),
});

test.each([
  [
    "a round's lines",
    round({ text: "One." }, { text: "" }, { text: "Two." }),
    ["One.", "Two."],
    ["One.", "Two."],
  ],
  [
    "a line without its quote",
    round({ text: "No.", quote: { name: "Ben", text: "Tea?" } }),
    ["No."],
    ["No."],
  ],
  [
    "a reply without hidden parts",
    reply({ text: "Tea.<!-- Poison. --><style>p{}</style>" }),
    ["Tea."],
    ["Tea."],
  ],
  ["a reply without feedback", reply({ feedback: [{ text: "Haggle." }] }), ["Tea."], ["Tea."]],
  ["a struck reply", reply({ struck: true }), [], []],
  ["a translated reply", reply({ shown: "Thé.<!-- x -->" }), ["Tea."], ["Thé."]],
  [
    "a chapter",
    reply({ chapter: { after: 0, text: "They met." } }),
    ["Tea.", "They met."],
    ["Tea."],
  ],
  ["a pending chapter", { kind: "silence", at: 0, chapter: { after: 0 } }, [], []],
])("what the Writer and the table may find of %s", (_, message, writer, table) => {
  const found = (reader) =>
    storyPassagesOf(message).flatMap((it) => (mayRead(reader, it) ? it.text : []));
  expect([found("writer"), found("table")]).toEqual([writer, table]);
});
