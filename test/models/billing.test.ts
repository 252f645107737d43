import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Pool } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { Billing } from "../../src/models/billing.ts";
import { createChatModel } from "../../src/models/chat/client.ts";
import { FakeClock } from "../support/clock.ts";
import { sendJson } from "../support/model/reply.ts";
import { collect, delta, events, never, request, says, sse, stop } from "./setup.ts";

const CLAUDE = "claude-sonnet-4-5";
const MINUTE = 60_000;
const HOUR = { type: "ephemeral", ttl: "1h" };
const BRIEF = { type: "ephemeral" };

/**
 * A client that believes it is talking to `url`, while its pool leads to loopback. `script` has the
 * next answers, and `props` what the server says of itself, as llama.cpp does.
 */
async function gateway(name, url = "http://127.0.0.1:4000/v1", props) {
  const [script, bodies, bills] = [[], [], []];
  const server = createServer(async (incoming, response) => {
    if (props && incoming.url === "/props") return sendJson(response, 200, props);
    if (incoming.method !== "POST") return sendJson(response, 404, {});
    bodies.push(await json(incoming));
    (script.shift() ?? answer(counts))(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const dispatcher = new Pool(`http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => dispatcher.destroy().then(() => server.close()));
  const clock = new FakeClock();
  const client = createChatModel({ url, name }, { clock, dispatcher });
  const asked = (changes) => ({ ...request, onBilled: (bill) => bills.push(bill), ...changes });
  const write = (changes) => collect(client.write(asked(changes), never));
  return { script, bodies, clock, client, bills, write, last: () => bodies.at(-1) };
}

const answer = (usage, extra) => sse(says("Hm."), stop, { choices: [], usage, ...extra });
const counts = { prompt_tokens: 1000, completion_tokens: 10 };
const markersIn = ({ messages }) =>
  messages
    .flatMap(({ content }) => content)
    .flatMap((part) => part.cache_control ?? part.prompt_cache_breakpoint ?? []);

test.each([
  [{ cost: 0.5, is_byok: false, cost_details: { upstream_inference_cost: 0.5 } }, 0.5],
  [{ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, 5.25],
  [{ cost: { total_cost: 0.5 } }, 0.5],
  [{ cost_in_usd_ticks: 5e9 }, 0.5],
  [{ estimated_cost: 0.5 }, 0.5],
  [{ cost: 0 }, 0],
  [{ cost: -1 }, undefined],
  [{ cost: 1e308 }, undefined],
  [{ cost: "free" }, undefined],
])("%j costs %s dollars", async (fields, cost) => {
  const { script, write } = await gateway("quill");
  script.push(answer({ ...counts, ...fields }));
  expect((await write()).usage).toEqual({ prompt: 1000, completion: 10, cost });
});

const anthropic = { cache_read_input_tokens: 500, cache_creation_input_tokens: 400 };
const details = (fields) => ({ prompt_tokens_details: { cached_tokens: 500, ...fields } });
const lifetime = (hour) => ({ ephemeral_1h_input_tokens: hour });

// Each is 100 tokens read plainly, 500 cached, 400 stored and 10 written.
test.each([
  ["quill", details({ cache_write_tokens: 400 }), 660],
  [CLAUDE, details({ cache_write_tokens: 400 }), 960],
  [CLAUDE, anthropic, 960],
  [CLAUDE, { ...anthropic, prompt_tokens: 100 }, 960],
  [CLAUDE, { ...anthropic, prompt_tokens: 600, ...details({ cached_tokens: 0 }) }, 960],
  [CLAUDE, { ...anthropic, cache_creation: lifetime(200) }, 810],
  [CLAUDE, details({ cache_creation_tokens: 400, cache_creation_token_details: lifetime(0) }), 660],
])("from %s, %j counts as %i tokens", async (name, fields, tokens) => {
  const { script, write, bills } = await gateway(name);
  script.push(answer({ ...counts, ...fields }));
  await write();
  expect(bills).toMatchObject([{ tokens, usage: { prompt: 1000, cached: 500, cacheWrites: 400 } }]);
});

test("a task that is stored for five minutes does not count double, and hidden reasoning counts", async () => {
  const { script, write, bills } = await gateway(CLAUDE);
  script.push(answer({ ...counts, ...anthropic, total_tokens: 1300 }));
  await write({ extended: true, tail: [{ role: "user", content: "word ".repeat(200) }] });
  expect(bills[0].usage).toMatchObject({ hourWrites: 210, completion: 300 });
});

test("a try that Troupe cuts off is billed beside the next, and one that is turned away is not", async () => {
  const { script, bodies, write, bills } = await gateway("quill");
  script.push(answer({ ...counts, cost: 1.01 }));
  await write();
  const call = { index: 0, function: { name: "direct_scene", arguments: "{" } };
  script.push((response) => response.write(events(delta({ tool_calls: [call] }))));
  script.push((response) => sendJson(response, 429, {}, { "retry-after": "0" }));
  script.push(answer({ ...counts, cost: 2 }));
  await write();

  const [, cut, whole] = bills;
  expect([bodies.length, bills.length]).toEqual([4, 3]);
  expect(cut.estimated).toBe(true);
  expect(cut.tokens).toBeGreaterThan(50);
  expect(cut.usage.cost).toBeCloseTo(cut.tokens / 1000);
  expect(whole).toMatchObject({ estimated: false, usage: { cost: 2 } });
});

test("a model whose every call is cut off is priced like the dearest on its server, unless it is free", () => {
  const [server, estimate] = [{}, { prompt: 90, completion: 10 }];
  new Billing("a", server).billFor({ prompt: 990, completion: 10, cost: 1 }, estimate, true);
  new Billing("c", server).billFor({ prompt: 990, completion: 10, cost: 0.01 }, estimate, true);
  const other = new Billing("b", server);
  expect(other.billFor({}, estimate, false).usage.cost).toBeCloseTo(0.1);
  expect(other.billFor({ prompt: 5 }, estimate, true).reportsNoCost).toBe(true);
  expect(other.billFor({}, estimate, false).usage.cost).toBeUndefined();
});

test.each([
  [CLAUDE, HOUR, "auto"],
  ["bedrock/us.anthropic.claude-3-7-sonnet-20250219-v1:0", HOUR, "auto"],
  ["@work/claude-opus-4-1", HOUR, "auto"],
  ["openai/gpt-5.6", { mode: "explicit" }, "none"],
  ["gpt-35-turbo", undefined, "none"],
  ["Qwen3.5-27B-Claude-4.6-Opus-Reasoning-Distilled", undefined, "none"],
  ["tiny-claude-8b", undefined, "none"],
])("behind a gateway, %s is marked with %j", async (name, marker, choice) => {
  const { write, last } = await gateway(name);
  await write();
  expect([markersIn(last())[0], last().tool_choice]).toEqual([marker, choice]);
});

test("a local server's model is never taken for Claude", async () => {
  const props = { default_generation_settings: {}, chat_template_caps: { supports_tools: true } };
  const { client, write, last } = await gateway(CLAUDE, undefined, props);
  await client.learn(never);
  await write();
  expect([markersIn(last()), last().tool_choice]).toEqual([[], undefined]);
});

test.each([
  ["system.0.cache_control.ttl: Extra inputs are not permitted", BRIEF, "auto"],
  ["Unknown field cache_control", undefined, "none"],
  ["Bad request", undefined, "none"],
])("a gateway that says %j gets %j from then on", async (message, marker, choice) => {
  const { script, bodies, write, last } = await gateway(CLAUDE);
  script.push((response) => sendJson(response, 400, { error: { message } }));
  expect((await write()).text).toBe("Hm.");
  await write();
  expect(bodies).toHaveLength(3);
  expect([markersIn(last())[0], last().tool_choice]).toEqual([marker, choice]);
});

test("OpenRouter is asked for a scene's upstream while its cache outlasts the routing", async () => {
  const { script, clock, write, last } = await gateway(CLAUDE, "https://openrouter.ai/api/v1");
  const routedAfter = async (minutes, provider, cacheKey = "scene-1") => {
    clock.advance(minutes * MINUTE);
    script.push(answer(counts, { provider }));
    await write({ cacheKey });
    return last().provider;
  };
  const to = (upstream) => ({ order: [upstream], allow_fallbacks: true });

  expect(await routedAfter(0, "Google")).toBeUndefined();
  expect(await routedAfter(5, "Google")).toBeUndefined();
  expect(await routedAfter(20, "Azure", "scene-2")).toBeUndefined();
  expect(await routedAfter(0, "Anthropic")).toEqual(to("Google"));
  expect(await routedAfter(1, "Anthropic"), "after a fallback").toEqual(to("Anthropic"));
  expect(await routedAfter(61, "Google")).toBeUndefined();
  expect(await routedAfter(1, "Google")).toBeUndefined();
});
