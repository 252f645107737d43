import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Pool } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { createChatModel } from "../../src/models/chat/client.ts";
import { FakeClock } from "../support/clock.ts";
import { sendJson } from "../support/model/reply.ts";
import { collect, never, request } from "./setup.ts";

const OPENROUTER = "https://openrouter.ai/api/v1";
const OPENAI = "https://api.openai.com/v1";

const partsOf = ({ messages }) =>
  messages.flatMap(({ role, content }) =>
    [content].flat().map((part) => ({ role, ...(part.text ? part : { text: part }) })),
  );

const markerOn = (part) => part.cache_control ?? part.prompt_cache_breakpoint;

/**
 * The strictest reading of the providers' rules: an entry is written and found only at a marker, and
 * `tool_choice` is part of its key where `byChoice` says so. A token here is a text part.
 */
function markedCache({ byChoice, onAssistant }) {
  const entries = new Set();
  return (body) => {
    const parts = partsOf(body);
    let cached = 0;
    for (const [place, part] of parts.entries()) {
      if (!markerOn(part) || (part.role === "assistant" && !onAssistant)) continue;
      const texts = parts.slice(0, place + 1).map(({ text }) => text);
      const key = JSON.stringify([body.tools, byChoice && place > 0 && body.tool_choice, texts]);
      if (entries.has(key)) cached = place + 1;
      entries.add(key);
    }
    return { prompt_tokens: parts.length, prompt_tokens_details: { cached_tokens: cached } };
  };
}

/** A client that believes it is talking to `url`. Its pool leads to loopback, and nowhere else. */
async function provider(url, name, { usage = () => undefined, refuses, extra, ignores } = {}) {
  const received = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    received.push({ body, headers: incoming.headers });
    const complaint = refuses?.(body);
    if (complaint) return sendJson(response, 400, { error: { message: complaint } });
    const asksForCall = JSON.stringify(body.messages.at(-1)).includes("direct_scene");
    const content = !asksForCall || ignores?.(body) ? "It is tense." : '{"moods":[]}';
    const choices = [{ message: { content }, finish_reason: "stop" }];
    sendJson(response, 200, { choices, usage: usage(body), ...extra });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const dispatcher = new Pool(`http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => dispatcher.destroy().then(() => server.close()));
  const client = createChatModel({ url, name }, { clock: new FakeClock(), dispatcher });
  return {
    received,
    write: (changes) => collect(client.write({ ...request, ...changes }, never)),
    call: (changes) => client.call({ ...request, ...changes }, "direct_scene", never),
  };
}

const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });

const after = (replies, task) => ({
  prefix: [
    request.prefix[0],
    ...Array.from({ length: replies }, (_, i) => [
      user(`Round ${i}`),
      assistant(`Reply ${i}`),
    ]).flat(),
  ],
  tail: [user(task)],
});

test.each([
  ["Claude", OPENROUTER, "anthropic/claude-opus", { byChoice: true, onAssistant: true }, 0],
  ["Qwen", OPENROUTER, "qwen/qwen3", { onAssistant: true }, 0],
  ["GPT-5.6", OPENAI, "gpt-5.6", { onAssistant: false }, 1],
])(
  "on %s, each call finds all that the one before could cache",
  async (_, url, name, rules, lag) => {
    const { write, call, received } = await provider(url, name, { usage: markedCache(rules) });
    const cached = async (answer) => (await answer).usage.cached;
    const upTo = (replies) => 1 + 2 * replies - lag;
    const writing = { ...after(30, "Write."), extended: true };
    const editing = { ...writing, tail: [user("Write."), assistant("Draft"), user("Edit.")] };

    expect(await cached(call(after(30, "Direct.")))).toBe(0);
    expect(await cached(write(writing))).toBe(upTo(30));
    expect(await cached(call(editing))).toBe(1 + 2 * 30 + 1);
    expect(await cached(call(after(31, "Update.")))).toBe(upTo(30));
    // An Agent of its own hears nothing while three speakers reply, nor is it confused by other scenes.
    await call({ ...after(2, "Direct."), cacheKey: "scene-2" });
    expect(await cached(call(after(34, "Direct.")))).toBe(upTo(31));
    // A new take.
    expect(await cached(write(after(31, "Write again.")))).toBe(upTo(31));

    const markers = received.map(({ body }) => partsOf(body).filter(markerOn).length);
    expect(Math.max(...markers)).toBe(4);
  },
);

test("Claude returns to the Writer's tool choice after a firmer way had to step in", async () => {
  let missing = true;
  const ignores = (body) => missing && body.tool_choice === "auto";
  const { call, received } = await provider(OPENROUTER, "anthropic/claude-opus", { ignores });
  const choices = async (calls) => {
    for (let n = 0; n < calls; n++) expect((await call()).arguments).toEqual({ moods: [] });
    return received.splice(0).map(({ body }) => body.tool_choice);
  };
  const firm = (calls) => Array(calls).fill("none");

  expect(await choices(5)).toEqual(["auto", ...firm(5)]);
  missing = false;
  expect(await choices(2)).toEqual(["auto", "auto"]);

  missing = true;
  expect(await choices(6)).toEqual(["auto", "none", "auto", ...firm(5)]);
  expect(await choices(9)).toEqual(["auto", ...firm(9)]);
  missing = false;
  expect(await choices(2)).toEqual(["auto", "auto"]);
});

const HOUR = { type: "ephemeral", ttl: "1h" };
const BRIEF = { type: "ephemeral" };

test.each([
  [OPENROUTER, "anthropic/claude-opus", [HOUR, HOUR, HOUR, BRIEF], "auto"],
  [OPENROUTER, "google/gemini-flash", [BRIEF, BRIEF, BRIEF], "none"],
  [OPENROUTER, "deepseek/v4", [], "none"],
  [OPENAI, "gpt-4o", [], "none"],
  ["https://api.deepseek.com", "v4", [], "none"],
  ["http://localhost:8080", "qwen3", [], "none"],
])("%s sends %s its own markers and key, and no others", async (url, name, markers, choice) => {
  const { write, received } = await provider(url, name);
  await write({ ...after(3, "Write."), extended: true });
  await write();
  await write({ cacheKey: "scene-2" });

  const [{ body }] = received;
  expect(partsOf(body).flatMap((part) => markerOn(part) ?? [])).toEqual(markers);
  expect(body.tool_choice).toBe(choice);
  const sent = {
    [OPENROUTER]: received.map(({ headers }) => headers["x-session-id"]),
    [OPENAI]: received.map(({ body }) => body.prompt_cache_key),
  };
  for (const [owner, keys] of Object.entries(sent)) {
    const [first, again, other] = keys;
    if (owner !== url) expect(keys.filter(Boolean)).toEqual([]);
    else expect([first === again, first === other]).toEqual([true, false]);
  }
  expect(JSON.stringify(received)).not.toContain("scene-");
});

const isMarked = (body) => partsOf(body).some(markerOn);

test.each(["cache_control is not permitted", "Provider returned error"])(
  "after the complaint %j, markers are left out for good",
  async (complaint) => {
    const refuses = (body) => isMarked(body) && complaint;
    const { write, call, received } = await provider(OPENROUTER, "qwen/qwen3", { refuses });
    await write();
    await call();
    expect(received.map(({ body }) => isMarked(body))).toEqual([true, false, false]);
    expect(received.every(({ body }) => body.tools)).toBe(true);
  },
);

test("markers stay when a request fails without them too", async () => {
  const refuses = (body) => JSON.stringify(body).includes("Unspeakable") && "Bad request";
  const { write, received } = await provider(OPENROUTER, "qwen/qwen3", { refuses });
  await expect(write({ tail: [user("Unspeakable")] })).rejects.toThrow("rejected");
  await write();
  expect(isMarked(received.at(-1).body)).toBe(true);
});

test.each([
  ["OpenAI", { usage: { prompt_tokens: 90, prompt_tokens_details: { cached_tokens: 64 } } }, 64],
  ["DeepSeek", { usage: { prompt_tokens: 90, prompt_cache_hit_tokens: 64 } }, 64],
  ["llama.cpp", { timings: { cache_n: 64, prompt_n: 26 } }, 64],
  ["Ollama", { usage: { prompt_tokens: 90 } }, undefined],
])("cached tokens are read as %s reports them", async (_, extra, cached) => {
  const { write } = await provider("http://localhost:8080", "any", { extra });
  expect((await write()).usage).toEqual({ prompt: 90, cached });
});
