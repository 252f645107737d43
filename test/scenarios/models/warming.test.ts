import { describe, expect, onTestFinished, test } from "vitest";
import { TRUST } from "../../support/branching.ts";
import { startModel } from "../../support/model/index.ts";
import { sendJson } from "../../support/model/reply.ts";
import { asLlamaCpp, asOllama } from "../../support/model/servers.ts";
import { addServer, openTable, setScene } from "../../support/table.ts";

const HISTORY = { method: "GET", path: /messages$/ };

/** A scene on a server of the host's own, just after Troupe has started. */
async function openWarmed({ become = asLlamaCpp, env, ...options } = {}) {
  const table = await openTable({ cast: ["Mirel"], ...options });
  become(table.model);
  await table.restart(env);
  const types = async ({ ana, channel } = table) => {
    ana.type(channel);
    await table.settled();
  };
  return { ...table, types };
}

async function addScene({ house }, name) {
  const other = addServer(house);
  await setScene(other, { cast: [name] });
  return other;
}

const castIn = (requests) => requests.map(({ system }) => /Mirel|Brask/.exec(system)[0]);

describe("when", () => {
  test("after an exchange, so that the next one finds the reply cached, at no charge", async () => {
    const { ana, model, types, tick } = await openWarmed({ set: "wait:0" });
    expect(model.warmings).toEqual([]);
    const reply = "The ferry left at dusk, and nobody has seen it since.";
    model.writes(reply).writes("No.");
    await ana.says("Where is the ferry?");
    expect(model.warmings).toHaveLength(1);
    expect(model.warmings[0].text).toContain(reply);

    const usage = (await ana.runs("/server usage")).text;
    await tick(300);
    await types();
    expect(model.warmings).toHaveLength(2);
    expect((await ana.runs("/server usage")).text).toBe(usage);
    await ana.says("Nobody?");
    const { text, tokens } = model.requests[1];
    expect(tokens.prompt - tokens.cached).toBeLessThan(text.split(reply)[1].length / 4 + 5);
  });

  test("when a scene starts, and when its branch changes", async () => {
    const table = await openWarmed();
    const { ana, model } = table;
    await addScene(table, "Brask");
    expect(castIn(model.warmings)).toEqual(["Brask"]);
    await ana.runs("/narrate", { text: "A bell rings." });
    expect(model.warmings.at(-1).text).toContain("A bell rings.");
  });

  test("at typing, unless the same request is surely still cached", async () => {
    const { model, types, tick } = await openWarmed();
    await types();
    await tick(200);
    await types();
    expect(model.warmings).toHaveLength(1);
    await tick(40);
    await types();
    expect(model.warmings).toHaveLength(2);
  });

  test("typing loads a model that Ollama has unloaded", async () => {
    const { model, types, tick } = await openWarmed({ become: asOllama });
    await tick(600);
    asOllama(model);
    await types();
    const running = await fetch(new URL("/api/ps", model.url));
    expect((await running.json()).models).toHaveLength(1);
    expect(model.warmings).toHaveLength(1);
  });

  test("with each line of a round that stays open, and without one that is deleted", async () => {
    const { ana, ben, model, settled } = await openWarmed({ set: "rounds:go" });
    await ana.says("I knock.");
    const regretted = await ben.says("I pick the lock.");
    expect(model.warmings.at(-1).text).toMatch(/Ana: I knock\.\s+Ben: I pick the lock\./);
    ben.delete(regretted);
    await settled();
    expect(model.warmings.at(-1).text).toContain("I knock.");
    expect(model.warmings.at(-1).text).not.toContain("pick the lock");
  });

  test("a newer line replaces the request that is on its way", async () => {
    const { ana, model, settled } = await openWarmed({ set: "rounds:go" });
    const older = model.holdsWarming();
    ana.posts("I knock.");
    await older.started;
    ana.posts("Twice.");
    await older.cancelled;
    await settled();
    expect(model.warmings.map(({ text }) => text.includes("Twice."))).toEqual([false, true]);
  });
});

describe("never", () => {
  test.each([
    ["with MODEL_WARM=off", { env: { MODEL_WARM: "off" } }],
    ["on a server that Troupe does not recognise", { become: () => {} }],
    [
      "for a server that may not use the host's models",
      { env: { ALLOWED_SERVERS: "1".repeat(18) } },
    ],
  ])("%s", async (_, options) => {
    const { model, types } = await openWarmed(options);
    await types();
    expect(model.warmings).toEqual([]);
  });

  test("in a paused scene", async () => {
    const { ana, model, types } = await openWarmed();
    await ana.runs("/scene pause");
    await types();
    expect(model.warmings).toEqual([]);
  });

  test("on a server's own endpoint", async () => {
    const env = { ALLOW_PRIVATE_ENDPOINTS: "true", SECRET_KEY: "a".repeat(32) };
    const { ana, model } = await openWarmed({ env });
    const own = await startModel();
    onTestFinished(() => own.close());
    asLlamaCpp(own);
    const panel = await ana.runs("/server endpoint role:writer");
    await (await ana.presses(panel.message, "Set up")).submit({ URL: own.url, Model: own.name });
    own.writes("Ours.");
    await ana.says("Hello?");
    expect(own.requests).toHaveLength(1);
    expect([...own.warmings, ...model.warmings]).toEqual([]);
  });
});

describe("after a message was deleted while Troupe was away", () => {
  async function returned() {
    const table = await openWarmed({ set: "wait:0" });
    const { ana, ben, model, house, discord } = table;
    model.otherwise(() => "Aye.");
    await ana.says("I knock.");
    const regretted = await ben.says("My secret.");
    await table.restart();
    await house.troupe.stop();
    ben.delete(regretted);
    discord.advance(10_000);
    model.warmings.length = 0;
    await house.start();
    await table.settled();
    return table;
  }

  test("typing catches the channel up first", async () => {
    const { model, types } = await returned();
    await types();
    expect(model.warmings.map(({ text }) => text.match(/I knock|My secret/g))).toEqual([
      ["I knock"],
    ]);
  });

  test("nothing is sent if the channel cannot be read", async () => {
    const { model, types, discord, expectFault } = await returned();
    expectFault("Could not catch up with a channel");
    discord.failNext({ ...HISTORY, status: 503, times: 10 });
    await types();
    expect(model.warmings).toEqual([]);
  });
});

describe("with an Agent of its own", () => {
  const setUp = { cast: ["Mirel", "Oren"], set: "wait:0" };
  const answer = ({ tool }) => (tool ? { speaking_plan: [{ speaker: "Mirel", cue: "" }] } : "Aye.");

  test("both servers are warmed, although their models have one name", async () => {
    const agent = await startModel();
    onTestFinished(() => agent.close());
    asLlamaCpp(agent);
    const env = { AGENT_URL: agent.url, AGENT_NAME: agent.name };
    const { ana, model } = await openWarmed({ ...setUp, become: asOllama, env });
    for (const server of [agent, model]) server.otherwise(answer);
    await ana.says("Hello?");
    expect(agent.name).toBe(model.name);
    expect([agent.warmings.length, model.warmings.length]).toEqual([1, 1]);
  });

  test("of two models on one Ollama, only the one that is called first is warmed or loaded", async () => {
    const names = ["writes", "directs"];
    const ollama = await startModel({ models: names });
    onTestFinished(() => ollama.close());
    asOllama(ollama);
    ollama.routes["GET /api/ps"] = {
      models: names.map((name) => ({ name, context_length: 8192 })),
    };
    const { url } = ollama;
    const env = { MODEL_URL: url, MODEL_NAME: "writes", AGENT_URL: url, AGENT_NAME: "directs" };
    const { ana, tick, types } = await openWarmed({ ...setUp, env });
    ollama.otherwise(answer);
    await ana.says("Hello?");
    expect(ollama.warmings.map(({ body }) => body.model)).toEqual(["directs"]);

    let loads = 0;
    ollama.routes["GET /api/ps"] = { models: [{ name: "directs", context_length: 8192 }] };
    ollama.routes["POST /api/generate"] = (response) => sendJson(response, 200, { loads: ++loads });
    await tick(300);
    await types();
    expect(ollama.warmings.map(({ body }) => body.model)).toEqual(["directs", "directs"]);
    expect(loads).toBe(0);
  });
});

test.each([
  ["a cloud", "https://ollama.com"],
  ["a local", undefined],
])("%s model is not warmed while Ollama does not say where it runs", async (_, remote_host) => {
  const become = (model) => {
    asOllama(model);
    model.routes["POST /api/show"] = { remote_host };
  };
  const { ana, model, wait } = await openWarmed({ become, fragments: [TRUST], set: "wait:0" });
  model.otherwise(({ tool }) => (tool ? {} : `Reply ${model.requests.length}.`));
  await ana.says("Hello.");
  await wait(61);
  model.warmings.length = 0;
  model.routes["POST /api/show"] = (response) => sendJson(response, 500, { error: "Busy" });
  await ana.says("Again.");
  expect(model.warmings).toEqual([]);
  const sentTools = model.writerRequests.map(({ body }) => "tools" in body);
  expect(sentTools).toEqual([!!remote_host, !!remote_host]);
});

describe("giving way", () => {
  /** Mirel's warming is cut off by Brask's exchange. Gives the casts that were warmed after it. */
  async function warmedAfterInterruption(become) {
    const table = await openWarmed({ become });
    const { ana, channel, model, settled } = table;
    const other = await addScene(table, "Brask");
    await other.ana.runs("/scene set wait:0");
    const [warming, reply] = [model.holdsWarming(), model.streams()];
    ana.type(channel);
    await warming.started;
    model.warmings.length = 0;
    other.ana.posts("Hello?");
    await Promise.all([warming.cancelled, reply.started]);
    reply.send("Aye");
    await table.discord.until(() => other.lastReply());
    expect(model.warmings).toEqual([]);
    reply.end();
    await settled();
    return castIn(model.warmings);
  }

  test("to another scene's exchange, after which the latest scene goes first", async () => {
    expect(await warmedAfterInterruption(asLlamaCpp)).toEqual(["Brask", "Mirel"]);
  });

  test("and on a server that caches one prompt, only the latest is warmed", async () => {
    expect(await warmedAfterInterruption(asOllama)).toEqual(["Brask"]);
  });

  test("to shutdown", async () => {
    const { ana, channel, model, restart } = await openWarmed();
    const warming = model.holdsWarming();
    ana.type(channel);
    await warming.started;
    await restart();
    await warming.cancelled;
    expect(model.warmings).toHaveLength(1);
  });

  test("to an erasure, after which none of the words is sent", async () => {
    const { ben, model, settled } = await openWarmed({ set: "rounds:go" });
    const asked = await ben.presses((await ben.runs("/privacy")).message, "Erase my data");
    const warming = model.holdsWarming();
    ben.posts("My secret.");
    await warming.started;
    await ben.press(asked.message, "Erase for good");
    await warming.cancelled;
    await settled();
    expect(model.warmings.slice(1).filter(({ text }) => text.includes("My secret."))).toEqual([]);
  });
});

test("a failure is a debug line, and the table plays on", async () => {
  const { ana, model, types, logs, lastReply } = await openWarmed();
  model.holdsWarming().fail(500, { message: "Out of memory" });
  await types();
  expect(model.warmings).toHaveLength(1);
  expect(logs.filter(({ msg }) => /warm/.test(msg)).map(({ level }) => level)).toEqual(["debug"]);
  model.writes("Aye.");
  await ana.says("Hello?");
  expect(lastReply().content).toBe("Aye.");
});
