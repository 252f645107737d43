import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { Recorder } from "./recorder.ts";

async function inFrontOf(answer, rewrite) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  let recorder;
  const recorded = new Promise((resolve) => {
    recorder = new Recorder(resolve, rewrite);
  });
  onTestFinished(() => {
    recorder.close();
    server.close().closeAllConnections();
  });
  const url = await recorder.through(`http://127.0.0.1:${server.address().port}/v1`);
  const chat = () => request(`${url}/chat/completions`, { method: "POST", body: "{}" });
  return { recorder, recorded, url, chat };
}

test("any request on the origin passes both ways unchanged, and only chats are kept", async () => {
  const { recorder, url } = await inFrontOf(async (incoming, response) => {
    const heard = [incoming.method, incoming.url, incoming.headers.authorization];
    response.writeHead(503, { server: "llama.cpp" }).end([...heard, await text(incoming)].join());
  });
  const { statusCode, headers, body } = await request(new URL("/api/generate?a=1", url), {
    method: "POST",
    headers: { authorization: "Bearer word" },
    body: "{}",
  });
  expect([statusCode, headers.server]).toEqual([503, "llama.cpp"]);
  expect(await body.text()).toBe("POST,/api/generate?a=1,Bearer word,{}");
  expect(recorder.calls).toEqual([]);
});

test("a stream passes as it comes, and cancelling it reaches the server", async () => {
  let closed;
  const { recorder, recorded, chat } = await inFrontOf((_, response) => {
    closed = once(response, "close");
    response.write('data: {"choices":[{"delta":{"content":"Come"}}]}\n\n');
  });
  for await (const piece of (await chat()).body) {
    expect(String(piece)).toContain("Come");
    break;
  }
  await closed;
  expect(await recorded).toMatchObject({ broken: "cancelled", answer: { text: "Come" } });
  expect(recorder.open).toBe(0);
});

test("a chat that is rewritten reaches the server whole, and is kept as the bot sent it", async () => {
  const { recorded, chat } = await inFrontOf(
    async (incoming, response) => response.end(await text(incoming)),
    (body) => ({ ...body, max_tokens: 120 }),
  );
  expect(await (await chat()).body.json()).toEqual({ max_tokens: 120 });
  expect((await recorded).body).toEqual({});
});

test("a server that hangs up is a hang-up for the bot too", async () => {
  const { recorded, chat } = await inFrontOf((_, response) => response.destroy());
  await expect(chat()).rejects.toThrow();
  expect(await recorded).toMatchObject({ broken: "ECONNRESET" });
});
