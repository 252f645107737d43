import { onTestFinished } from "vitest";
import { createChatModel } from "../../src/models/chat/client.ts";
import { FakeClock } from "../support/clock.ts";
import { startModel } from "../support/model/index.ts";

const tool = (name, properties) => ({
  name,
  description: `Use ${name}.`,
  parameters: { type: "object", properties },
});

export const tools = [
  tool("direct_scene", { moods: { type: "array", items: { type: "string" } } }),
  tool("editor_rewrite", { text: { type: "string" } }),
];

export const request = {
  prefix: [
    { role: "system", content: "You are Mirel, who keeps the inn." },
    { role: "user", content: "Ana: Is there a room?" },
    { role: "assistant", content: "One, under the roof." },
  ],
  tail: [{ role: "user", content: "Ana: I'll take it." }],
  tools,
  maxTokens: 200,
  cacheKey: "scene-1",
};

export const never = new AbortController().signal;

/** A client on a scripted server. Its waits between retries take no time and are listed. */
export async function connect({
  server,
  endpoint,
  skipWaits = true,
  greeted = endpoint?.apiKey === server?.apiKey && !endpoint?.url && !endpoint?.name,
  ...options
} = {}) {
  const model = await startModel(server);
  onTestFinished(() => model.close());
  const clock = new FakeClock();
  const waits = [];
  const after = (ms, action) => {
    const isRetry = skipWaits && clock.waiting.length === 0 && ms <= 60_000;
    if (!isRetry) return clock.after(ms, action);
    waits.push(ms);
    queueMicrotask(action);
    return () => {};
  };
  const client = createChatModel(
    { url: model.url, name: model.name, ...endpoint },
    { clock: { now: clock.now, after }, random: () => 0, ...options },
  );
  // Until one answer has shown that the model does not open with untagged reasoning, none streams.
  if (greeted) await model.greeting(() => collect(client.write({ ...request, tools: [] }, never)));
  return {
    model,
    clock,
    client,
    waits,
    write: (changes, signal = never) => collect(client.write({ ...request, ...changes }, signal)),
    call: (name = "direct_scene", signal = never) => client.call(request, name, signal),
  };
}

export async function collect(stream) {
  const events = [];
  let text = "";
  for await (const event of stream) {
    events.push(event);
    if (event.type === "text") text += event.text;
    if (event.type === "discard") text = "";
  }
  return { text, events, usage: events.at(-1).usage, cutShort: events.at(-1).cutShort };
}

export const delta = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
export const says = (content) => delta({ content });
export const stop = delta({}, "stop");

export const events = (...chunks) =>
  chunks
    .map((chunk) => `data: ${typeof chunk === "string" ? chunk : JSON.stringify(chunk)}\n\n`)
    .join("");

/** For `model.raw`: answers with exactly this body. */
export const wire = (body) => (response) => response.end(body);
export const sse = (...chunks) => wire(events(...chunks, "[DONE]"));
