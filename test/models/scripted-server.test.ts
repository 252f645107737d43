import { request as post } from "undici";
import { expect, test } from "vitest";
import { connect } from "./setup.ts";

const tool = "direct_scene";

test.each([
  [["user", "system", "user"], "a system message may only come first"],
  [["system", "user", "user"], "messages must alternate"],
  [["system", "assistant", "user"], "starting with the user"],
  [["user", "assistant"], "the last message must be the user's"],
])("messages from %j are a violation", async (roles, rule) => {
  const { model } = await connect();
  const messages = roles.map((role) => ({ role, content: "Hello." }));
  const body = JSON.stringify({ model: model.name, messages });

  const response = await post(`${model.url}/chat/completions`, { method: "POST", body });
  await response.body.dump();

  expect(response.statusCode).toBe(400);
  await expect(model.close()).rejects.toThrow(rule);
});

test("an unscripted request and an unused script are violations", async () => {
  const { model, write } = await connect();
  model.calls(tool, {});
  await expect(write()).rejects.toMatchObject({ status: 400 });
  await expect(model.close()).rejects.toThrow(/Unscripted request for the Writer.*Unused calls/s);
});

test("one script of prose covers one call, and the next script the next", async () => {
  const { model, call } = await connect();
  model.answersInProse(tool, "One.").answersInProse(tool, "Two.").calls(tool, { moods: [] });

  expect((await call()).prose).toBe("One.");
  expect((await call()).prose).toBe("Two.");
  expect((await call()).arguments).toEqual({ moods: [] });
});

test("a held call waits for its answer while the Writer goes on", async () => {
  const { model, call, write } = await connect();
  const held = model.otherwise(({ last }) => `Heard: ${last}`, { wordDelayMs: 1 }).holds(tool);

  const answer = call();
  await model.until(() => model.requestsFor(tool).length === 1);
  expect((await write()).text).toBe("Heard: Ana: I'll take it.");
  held.answer({ moods: ["calm"] });

  expect((await answer).arguments).toEqual({ moods: ["calm"] });
  expect(model.writerRequests).toHaveLength(1);
});
