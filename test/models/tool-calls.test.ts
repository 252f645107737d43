import { describe, expect, test } from "vitest";
import { recoverArguments } from "../../src/models/chat/tool-recovery.ts";
import { toolCallFor } from "../../src/models/chat/tool-ways.ts";
import { sendJson } from "../support/model/reply.ts";
import { connect, delta, request, says, sse, stop, tools, wire } from "./setup.ts";

const tool = "direct_scene";
const tense = { moods: ["tense"] };
const ways = (model) => model.requests.splice(0).map(({ way }) => way);

/** An endpoint that rejects some ways of asking, and answers others in prose. */
async function endpoint({ rejects = [], ignores = [], status = 400, message = "No.", server }) {
  const table = await connect();
  table.model.otherwise(({ way }, reply) => {
    if (server) reply.response.setHeader("server", server);
    if (!rejects.includes(way)) return !way || ignores.includes(way) ? "It is tense." : tense;
    sendJson(reply.response, status, { error: { message } });
    return reply;
  });
  return table;
}

describe("finding a way to call a tool", () => {
  test.each([
    [{}, ["named"]],
    [{ rejects: ["named"] }, ["named", "required"]],
    [{ rejects: ["named", "required"] }, ["named", "required", "auto"]],
    [{ rejects: ["named", "required", "auto"] }, ["named", "required", "auto", "omitted"]],
    [
      { rejects: ["named", "required", "auto", "omitted"], status: 422 },
      ["named", "required", "auto", "omitted", "schema"],
    ],
    [
      { rejects: ["named"], status: 404, message: "No endpoints found for that 'tool_choice'." },
      ["named", "required"],
    ],
    [{ rejects: ["named"], message: "gemma does not support tools" }, ["named", "bare_schema"]],
    [
      { rejects: ["named", "bare_schema"], message: "gemma does not support tools" },
      ["named", "bare_schema", "plain"],
    ],
    [{ ignores: ["named"] }, ["named", "schema"]],
    [{ ignores: ["named"], rejects: ["schema"] }, ["named", "schema", "required"]],
    [{ ignores: ["named", "schema"] }, ["named", "schema", "required"]],
    [{ rejects: ["named"], ignores: ["required"] }, ["named", "required", "schema"]],
    [{ rejects: ["named"], server: "llama.cpp" }, ["named", "bare_schema"]],
  ])("%j goes through %j and stays there", async (quirks, expected) => {
    const { model, call } = await endpoint(quirks);

    expect((await call()).arguments).toEqual(tense);
    expect(ways(model)).toEqual(expected);
    expect((await call()).arguments).toEqual(tense);
    expect(ways(model)).toEqual(expected.slice(-1));
  });

  test("every way that sends tools sends the Writer's tools and history, byte for byte", async () => {
    const { model, call, write } = await endpoint({
      rejects: ["named", "required", "auto", "omitted"],
    });
    await write();
    await call();

    const prefixes = model.requests.map(({ body }) =>
      JSON.stringify([body.tools, body.messages.slice(0, -1)]),
    );
    expect(prefixes).toEqual(Array(6).fill(prefixes[0]));
    for (const { last } of model.requestsFor(tool)) expect(last).toContain(tool);
  });

  test("llama.cpp gets a schema even after a named choice worked by luck", async () => {
    const { model, call } = await endpoint({ server: "llama.cpp" });
    await call();
    await call();

    expect(model.requests[1].body).toMatchObject({
      response_format: { type: "json_schema", json_schema: { schema: tools[0].parameters } },
    });
    expect(model.requests[1].body).not.toHaveProperty("tools");
  });

  test("one prose answer does not demote a way that has worked, but a habit does", async () => {
    const ignores = [];
    const { model, call } = await endpoint({ ignores });
    await call();
    ignores.push("named");
    expect((await call()).arguments).toEqual(tense);
    ignores.pop();
    await call();
    expect(ways(model)).toEqual(["named", "named", "schema", "named"]);

    ignores.push("named");
    for (let calls = 0; calls < 3; calls++) await call();
    expect(ways(model)).toEqual(["named", "schema", "named", "schema", "schema"]);
  });

  test("a model that only writes prose is seldom asked twice", async () => {
    const { model, call } = await endpoint({ ignores: ["named", "schema", "required"] });
    const costs = [];
    for (let calls = 0; calls < 15; calls++) {
      expect(await call()).toMatchObject({ arguments: undefined, prose: "It is tense." });
      costs.push(ways(model).length);
    }
    expect(costs).toEqual([3, 1, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, 3]);
  });

  test("a prompt that every way rejects demotes nothing", async () => {
    const { model, call } = await connect();
    model.fails({ status: 400, tool }).calls(tool, tense);

    await expect(call()).rejects.toMatchObject({ fault: "rejected" });
    await call();
    expect(model.requests.at(-1).way).toBe("named");
  });

  test("a vague rejection of a way that has worked is not stepped around", async () => {
    const { model, call } = await connect();
    model.calls(tool, tense).fails({ status: 400, tool });

    await call();
    await expect(call()).rejects.toMatchObject({ fault: "rejected" });
    expect(ways(model)).toEqual(["named", "named"]);
  });

  test("an overflow is not stepped around", async () => {
    const { model, call } = await connect();
    model.fails({ status: 400, tool, body: { error: "maximum context length, tools included" } });
    await expect(call()).rejects.toMatchObject({ fault: "overflow" });
  });

  test("the counts cover every request that the call took", async () => {
    const { model, call } = await connect();
    model.raw(sse(says("Hm."), { usage: { prompt_tokens: 10 } }), { tool });
    model.raw(sse(says("{}"), { usage: { prompt_tokens: 12 } }), { tool });
    expect((await call()).usage).toEqual({ prompt: 22 });
  });

  test("a schema leaves out what would switch llama.cpp's grammar off", () => {
    const properties = { a: { maxLength: 2000, pattern: "^\\d$" }, pattern: { maxLength: 80 } };
    const { fields } = toolCallFor(request, { ...tools[0], parameters: { properties } }, "schema");
    expect(fields.response_format.json_schema.schema).toEqual({
      properties: { a: {}, pattern: { maxLength: 80 } },
    });
  });
});

describe("reading a call", () => {
  const piece = (head, name, args) =>
    delta({ tool_calls: [{ ...head, function: { name, arguments: args } }] });
  const json = JSON.stringify(tense);

  test.each([
    [
      "interleaved by index",
      piece({ index: 0, id: "a" }, "editor_rewrite", '{"text"'),
      piece({ index: 1, id: "b" }, tool, '{"moods":'),
      piece({ index: 0 }, null, ':"x"}'),
      piece({ index: 1 }, tool, '["tense"]}'),
    ],
    [
      "without an index",
      piece({}, "editor_rewrite", "{}"),
      piece({}, tool, '{"moods":'),
      piece({}, null, '["tense"]}'),
    ],
    [
      "under one index",
      piece({ index: 0, id: "a" }, "editor_rewrite", "{}"),
      piece({ index: 0, id: "b" }, tool, json),
    ],
    ["with an object for arguments", piece({ index: 0 }, tool, tense)],
    ["encoded twice", piece({ index: 0 }, tool, JSON.stringify(json))],
    ["after reasoning that holds JSON", says(`<think>{"moods":[]}</think>${json}`)],
  ])("%s", async (_, ...chunks) => {
    const { model, call } = await connect();
    model.raw(sse(...chunks, stop), { tool });
    expect(await call()).toMatchObject({ arguments: tense, prose: "" });
  });

  test("from plain JSON", async () => {
    const { model, call } = await connect();
    const message = { content: "So.", tool_calls: [{ function: { name: tool, arguments: json } }] };
    model.raw(wire(JSON.stringify({ choices: [{ message }] })), { tool });
    expect(await call()).toMatchObject({ arguments: tense, prose: "So." });
  });

  test.each([
    ["a call", piece({ index: 0 }, tool, "")],
    ["JSON", says('{"plan":{"moods":[]},"mo')],
  ])("%s cut off by the cap is no answer, and is not asked for again", async (_, chunk) => {
    const { model, call } = await connect();
    model.raw(sse(chunk, delta({}, "length")), { tool });
    expect((await call()).arguments).toBeUndefined();
  });

  test("a call of another tool is not the answer", async () => {
    const { model, call } = await connect();
    model.raw(sse(piece({ index: 0 }, "editor_rewrite", '{"moods":[]}'), stop), { tool });
    model.calls(tool, tense);
    expect((await call()).arguments).toEqual(tense);
  });

  test("a call that breaks off is asked for afresh", async () => {
    const { model, call } = await connect();
    model.raw(wire(`data: ${JSON.stringify(piece({ index: 0 }, tool, '{"mo'))}\n\n`), { tool });
    model.calls(tool, tense);
    expect((await call()).arguments).toEqual(tense);
  });

  test.each([
    [json, tense, ""],
    [`Here:\n\`\`\`json\n${json}\n\`\`\`\nDone.`, tense, "Here:\nDone."],
    [`A "quote, a { brace, then ${json}`, tense, 'A "quote, a { brace, then'],
    [`<tool_call>{"name":"${tool}","arguments":${json}}</tool_call>`, tense, ""],
    [`{"${tool}":${json}}`, tense, ""],
    ['{"moods":["a \\"}\\" b"]}', { moods: ['a "}" b'] }, ""],
    [`Not {"moods":[]} but ${json}`, tense, 'Not {"moods":[]} but'],
    ["{}", {}, ""],
  ])("JSON is recovered from %j", (text, expected, prose) => {
    expect(recoverArguments(text, tools[0])).toEqual({ arguments: expected, prose });
  });

  test.each([
    "She draws {} in the dust.",
    '{"weather":"rain"}',
    `{"name":"editor_rewrite","arguments":${json}}`,
    '{"moods":["tense"',
  ])("%j holds no arguments", (text) => {
    expect(recoverArguments(text, tools[0])).toBeUndefined();
  });
});
