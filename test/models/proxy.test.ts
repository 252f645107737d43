import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { checkJudge } from "../../src/models/judge/check.ts";
import { chatJudge, classifier, yesNo } from "./judge-setup.ts";

function tunnel(socket, { url }) {
  const onward = connect(Number(url.split(":")[1]), "127.0.0.1").on("error", () => {});
  socket.on("close", () => onward.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
  socket.pipe(onward).pipe(socket);
}

async function startProxy(respond = tunnel) {
  const requests = [];
  const server = createServer().on("connect", (request, socket) => {
    requests.push(request);
    respond(
      socket.on("error", () => {}),
      request,
    );
  });
  onTestFinished(() => {
    for (const { socket } of requests) socket.destroy();
    server.close();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, requests, proxy: `http://ana:p%40ss@127.0.0.1:${server.address().port}` };
}

test("the proxy gets its login, and the Judge its key", async () => {
  const { proxy, requests } = await startProxy();
  const { judge, answerTo } = await classifier({ proxy, apiKey: "sk-1" });
  judge.answers(() => 0.5);

  expect(await answerTo(yesNo)).toEqual({ odds: [0.5, 0.5] });
  expect(requests.map(({ url }) => `http://${url}`)).toEqual([judge.url]);
  expect(requests[0].headers["proxy-authorization"]).toBe(`Basic ${btoa("ana:p@ss")}`);
  expect(requests[0].headers).not.toHaveProperty("authorization");
  expect(judge.requests[0].headers.authorization).toBe("Bearer sk-1");
  expect(judge.requests[0].headers).not.toHaveProperty("proxy-authorization");
});

test("a chat Judge uses it too", async () => {
  const { proxy, requests } = await startProxy();
  const { model, answerTo } = await chatJudge({ proxy });
  model.weighs({ A: 0.5, B: 0.5 });
  await answerTo(yesNo);
  expect(requests).toHaveLength(1);
});

test.each([
  ["wants a valid login", (socket) => socket.end("HTTP/1.1 407 No\r\n\r\n")],
  ["did not connect us", (socket) => socket.end("HTTP/1.1 502 No\r\n\r\n")],
  ["could not be reached", (socket) => socket.end()],
])("a proxy that %s is named, tried once and not gone around", async (cause, respond) => {
  const { proxy, requests } = await startProxy(respond);
  const { judge, client, clock } = await classifier({ proxy });
  expect((await checkJudge(client, { clock })).sentence).toMatch(
    new RegExp(`the proxy ${cause}.*JUDGE_PROXY`),
  );
  expect(requests).toHaveLength(1);
  expect(judge.paths).toEqual([]);
});

test("an abort does not wait for a silent proxy", async () => {
  const { proxy, server } = await startProxy(() => {});
  const { ask } = await classifier({ proxy });
  const stop = new AbortController();
  const asked = ask([yesNo], stop.signal);
  await once(server, "connect");
  stop.abort("stopped");
  await expect(asked).rejects.toBe("stopped");
});
