import { expect, test } from "vitest";
import { openTable } from "../support/table.ts";
import { connect, delta, says, sse } from "./setup.ts";

const cut = delta({}, "length");
const thinks = sse(delta({ reasoning: "Let me think." }), cut);
const asked = (model) => model.requests.map(({ body }) => [body.reasoning_effort, body.max_tokens]);

test.each([
  ["in a field", thinks],
  ["between tags", sse(says("<think>Let me think."), cut)],
  ["out of sight", sse(cut)],
])("a model that only reasons %s is asked not to, from then on", async (_, reasons) => {
  const { model, write } = await connect();
  model.raw(reasons).writes("One.").writes("Two.");
  expect((await write()).text).toBe("One.");
  await write();
  expect(asked(model)).toEqual([
    [undefined, 200],
    ["none", 200],
    ["none", 200],
  ]);
});

test("one that cannot stop gets room for it, in a tool call too", async () => {
  const { model, call } = await connect();
  const tool = "direct_scene";
  model
    .raw(thinks, { tool })
    .fails({ tool, status: 400, body: { error: "Reasoning is mandatory." } })
    .raw(thinks, { tool })
    .calls(tool, { moods: ["calm"] });
  expect((await call()).arguments).toEqual({ moods: ["calm"] });
  expect(asked(model).at(-1)).toEqual([undefined, 4296]);
});

test.each([
  ["a few words", "Well,", "none"],
  ["a full answer", "word ".repeat(200), undefined],
])("%s before the cap stand, and only the former shows reasoning", async (_, text, effort) => {
  const { model, write } = await connect();
  model.writes(text, { cutShort: true }).writes("Two.");
  expect(await write()).toMatchObject({ text, cutShort: true });
  await write();
  expect(model.requests[1].body.reasoning_effort).toBe(effort);
});

test("when nothing helps, the table is told the cause", async () => {
  const { ana, model, channel } = await openTable({ cast: ["Mirel"] });
  model.raw(thinks).raw(thinks).raw(thinks);
  await ana.says("Hello?");
  expect(channel.messages.at(-1).content).toContain("used up its answer on reasoning");
});
