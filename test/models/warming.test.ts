import { describe, expect, test } from "vitest";
import { whyNotWarmed } from "../../src/models/chat/warm.ts";
import { SERVER_IN_USE } from "../../src/models/http/server-queue.ts";
import { asLlamaCpp, asOllama } from "../support/model/servers.ts";
import { connect, never, request } from "./setup.ts";

/** A request whose system text starts with `name`, and has about `tokens` by the server's count. */
const promptOf = (name, tokens, changes) => ({
  ...request,
  tools: [],
  prefix: [{ role: "system", content: `${name} ${"and ".repeat(tokens)}` }],
  ...changes,
});

const shared = promptOf("shared", 500);
const own = ["Ada", "Bo", "Cy"].map((name) => promptOf(name, 1000));

async function connectTo(become, options) {
  const connection = await connect({ skipWaits: false });
  const { client, model } = connection;
  become(model, options);
  await client.learn(never);
  return {
    ...connection,
    warm: (requests = { shared, own }) => client.warming.warm(requests, never),
    /** Whose prompts were warmed since this was last asked. */
    warmed: () => model.warmings.splice(0).map(({ system }) => system.split(" ")[0]),
    areWarm: (requests = own) => requests.map((it) => client.warming.hasPrefix(it)),
  };
}

test.each([asLlamaCpp, asOllama])("a warming is the real request, capped (%#)", async (become) => {
  const { model, warm, write } = await connectTo(become);
  await warm({ shared: request, own: [] });
  model.writes("Aye.");
  await write();
  expect(model.warmings.map(({ body }) => body)).toEqual([
    { ...model.requests[0].body, max_tokens: 1 },
  ]);
});

test("an answer cut at one token, or a refusal, teaches nothing and is not retried", async () => {
  const { model, client, warm, warmed } = await connectTo(asLlamaCpp);
  const learnt = () => [client.describeProfile(), client.capacityFor(request.cacheKey)];
  const before = learnt();
  await warm({ shared: promptOf("dense", 3000), own: [] });
  model.holdsWarming().fail(500, { message: "exceeds the available context size", n_ctx: 2048 });
  await expect(warm()).rejects.toThrow();
  expect(warmed()).toEqual(["dense", "shared"]);
  expect(learnt()).toEqual(before);
});

describe("speakers' own prefixes", () => {
  test("are warm once the server has kept the shared prompt and the oldest of them", async () => {
    const { warm, warmed, areWarm, clock } = await connectTo(asLlamaCpp);
    expect(areWarm()).toEqual([false, false, false]);
    await warm();
    expect(warmed()).toEqual(["shared", "Ada", "Bo", "Cy", "shared", "Ada", "shared"]);
    expect(areWarm()).toEqual([true, true, true]);
    const longer = { ...own[0], prefix: [...own[0].prefix, ...request.prefix.slice(1)] };
    expect(areWarm([longer, { ...own[0], tail: [] }])).toEqual([false, true]);

    await warm();
    expect(warmed()).toEqual([]);
    clock.advance(240_000);
    expect(areWarm()).toEqual([false, false, false]);
  });

  test("stay warm through their scene's exchange, but not past another scene's", async () => {
    const { model, warm, write, areWarm } = await connectTo(asLlamaCpp);
    await warm();
    model.otherwise(() => "Aye.");
    for (const call of [shared, own[2], own[0]]) await write(call);
    expect(areWarm()).toEqual([true, true, true]);
    await write(promptOf("elsewhere", 3000, { cacheKey: "scene-2" }));
    expect(areWarm()).toEqual([false, false, false]);
  });

  test.each([
    ["keeps nothing", 0],
    ["keeps the shared prompt, but not all of theirs", 2800],
  ])("are not warm, nor tried again at that size, if the server %s", async (_, keeps) => {
    const { warm, warmed, areWarm, clock } = await connectTo(asLlamaCpp, { keeps });
    await warm();
    expect(areWarm()).toEqual([false, false, false]);
    warmed();
    clock.advance(240_000);
    await warm();
    expect(warmed()).toEqual(["shared"]);
    await warm({ shared, own: own.slice(0, 2) });
    expect(areWarm(own.slice(0, 2))).toEqual(Array(2).fill(keeps > 0));
  });

  test("are given up when a real call finds one of them lost", async () => {
    const { model, warm, warmed, write, areWarm } = await connectTo(asLlamaCpp);
    await warm();
    warmed();
    model.keepsPrompts(0);
    model.writes("Aye.");
    await write(own[1]);
    expect(areWarm()).toEqual([false, false, false]);
    await warm();
    expect(warmed()).toEqual(["shared"]);
  });

  test.each([false, true])(
    "count after an interruption only if that much was kept before (%s)",
    async (keptBefore) => {
      const { model, warm, write, areWarm } = await connectTo(asLlamaCpp);
      if (keptBefore) await warm();
      const next = ["Di", "Ed", "Flo"].map((name) => promptOf(name, 1000));
      const third = model.holdsWarming({ skip: keptBefore ? 2 : 3 });
      const warming = warm({ shared, own: next }).catch((error) => error);
      await third.started;
      model.writes("Aye.");
      await write(shared);
      expect(await warming).toBe(SERVER_IN_USE);
      expect(areWarm(next)).toEqual([keptBefore, keptBefore, false]);
    },
  );

  test("are not sent to a server that gives no cached counts", async () => {
    const { warm, warmed, areWarm } = await connectTo(asOllama, { version: "0.31.0" });
    await warm();
    expect(warmed()).toEqual(["shared"]);
    expect(areWarm()).toEqual([false, false, false]);
  });
});

test.each([
  ["http://127.0.0.1:8080", true],
  ["http://[::1]:8080", true],
  ["http://192.168.1.20:8080", true],
  ["http://llama:8080", true],
  ["http://attic.local:8080", true],
  ["http://host.docker.internal:8080", true],
  ["https://llama.example.com", false],
  ["https://local.example.com", false],
  ["http://8.8.8.8:8080", false],
])("llama.cpp at %s is warmed: %s", (url, warmed) => {
  expect(whyNotWarmed(url, { provider: "llama.cpp" }) === undefined).toBe(warmed);
});

test.each([
  ["quill", undefined, true],
  ["word-cloud", undefined, true],
  ["quill:cloud", undefined, false],
  ["quill:120b-cloud", undefined, false],
  ["quill", "https://ollama.com:443", false],
])("Ollama's %s, with the remote host %s, is free: %s", async (name, remote_host, free) => {
  const { model, client } = await connect({ skipWaits: false, server: { models: [name] } });
  asOllama(model);
  model.routes["POST /api/show"] = { capabilities: ["completion"], remote_host };
  await client.learn(never);
  expect(client.warming.isFree()).toBe(free);
});

test("while replies are written without tools after stray calls, so is a warming", async () => {
  const { model, warm, write } = await connectTo((server) => {
    server.routes["GET /api/extra/true_max_context_length"] = { value: 8192 };
  });
  const strays = ({ body }) =>
    body.tools
      ? `<tool_call>{"name":"${request.tools[0].name}","arguments":{}}</tool_call>`
      : "Aye.";
  model.otherwise(strays);
  await warm({ shared: request, own: [] });
  await write();
  await write();
  await warm({ shared: request, own: [] });
  expect(model.warmings.map(({ body }) => "tools" in body)).toEqual([true, false]);
});
