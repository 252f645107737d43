import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { DefaultRestOptions } from "discord.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { reportOutages } from "../../src/bot/events/outages.ts";
import { Traffic } from "../../src/bot/traffic.ts";
import { FakeClock } from "../support/clock.ts";

function openTraffic() {
  const clock = new FakeClock();
  const sent = [];
  const wire = vi
    .spyOn(DefaultRestOptions, "makeRequest")
    .mockImplementation(
      (url, { signal }) => new Promise((answer, fail) => sent.push({ url, signal, answer, fail })),
    );
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => {
    wire.mockRestore();
    vi.useRealTimers();
  });
  const traffic = new Traffic(10, clock, () => "77");
  const send = async (count, path = "/channels/1/messages") => {
    for (let n = 0; n < count; n++) traffic.makeRequest(`${path}?${n}`, {}).catch(() => {});
    await nextTurn();
  };
  const pass = async (ms) => {
    await nextTurn();
    clock.advance(ms);
    await nextTurn();
  };
  return { traffic, sent, send, pass };
}

test("a request holds its place until a second after its answer, or its failure", async () => {
  const { sent, send, pass } = openTraffic();
  await send(13);
  await pass(5000);
  expect(sent).toHaveLength(10);

  sent[0].answer();
  sent[1].fail(new Error("Reset"));
  await pass(1000);
  expect(sent).toHaveLength(10);
  await pass(1);
  expect(sent.slice(10).map(({ url }) => url.split("?")[1])).toEqual(["10", "11"]);
});

test("a request's time limit starts when it is sent, however long it waited", async () => {
  const { traffic, sent, send, pass } = openTraffic();
  await send(10);
  traffic.makeRequest("/late", { signal: AbortSignal.abort() });
  sent[0].answer();
  await pass(1001);
  vi.advanceTimersByTime(14_999);
  expect(sent[10].signal.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect(sent[10].signal.aborted).toBe(true);
});

test("answers to interactions neither wait nor count", async () => {
  const { traffic, sent, send } = openTraffic();
  await send(10, "/interactions/5/token/callback");
  expect(traffic.hasRoom).toBe(true);
  await send(10, "/webhooks/7/token");
  await send(2, "/webhooks/77/token/messages/@original");
  expect(sent).toHaveLength(22);
});

test("room for extras runs out before the limit does, and comes back", async () => {
  const { traffic, sent, send, pass } = openTraffic();
  await send(6);
  expect(traffic.hasRoom).toBe(true);
  await send(1);
  expect(traffic.hasRoom).toBe(false);

  const roomAgain = vi.fn();
  traffic.room().then(roomAgain);
  sent[0].answer();
  await pass(900);
  expect(roomAgain).not.toHaveBeenCalled();
  await pass(200);
  expect(roomAgain).toHaveBeenCalled();
});

test("an outage is logged once, and a routine reconnection not at all", () => {
  const client = new EventEmitter();
  const lines = [];
  const note = (_, line) => lines.push(line);
  reportOutages(client, { warn: note, info: note });
  for (const tries of [1, 4]) {
    for (let n = 0; n < tries; n++) client.emit("shardReconnecting", 0);
    client.emit("shardResume", 0);
  }
  expect(lines).toEqual(["Discord cannot be reached. Troupe keeps trying.", "Discord is back."]);
});
