import { describe, expect, test } from "vitest";
import { httpFault } from "../../src/models/http/faults.ts";
import { estimatePrompt } from "../../src/models/tokens.ts";
import { asLlamaCpp, asOllama, LOADING } from "../support/model/servers.ts";
import { connect, delta, never, request, says, sse, stop } from "./setup.ts";

/** Its questions to the server are timed, so no wait may be skipped. */
const connectTimed = (options) => connect({ skipWaits: false, ...options });

const at = (route, json) => (model) => Object.assign(model.routes, { [route]: json });

describe("what a server says of itself", () => {
  const kobold = (model) => {
    asLlamaCpp(model, { context: 1 });
    at("GET /api/extra/true_max_context_length", { value: 6144 })(model);
  };
  const instance = (key, context_length) => ({
    key,
    max_context_length: 131072,
    loaded_instances: [{ id: key, config: { context_length } }],
  });
  const studio = at("GET /api/v1/models", {
    models: [instance("other", 2048), instance("scripted-model", 5000)],
  });

  test.each([
    [asLlamaCpp, { provider: "llama.cpp", context: 8192, slots: 1 }],
    [
      asOllama,
      {
        provider: "ollama",
        context: 4096,
        cachesOnePrompt: true,
        continuesReply: false,
        inCloud: false,
      },
    ],
    [kobold, { provider: "koboldcpp", context: 6144, slots: 1 }],
    [studio, { provider: "lm-studio", context: 5000 }],
    [
      at("GET /props", { default_generation_settings: { n_ctx: 3000 } }),
      { provider: "unknown", context: 3000 },
    ],
    [
      at("GET /v1/models", { data: [{ id: "scripted-model", max_model_len: 7000 }] }),
      { provider: "unknown", context: 7000 },
    ],
    [at("GET /props", { error: "Unexpected endpoint" }), { provider: "unknown" }],
  ])("server %#", async (become, facts) => {
    const { model, client } = await connectTimed({ context: 16384 });
    become(model);
    expect(await client.learn(never)).toEqual(facts);
    expect(client.capacityFor("scene").context).toBe(facts.context ?? 16384);
  });

  test("an Ollama that restarted is made to load its model, and asked again", async () => {
    const { model, client, clock } = await connectTimed({ context: 16384 });
    asOllama(model, { context: 16384 });
    await client.learn(never);
    asOllama(model, { context: 4096 });
    clock.advance(60_000);
    await client.learn(never);
    expect(client.capacityFor("scene").context).toBe(4096);
  });

  test("no more is used than was allowed, and a restart with another size is noticed", async () => {
    const { model, client, clock } = await connectTimed({ context: 8192 });
    asLlamaCpp(model, { context: 131072 });
    await client.learn(never);
    expect(client.capacityFor("scene").context).toBe(8192);
    asLlamaCpp(model, { context: 4096 });
    clock.advance(60_000);
    await client.learn(never);
    expect(client.capacityFor("scene").context).toBe(4096);
  });

  test.each([asOllama, (model) => asOllama(model, { tools: true }), asLlamaCpp])(
    "a server that enforces schemas is never sent tools (%#)",
    async (become) => {
      const { model, client, call, write } = await connectTimed();
      become(model);
      await client.learn(never);
      model.calls("direct_scene", { moods: [] }).writes("Tea?");
      await call();
      await write();
      expect(model.requests.map(({ body }) => [body.tools, body.tool_choice])).toEqual([
        [undefined, undefined],
        [undefined, undefined],
      ]);
    },
  );
});

test.each([
  ["Trying to keep the first 9000 tokens when context the overflows.", undefined],
  ["Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)", 4096],
  ["Reached context length of 4096 tokens, but this model does not support more", 4096],
  ["You passed 5000 input tokens. However, the model's context length is only 4096 tokens", 4096],
  ["This model's maximum context length is 16385 tokens. However, you requested 20000", 16385],
  ["prompt is too long: 210000 tokens > 200000 maximum", 200000],
  ["The input token count (9) exceeds the maximum number of tokens allowed (32768).", 32768],
  ["Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32768],
  ["request (18174 tokens) exceeds the available context size (8192 tokens)", 8192],
  ["Please reduce the length of the messages or completion.", undefined],
])("%j is an overflow at %s", (message, context) => {
  expect(httpFault(400, JSON.stringify({ error: { message } }))).toMatchObject({
    fault: "overflow",
    details: { sizes: { context } },
  });
});

test("a spent key is no bad key", () => {
  expect(httpFault(403, '{"error":{"message":"Key limit exceeded"}}').fault).toBe("no_credit");
});

test.each([
  ["abort", true],
  ["model_length", true],
  ["eos_token", false],
  ["STOP", false],
])("the finish reason %s means cut short: %s", async (reason, cutShort) => {
  const { model, write } = await connect();
  model.raw(sse(delta({ content: "Tea?" }, reason)));
  expect(await write()).toMatchObject({ text: "Tea?", cutShort });
});

test("one garbled call is asked for again in the same way, and bans nothing", async () => {
  const { model, call } = await connect();
  const tool = "direct_scene";
  const error = { message: "Failed to call a function.", code: "tool_use_failed" };
  model.fails({ tool, status: 400, body: { error } }).calls(tool, {}).calls(tool, {});
  await call();
  await call();
  expect(model.requests.map(({ way }) => way)).toEqual(["named", "named", "named"]);
});

describe("counting tokens", () => {
  const story = (turns) => ({
    prefix: [
      request.prefix[0],
      ...Array.from({ length: turns * 2 }, (_, turn) => ({
        role: turn % 2 ? "assistant" : "user",
        content: `The ferry pilot counted the passengers again, turn ${turn}. `.repeat(8),
      })),
    ],
  });
  const counted = (changes, ratio) => {
    const prompt_tokens = Math.round(estimatePrompt({ ...request, ...changes }) * ratio);
    return sse(says("Tea?"), stop, { usage: { prompt_tokens } });
  };

  test.each([
    [0.55, 0.6],
    [0.88, 1],
    [1.3, 1.4],
    [2.45, 2.6],
    [9, 3],
  ])(
    "text that takes %s of the estimate is budgeted at %s, in its own scene",
    async (ratio, scale) => {
      const { model, client, write } = await connect();
      model.raw(counted(story(2), ratio));
      await write(story(2));
      expect(client.capacityFor("scene-1").scale).toBe(scale);
      expect(client.capacityFor("scene-2").scale).toBe(1);
    },
  );

  test("a costly picture changes no budget", async () => {
    const { model, client, write } = await connect();
    const tail = [{ role: "user", content: "Look.", images: ["data:image/png;base64,AA=="] }];
    model.raw(counted({ tail }, 20));
    await write({ tail });
    expect(client.capacityFor("scene-1").scale).toBe(1);
  });

  test("a count far under what was sent is a truncation, and gives the size", async () => {
    const { model, client, write, clock } = await connect({ context: 16384 });
    model.raw(sse(says("Tea?"), stop, { usage: { prompt_tokens: 4000 } }));
    await expect(write(story(40))).rejects.toMatchObject({ fault: "overflow" });
    expect(client.capacityFor("scene-1")).toMatchObject({ context: 4000, scale: 1 });
    clock.advance(3_600_000);
    expect(client.capacityFor("scene-1").context).toBe(16384);
  });

  test.each([
    ["a low count of a prompt that may have been cut", counted(story(40), 0.65)],
    [
      "a count that leaves the cached tokens out",
      sse(says("Tea?"), stop, { usage: { prompt_tokens: 3 } }),
    ],
  ])("%s changes nothing", async (_, answer) => {
    const { model, client, write } = await connect({ context: 16384 });
    model.raw(answer);
    await write(story(40));
    expect(client.capacityFor("scene-1")).toMatchObject({ context: 16384, scale: 1 });
  });
});

describe("waiting", () => {
  test.each([
    ["loading", LOADING],
    ["busy", { detail: { msg: "Server is busy; please try again later." } }],
  ])("a server that is %s is asked until it answers", async (reason, body) => {
    const { model, write, waits } = await connect();
    const told = new Set();
    model.fails({ status: 503, body, times: 20 }).writes("Tea?");
    expect((await write({ onWait: (it) => told.add(it) })).text).toBe("Tea?");
    expect(waits).toEqual(Array(20).fill(2000));
    expect([...told]).toEqual(["slow", reason]);
  });

  test("but for no longer than a first token may take", async () => {
    const { model, write } = await connect({ firstTokenMs: 61_000 });
    model.fails({ status: 503, body: LOADING, times: 31 });
    await expect(write()).rejects.toThrow("still loading");
  });

  test("a wait that is named in the body is kept", async () => {
    const { model, write, waits } = await connect();
    const body = [{ error: { code: 429, details: [{ retryDelay: "17s" }] } }];
    model.fails({ status: 429, body }).writes("Tea?");
    await write();
    expect(waits).toEqual([17_000]);
  });

  test("time in a server's own queue does not count toward the first token", async () => {
    const { model, write, clock } = await connectTimed();
    const [first, second] = [model.streams(), model.streams()];
    const written = [write()];
    await first.started;
    written.push(write());
    await second.started;
    clock.advance(250_000);
    first.send("One.");
    first.end();
    await written[0];
    clock.advance(250_000);
    second.send("Two.");
    second.end();
    expect((await written[1]).text).toBe("Two.");
  });

  test("but a server that is stuck does not keep each request for a time-out in turn", async () => {
    const { model, write, clock } = await connectTimed();
    const failures = [];
    for (const reply of [model.streams(), model.streams(), model.streams()]) {
      failures.push(write().catch(({ fault }) => fault));
      await reply.started;
    }
    clock.advance(300_000);
    await failures[0];
    await new Promise(setImmediate);
    clock.advance(300_000);
    expect(await Promise.all(failures)).toEqual(["timeout", "timeout", "timeout"]);
  });

  test("slots that share a full context are used one at a time, and nothing is trimmed", async () => {
    const { model, write, clock } = await connectTimed();
    const first = model.streams();
    const written = [write()];
    await first.started;
    model.fails({ status: 500, body: { error: "Context size has been exceeded." } }).writes("Two.");
    await new Promise((inLine) => {
      const onWait = (reason) => {
        if (reason === "busy") setImmediate(() => clock.advance(2000));
        if (reason === "queued") inLine();
      };
      written.push(write({ onWait }));
    });
    first.send("One.");
    first.end();
    expect((await Promise.all(written)).map(({ text }) => text)).toEqual(["One.", "Two."]);
  });
});
