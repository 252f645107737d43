import Keyv from "keyv";
import { expect, test } from "vitest";
import { Tasks } from "../../src/lib/tasks.ts";
import { Billing } from "../../src/models/billing.ts";
import { withJudge } from "../../src/pipeline/judging.ts";
import { OwnEndpoints } from "../../src/servers/endpoints/own-endpoints.ts";
import { serverOf } from "../../src/servers/library/servers.ts";
import { FairSemaphore } from "../../src/servers/limits/fair-semaphore.ts";
import { HostBudget } from "../../src/servers/limits/host-budget.ts";
import { Limits } from "../../src/servers/limits/limits.ts";
import {
  changeUsage,
  expireUsage,
  forgetUsageOf,
  keptUsageOf,
  usageOf,
  withTokens,
} from "../../src/servers/limits/usage.ts";
import { createStore } from "../../src/storage/store.ts";
import { readSamplers } from "../../src/story/endpoints.ts";
import { DAY_MS, dayOf } from "../../src/story/limits.ts";
import { FakeClock } from "../support/clock.ts";

const { signal } = new AbortController();

function newServices() {
  const clock = new FakeClock();
  const tasks = new Tasks({ error: ({ err }) => expect.unreachable(err) }, clock);
  return { store: createStore(new Keyv()), clock, tasks, day: dayOf(clock.now()) };
}

const billOf = (usage) => new Billing("m", {}).billFor(usage, { prompt: 700, completion: 7 }, true);
const costing = (tokens) => ({ ...billOf({}), tokens });
const chargeUsage = (store, id, { day, tokens, payers }) =>
  changeUsage(store, id, day, (usage) => withTokens(usage, tokens, payers));

test.each([
  [{ prompt: 1000, completion: 50 }, 1050],
  [{ prompt: 1000, cached: 900, completion: 50 }, 240],
  [{ prompt: 1000, cached: 500, cacheWrites: 400, completion: 50 }, 700],
  [{ prompt: 1000, cacheWrites: 900, hourWrites: 500, completion: 50 }, 1650],
  [{ completion: 50 }, 750],
  [{}, 707],
])("a call that reports %j costs %i", (usage, cost) => {
  expect(billOf(usage).tokens).toBe(cost);
});

test.each([
  ["n=8", "is not one of"],
  ["constructor=1", "is not one of"],
  ["temperature=3", "from 0 to 2"],
  ["top_k=1.5", "a whole number"],
  ["warm", "write them like"],
])("the samplers %s are refused", (typed, why) => expect(() => readSamplers(typed)).toThrow(why));

test("a busy server does not keep a quiet one waiting, and a stopped call leaves the line", async () => {
  const turns = new FairSemaphore(1);
  const order = [];
  const run = async (server, until = signal) => {
    const leave = await turns.take(server, until);
    order.push(server);
    leave();
  };
  const leave = await turns.take("busy", signal);
  const stop = new AbortController();
  const stopped = run("stopped", stop.signal);
  const calls = ["busy", "busy", "busy", "quiet"].map((server) => run(server));
  stop.abort("stop");
  await expect(stopped).rejects.toBe("stop");
  expect(order).toEqual([]);
  leave();
  await Promise.all(calls);
  expect(order).toEqual(["busy", "quiet", "busy", "busy"]);
});

test("the Judge's deadline starts after its wait for a turn", async () => {
  const clock = new FakeClock();
  const turns = new FairSemaphore(1);
  const leave = await turns.take("other", signal);
  const judge = { waitForSlot: (until) => turns.take("ours", until), ask: async () => "an answer" };
  const heard = withJudge(judge, { clock, signal, beforeSend() {} }, 6000, (ask) => ask("", []));
  clock.advance(60_000);
  leave();
  expect(await heard).toBe("an answer");
  await turns.take("other", signal);
});

test("work that has begun goes on over the budget, but not without end", async () => {
  const services = newServices();
  const ceilings = { serverTokens: 100, playerTokens: 100, startsPerMinute: 9 };
  const rules = {
    allowedServers: "all",
    hostTokens: Infinity,
    hostCost: Infinity,
    ceilings,
    callsAtOnce: 1,
  };
  const limits = new Limits(services, rules, 10, { ids: [0], count: 1 });
  const { host: meter } = await limits.metersFor(await serverOf(services.store, "inn"), ["1"]);
  await meter.charge(costing(299));
  await meter.check();
  await meter.charge(costing(1));
  await expect(meter.check()).rejects.toThrow("lifts at midnight UTC");
});

test("a process keeps to its shards' share of the host's budget, saved in thousandths", async () => {
  const { store, day } = newServices();
  const open = (ids) =>
    new HostBudget(
      { store, log: { warn() {} } },
      { hostTokens: 40_000, hostCost: Infinity },
      { ids, count: 4 },
    );
  const budget = open([0]);
  await budget.charge(day, costing(9991));
  await budget.charge(day, costing(8));
  expect(await budget.spentLimit(day, 0)).toBeUndefined();
  await budget.charge(day, costing(1));
  expect(await budget.spentLimit(day, 0)).toBe("host_tokens");
  expect(await budget.spentLimit(day, 1), "work that has begun").toBeUndefined();
  expect(await open([0]).spentLimit(day, 0), "nine are not saved").toBeUndefined();

  await budget.charge(day, costing(1));
  expect(await open([0]).spentLimit(day, 0)).toBe("host_tokens");
  expect(await open([1]).spentLimit(day, 0)).toBeUndefined();
});

test("a member's usage can be exported and erased, and the server's total stays", async () => {
  const { store, day } = newServices();
  await chargeUsage(store, "inn", { day: day - 1, tokens: 30, payers: ["1"] });
  await chargeUsage(store, "inn", { day, tokens: 100, payers: ["1", "2"] });
  expect(await usageOf(store, "inn", "1")).toEqual([
    { date: "2026-01-05", tokens: 50 },
    { date: "2026-01-04", tokens: 30 },
  ]);
  await forgetUsageOf(store, "inn", "1");
  expect(await keptUsageOf(store, "inn")).toEqual([
    { day, tokens: 100, byMember: { 2: 50 } },
    { day: day - 1, tokens: 30, byMember: {} },
  ]);
});

test("usage goes after seven days, even from an idle server", async () => {
  const services = newServices();
  const { store, clock, tasks, day } = services;
  await chargeUsage(store, "inn", { day, tokens: 100, payers: ["1"] });
  expireUsage(services, () => ["inn"]);
  clock.advance(6 * DAY_MS);
  await tasks.idle();
  expect(await keptUsageOf(store, "inn")).toHaveLength(1);
  clock.advance(DAY_MS);
  await tasks.idle();
  expect(await keptUsageOf(store, "inn")).toEqual([]);
});

async function withOwnWriter() {
  const { store } = newServices();
  const rules = { secretKey: "k".repeat(32), allowPrivate: true, characterModels: [] };
  const endpoints = new OwnEndpoints(store, rules);
  const own = { url: "http://127.0.0.1:9/v1", name: "quill" };
  await endpoints.set("inn", "writer", own, { key: "sk-own" });
  return { store, endpoints, own };
}

test("a stored key opens only for its own server, role and origin", async () => {
  const { store, endpoints, own } = await withOwnWriter();
  const sealed = await store.secrets.get(["inn", "writer"]);
  await store.secrets.set(["mill", "writer"], sealed);
  await store.secrets.set(["inn", "agent"], sealed);
  expect(await endpoints.secretsOf("inn", "writer", own)).toEqual({ key: "sk-own", locked: [] });
  for (const elsewhere of [
    ["mill", "writer", own],
    ["inn", "agent", own],
    ["inn", "writer", { ...own, url: "http://127.0.0.1:10/v1" }],
  ]) {
    expect(await endpoints.secretsOf(...elsewhere)).toEqual({ locked: ["key"] });
  }
  expect(JSON.stringify(await store.servers.get("inn"))).not.toContain(sealed.key);
});
