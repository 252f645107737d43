import { describe, expect, test } from "vitest";
import { dialectOf } from "../../src/models/chat/dialects.ts";
import { wireMessages } from "../../src/models/chat/messages.ts";
import { Profile } from "../../src/models/chat/profile.ts";
import { fieldsToDrop } from "../../src/models/chat/refused-fields.ts";
import { buildRequest } from "../../src/models/chat/request-body.ts";
import { routeUrl } from "../../src/models/http/address.ts";
import { httpFault } from "../../src/models/http/faults.ts";
import { providerAt } from "../../src/models/providers.ts";
import { FakeClock } from "../support/clock.ts";
import { request } from "./setup.ts";

test.each([
  ["http://box:8080", "http://box:8080/v1"],
  [" http://box:8080/v1/ ", "http://box:8080/v1"],
  ["http://box/v1/chat/completions/", "http://box/v1"],
  ["http://box/odd/chat/completions", "http://box/odd"],
  ["localhost:11434", "http://localhost:11434/v1"],
  ["192.168.1.4/v1", "http://192.168.1.4/v1"],
  ["models.example/openai", "https://models.example/openai/v1"],
  ["https://models.example/v1beta/openai/", "https://models.example/v1beta/openai"],
  ["openrouter.ai", "https://openrouter.ai/api/v1"],
  ["https://openrouter.ai/api", "https://openrouter.ai/api/v1"],
])("%j is the API at %s", (typed, base) => {
  expect(routeUrl(typed, "chat/completions").href).toBe(`${base}/chat/completions`);
  expect(routeUrl(typed, "models").href).toBe(`${base}/models`);
});

test("an address keeps its query", () => {
  expect(routeUrl("http://box/v1?version=2#top", "models").href).toBe(
    "http://box/v1/models?version=2",
  );
});

test.each(["", "ftp://box", "http://", "two words"])("%j is no address", (typed) => {
  expect(() => routeUrl(typed, "models")).toThrow("not a valid http or https URL");
});

test.each([
  ["api.openai.com", "openai"],
  ["eu.api.openai.com", "openai"],
  ["openrouter.ai", "openrouter"],
  ["api.deepseek.com", "deepseek"],
  ["generativelanguage.googleapis.com", "gemini"],
  ["notopenrouter.ai", "unknown"],
  ["api.openai.com.example", "unknown"],
])("%s is %s", (host, provider) => {
  expect(providerAt(new URL(`https://${host}`))).toBe(provider);
});

test("messages are merged into turns that any chat template takes", () => {
  const [system, user, assistant] = ["system", "user", "assistant"].map((role) => (content) => ({
    role,
    content,
  }));
  const prefix = [system("A"), system("B"), assistant("C"), user(" "), assistant("D"), user("E")];

  expect(wireMessages(prefix, [system("F"), user("🍵\ud83c")])).toEqual([
    system("A\n\nB"),
    user("Begin."),
    assistant("C\n\nD"),
    user("E\n\nF\n\n🍵\ufffd"),
  ]);
});

describe("a provider's dialect", () => {
  const wireFor = (provider, model, refused = [], changes = {}) => {
    const dialect = dialectOf(provider, model, "key");
    const profile = new Profile(
      { url: "http://127.0.0.1:9", name: model },
      { clock: new FakeClock() },
    );
    const ask = { request: { ...request, ...changes }, withTools: false };
    const wire = buildRequest(profile, ask, dialect, refused);
    return { ...wire, body: JSON.parse(wire.body) };
  };
  const marked = ({ body }, field) =>
    body.messages
      .flatMap(({ content }) => content)
      .flatMap((part) => (part[field] ? part.text : []));
  const [system, user, assistant] = request.prefix.map(({ content }) => content);
  const openai = { max_completion_tokens: 200, prompt_cache_key: "key" };

  test.each([
    ["unknown", "claude", { max_tokens: 200 }],
    ["openai", "gpt-4o", openai],
    ["openai", "gpt-5.6", { ...openai, reasoning_effort: "none" }],
    ["openrouter", "a/b", { max_tokens: 200, reasoning: { enabled: false } }],
    ["deepseek", "v4", { max_tokens: 200, thinking: { type: "disabled" } }],
    ["gemini", "flash", { max_tokens: 200, reasoning_effort: "none" }],
    ["ollama", "any", { max_tokens: 200, reasoning_effort: "none" }],
    ["llama.cpp", "any", { max_tokens: 200, chat_template_kwargs: { enable_thinking: false } }],
  ])("%s sends %s its own fields and no others", (provider, name, expected) => {
    const { model, messages, stream, stream_options, ...rest } = wireFor(provider, name).body;
    expect(rest).toEqual(expected);
  });

  test.each([
    ["openrouter", "anthropic/claude-opus", "cache_control", [system, assistant]],
    ["openrouter", "qwen/qwen3", "cache_control", [system, assistant]],
    ["openrouter", "deepseek/v4", "cache_control", []],
    ["openai", "gpt-5.6", "prompt_cache_breakpoint", [system, user]],
    ["openai", "gpt-6", "prompt_cache_breakpoint", [system, user]],
    ["openai", "gpt-5.5", "prompt_cache_breakpoint", []],
  ])("%s marks the prefix of %s with %s", (provider, model, field, expected) => {
    expect(marked(wireFor(provider, model), field)).toEqual(expected);
  });

  test("a marker stays in front of a tail that joins the history's last message", () => {
    const wire = wireFor("openrouter", "claude", [], { prefix: request.prefix.slice(0, 2) });
    expect(marked(wire, "cache_control")).toEqual([system, user]);
    expect(wire.body.messages[1].content).toHaveLength(2);
  });

  test("OpenRouter is asked to keep a scene on one upstream", () => {
    expect(dialectOf("openrouter", "a/b", "key").headers).toEqual({ "x-session-id": "key" });
  });

  test.each([
    ["openrouter", "claude", "content.0.cache_control: not permitted", "cache_control"],
    ["openrouter", "claude", "Reasoning is mandatory for this endpoint.", "reasoning"],
    ["openai", "gpt-6", "Unknown parameter: prompt_cache_breakpoint", "prompt_cache_breakpoint"],
    ["openai", "gpt-6", "Unknown parameter: prompt_cache_key", "prompt_cache_key"],
    ["gemini", "pro", "This model only works in thinking mode.", "reasoning_effort"],
  ])("%s drops a field when %s answers %j", (provider, model, complaint, field) => {
    const first = wireFor(provider, model);
    const drop = fieldsToDrop(httpFault(400, complaint), first.optional);

    expect(drop).toEqual({ fields: [field], lasting: true });
    expect(JSON.stringify(first.body)).toContain(field);
    expect(JSON.stringify(wireFor(provider, model, drop.fields).body)).not.toContain(field);
  });
});
