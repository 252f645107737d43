import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { inviteLink } from "../../src/bot/permissions.ts";
import { createLogger } from "../../src/host/log.ts";
import { serve } from "../../src/host/serve.ts";
import { systemClock } from "../../src/lib/clock.ts";
import { Refusal } from "../../src/lib/refusal.ts";
import { deadUrl, hostWorld } from "./world.ts";

function deferred() {
  let resolve;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

function launch({ config, clock }, { changes, loggedIn, stopping = async () => {} } = {}) {
  const [started, failed] = [deferred(), deferred()];
  const lines = [];
  let written = deferred();
  const log = createLogger("info", [], {
    write(line) {
      lines.push(JSON.parse(line));
      written.resolve();
      written = deferred();
    },
  });
  const stop = vi.fn(stopping);
  const start = vi.fn(async () => {
    started.resolve();
    await loggedIn?.();
    return { stop, failed: failed.promise };
  });
  const host = new AbortController();
  const done = serve(config(changes), { log, clock, start, signal: host.signal });
  return {
    start,
    stop,
    done,
    started: started.promise,
    fail: failed.resolve,
    interrupt() {
      host.abort();
      return done;
    },
    lines,
    async logged(text) {
      const find = () => lines.find(({ msg }) => msg.includes(text));
      while (!find()) await written.promise;
      return find();
    },
  };
}

test.each([
  [{}, { DISCORD_TOKEN: "wrong.token" }, "Discord refused the token"],
  [{ messageContent: false }, {}, "switch on Message Content Intent"],
])("with %j %j the bot is never started", async (portal, changes, sentence) => {
  const bot = launch(await hostWorld(portal), { changes });
  await expect(bot.done).rejects.toThrow(Refusal);
  await expect(bot.done).rejects.toThrow(sentence);
  expect(bot.start).not.toHaveBeenCalled();
});

test("an unreachable model and a missing invite are warnings", async () => {
  const world = await hostWorld();
  const { now, after } = world.clock;
  const skippingRetries = (ms, action) =>
    ms > 2000 ? after(ms, action) : systemClock.after(0, action);
  const clock = { now, after: skippingRetries };
  const bot = launch({ ...world, clock }, { changes: { MODEL_URL: await deadUrl() } });

  expect(await bot.logged("start its server")).toMatchObject({ level: "warn" });
  await bot.logged(inviteLink(world.discord.applicationId));
  expect(bot.stop).not.toHaveBeenCalled();
  await bot.interrupt();
  expect(bot.stop).toHaveBeenCalledOnce();
});

test.each(["systemone", "chat"])("an unreachable %s Judge is a warning", async (JUDGE_KIND) => {
  const changes = { JUDGE_KIND, JUDGE_URL: await deadUrl(), JUDGE_NAME: "arbiter" };
  const bot = launch(await hostWorld(), { changes });
  expect(await bot.logged("JUDGE_URL")).toMatchObject({ level: "warn" });
  await bot.started;
  await bot.interrupt();
});

test("an unreachable Embedder is a warning", async () => {
  const changes = { EMBEDDING_URL: await deadUrl(), EMBEDDING_NAME: "mini" };
  const bot = launch(await hostWorld(), { changes });
  expect(await bot.logged("EMBEDDING_URL")).toMatchObject({ level: "warn" });
  await bot.started;
  await bot.interrupt();
});

test("a code grant is a warning, since the bot plays on in its servers", async () => {
  const world = await hostWorld();
  world.discord.requiresCodeGrant = true;
  const bot = launch(world);
  expect(await bot.logged("Requires OAuth2 Code Grant")).toMatchObject({ level: "warn" });
  await bot.started;
  await bot.interrupt();
});

test("a slow model delays neither login nor stopping", async () => {
  const world = await hostWorld();
  const silent = world.model.streams();
  const bot = launch(world);

  await Promise.all([bot.started, silent.started]);
  await bot.interrupt();
  await silent.cancelled;
  expect(bot.stop).toHaveBeenCalledOnce();
});

test("a refusal to start is passed on", async () => {
  const refusal = new Refusal("The database is locked.");
  const bot = launch(await hostWorld(), { loggedIn: () => Promise.reject(refusal) });
  await expect(bot.done).rejects.toBe(refusal);
});

test("a later failure stops the bot, and outranks a fault in stopping", async () => {
  const bot = launch(await hostWorld(), { stopping: () => Promise.reject(new Error("Torn.")) });
  await bot.started;
  const refusal = new Refusal("The token was reset.");
  bot.fail(refusal);

  await expect(bot.done).rejects.toBe(refusal);
  expect(bot.stop).toHaveBeenCalledOnce();
});

test("a signal during login stops the bot once it is up", async () => {
  const login = deferred();
  const bot = launch(await hostWorld(), { loggedIn: () => login.promise });
  await bot.started;
  bot.interrupt();
  login.resolve();

  await bot.done;
  expect(bot.stop).toHaveBeenCalledOnce();
});

test.each(["loggedIn", "stopping"])("a bot that hangs (%s) is cut off in time", async (step) => {
  const world = await hostWorld();
  const bot = launch(world, { [step]: () => deferred().promise });
  await bot.started;
  bot.interrupt();
  await nextTurn();
  world.clock.advance(8_000);

  await expect(bot.done).rejects.toThrow("did not stop within 8 seconds");
});
