import { expect, test } from "vitest";
import { buildPrompt, WHOLE_HISTORY } from "../../src/pipeline/prompt/build.ts";

/** Leaves 3,000 tokens for the prompt. Edits are capped at 800, and whispers at 400. */
const CAPACITY = { context: 4000, scale: 1, readsTools: false };

const passage = (id, role, tokens) => ({ id, role, text: `${id}: `.padEnd(tokens * 3.5, "x") });

const toAnswer = (id, tokens) => {
  const round = passage(id, "user", tokens);
  const body = round.text.slice(3);
  return { ...round, posts: [{ authorId: "1", name: `${id}`, roll: false, aside: "", body }] };
};

/** Alternating rounds and replies, ending on the round being answered. */
const prefixOf = (...sizes) => ({
  cacheKey: "scene",
  sections: { summary: "Summary", rules: "Rules" },
  tools: [],
  passages: sizes.map((size, id) =>
    id === sizes.length - 1
      ? toAnswer(id, size)
      : passage(id, (sizes.length - id) % 2 ? "user" : "assistant", size),
  ),
});

const build = (prefix, sections, more = {}) =>
  buildPrompt(prefix, { asked: "writer", sections, ...more }, CAPACITY);

const idsIn = ({ passages }) => passages.map(({ id }) => id);

test("sections go where the layout says, in whatever order they are given", () => {
  const { request } = build(prefixOf(2), { task: "Task", limits: "Limits", lore: "Lore" });
  expect(request.prefix).toEqual([{ role: "system", content: "Rules\n\nSummary" }]);
  expect(request.tail).toEqual([
    {
      role: "user",
      content: "<troupe>\nLore\n</troupe>\n\n0: xxxx\n\n<troupe>\nLimits\n\nTask\n</troupe>",
    },
  ]);
});

test("a list keeps the latest items that fit its cap", () => {
  const items = ["a", "b", "c"].map((letter) => letter.repeat(150 * 3.5));
  const { request } = build(prefixOf(), { whispers: { heading: "Whispers", items } });
  expect(request.tail[0].content).toBe(
    `<troupe>\n## Whispers\n${items[1]}\n${items[2]}\n</troupe>`,
  );
});

test("old history gives way to the room for edits, which has a cap", () => {
  expect(idsIn(build(prefixOf(1000, 1000, 500), {}))).toEqual([0, 1, 2]);
  expect(idsIn(build(prefixOf(1000, 1000, 500), { edits: 800 }))).toEqual([2]);
  expect(idsIn(build(prefixOf(500, 500, 500), { edits: 5000 }))).toEqual([0, 1, 2]);
});

test("the room for edits gives way before the round does", () => {
  const withReply = (tokens) => {
    const prefix = prefixOf(100, 100, 1500);
    return { ...prefix, passages: [...prefix.passages, passage(3, "assistant", tokens)] };
  };
  expect(build(withReply(1000), { edits: 800 }).passages).toEqual(
    withReply(1000).passages.slice(2),
  );
  expect(build(withReply(2000), { edits: 800 })).toMatchObject({
    passages: [
      { id: 2, shortened: ["2"] },
      { id: 3, shortened: [] },
    ],
    excess: expect.toSatisfy((excess) => excess <= 0 && excess > -10),
  });
});

test("what was cut is returned, and the prefix is left as it was", () => {
  const prefix = prefixOf(100, 100, 5000);
  const before = structuredClone(prefix);
  const prompt = build(prefix, {});
  expect(prompt).toMatchObject({ passages: [{ shortened: ["2"] }], from: 2 });
  expect(prompt.excess).toBeLessThanOrEqual(0);
  expect(prefix).toEqual(before);
});

test("a call that keeps its history whole is told that it is too long", () => {
  const prompt = build(prefixOf(100, 100, 5000), {}, { keep: WHOLE_HISTORY });
  expect(idsIn(prompt)).toEqual([0, 1, 2]);
  expect(prompt.excess).toBeGreaterThan(2000);
});
