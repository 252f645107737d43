import { expect, onTestFinished, test, vi } from "vitest";
import { DiscordChannelSync } from "../../../src/bot/posting/channel-sync.ts";
import { ServerQueue } from "../../../src/models/http/server-queue.ts";
import { Turns } from "../../../src/servers/endpoints/turns.ts";
import { TRUST } from "../../support/branching.ts";
import { clockWaits } from "../../support/clock-waits.ts";
import { yesNo } from "../../support/decisions.ts";
import { EXECUTE } from "../../support/mid-reply.ts";
import { startModel } from "../../support/model/index.ts";
import { asLlamaCpp, asOllama } from "../../support/model/servers.ts";
import { addServer, openTable, setScene } from "../../support/table.ts";

const KNOCKS = ["First knock.", "Second knock.", "Third knock."];

/** Which scene a request is for, counting from 1, and what it asks for. */
const callOf = ({ text, tool = "reply" }) =>
  `${KNOCKS.findIndex((knock) => text.includes(knock)) + 1} ${tool}`;

const exchangeOf = (scene) => ["letter", "direct_scene", "reply"].map((it) => `${scene} ${it}`);

function play(model) {
  model.otherwise(({ tool }, reply) => {
    if (tool === "letter") return reply.weigh({ A: 0.9, B: 0.1 });
    return tool ? { speaking_plan: [{ speaker: "Mirel", cue: "" }] } : "Who is there?";
  });
}

/** Three servers' scenes, each with a chat Judge, a Director and a Writer. */
async function openScenes(become, env) {
  const setUp = { cast: ["Mirel", "Oren"], fragments: [yesNo("door")], set: "wait:0 stream:final" };
  const table = await openTable({ ...setUp, env: { JUDGE_KIND: "chat" } });
  const scenes = [table, addServer(table.house), addServer(table.house)];
  await table.settled();
  for (const scene of scenes.slice(1)) await setScene(scene, setUp);
  become(table.model);
  play(table.model);
  await table.restart(env);

  const sign = (index, words) =>
    scenes[index].channel.messages.find(({ content }) => content.includes(words));
  const knock = (index) => scenes[index].ana.posts(KNOCKS[index]);
  /** Closes a round, and waits until its table is told that it is in line. */
  async function joinLine(index) {
    knock(index);
    await clockWaits(table.clock, 5000);
    await table.tick(5);
    await table.discord.until(() => sign(index, "other scenes"));
  }
  return { ...table, scenes, sign, knock, joinLine };
}

test.each([
  ["llama.cpp with one slot", asLlamaCpp, {}],
  ["an Ollama that caches one prompt", asOllama, {}],
  ["CONCURRENT_CALLS=1", () => {}, { CONCURRENT_CALLS: "1" }],
])("under %s, an exchange's calls stay together, in order", async (_, become, env) => {
  const { model, knock, joinLine, tick, settled, scenes } = await openScenes(become, env);
  const director = model.holds("direct_scene");
  knock(0);
  await director.started;
  await joinLine(1);
  await joinLine(2);
  // Longer than any Judge may take.
  await tick(150);
  director.answer({ speaking_plan: [{ speaker: "Mirel", cue: "" }] });
  await settled();

  expect(model.requests.map(callOf)).toEqual([1, 2, 3].flatMap(exchangeOf));
  for (const { lastReply } of scenes) expect(lastReply().content).toBe("Who is there?");
  expect((await scenes[2].ana.runs("/inspect")).text).not.toContain("in time");
});

test("a scene that is stopped in line sends nothing, and the next one moves up", async () => {
  const { model, knock, joinLine, sign, settled, scenes } = await openScenes(asLlamaCpp);
  const reply = model.streams();
  knock(0);
  await reply.started;
  await joinLine(1);
  await joinLine(2);
  await scenes[1].ana.press(sign(1, "other scenes"), "Stop");
  await expect.poll(() => sign(1, "other scenes")).toBeUndefined();
  reply.send("Coming.");
  reply.end();
  await settled();
  expect(model.requests.map(callOf)).toEqual([1, 3].flatMap(exchangeOf));
});

test("with several slots, a scene does not wait for another's exchange", async () => {
  const { model, knock, discord, scenes } = await openScenes((it) => asLlamaCpp(it, { slots: 2 }));
  const reply = model.streams();
  knock(0);
  await reply.started;
  knock(1);
  await discord.until(scenes[1].lastReply);
  expect(model.requests.map(callOf)).toEqual([1, 2].flatMap(exchangeOf));
  expect(scenes[0].lastReply()).toBeUndefined();
});

test.each([
  ["a fragment test", "/fragment test fragment:door text:Second knock."],
  ["a fragment's draft", "/fragment draft wish:Second knock."],
  ["a summary", "/scene compress"],
  ["a recap", "/recap"],
  ["an aside", "/whisper character:Mirel text:Second knock. answer:true"],
])("%s does not come between an exchange's calls", async (_, command) => {
  const { model, knock, tick, settled, scenes } = await openScenes(asLlamaCpp);
  const { ana, ben, channel } = scenes[1];
  for (const word of ["rope ", "lamp ", "tide "]) await ben.says(KNOCKS[1] + word.repeat(150));
  model.requests.length = 0;
  const director = model.holds("direct_scene");
  knock(0);
  await director.started;
  // Nothing at Discord shows that such a command has joined the line.
  const joined = vi.spyOn(Turns.prototype, "run");
  onTestFinished(() => joined.mockRestore());
  const asking = ana.run(channel, command);
  await expect.poll(() => joined.mock.calls).toHaveLength(1);
  await tick(1.5);
  const asked = await asking;
  director.answer({ speaking_plan: [{ speaker: "Mirel", cue: "" }] });
  await asked.done();
  await settled();
  expect(model.requests.map(callOf).slice(0, 4)).toEqual([
    ...exchangeOf(1),
    expect.stringMatching(/^2/),
  ]);
});

test("exchanges that each use two servers with one slot all end", async () => {
  const agent = await startModel();
  onTestFinished(() => agent.close());
  asLlamaCpp(agent);
  play(agent);
  const env = { AGENT_URL: agent.url, AGENT_NAME: agent.name, CONCURRENT_CALLS: "2" };
  const { model, knock, joinLine, settled } = await openScenes(asLlamaCpp, env);
  const reply = model.streams();
  knock(0);
  await reply.started;
  await joinLine(1);
  await joinLine(2);
  reply.send("Coming.");
  reply.end();
  await settled();
  expect(model.requests.map(callOf)).toEqual(["1 reply", "2 reply", "3 reply"]);
  expect(agent.requests.map(callOf)).toEqual([1, 2, 3].flatMap((it) => exchangeOf(it).slice(0, 2)));
});

test("a server's own slow Agent does not hold up the host's one slot", async () => {
  const env = { ALLOW_PRIVATE_ENDPOINTS: "true", SECRET_KEY: "a".repeat(32) };
  const { ana, knock, discord, scenes } = await openScenes(asLlamaCpp, env);
  const own = await startModel();
  onTestFinished(() => own.close());
  const panel = await ana.runs("/server endpoint role:agent");
  await (await ana.presses(panel.message, "Set up")).submit({ URL: own.url, Model: own.name });
  const director = own.holds("direct_scene");
  knock(0);
  await director.started;
  knock(1);
  await discord.until(scenes[1].lastReply);
  expect(scenes[0].lastReply()).toBeUndefined();
});

test("a channel that Discord is slow to post in loses its turn", async () => {
  const { knock, discord, clock, tick, scenes } = await openScenes(asLlamaCpp);
  const post = discord.holdNext(EXECUTE);
  knock(0);
  await clockWaits(clock, 8000);
  knock(1);
  await tick(8);
  await discord.until(scenes[1].lastReply);
  expect(scenes[0].lastReply()).toBeUndefined();
  post.release();
});

test("the test of a chat Judge waits for the exchange that has the one slot", async () => {
  const { ana, channel, model, knock, settled } = await openScenes(asLlamaCpp);
  const director = model.holds("direct_scene");
  knock(0);
  await director.started;
  const calls = [vi.spyOn(Turns.prototype, "run"), vi.spyOn(ServerQueue.prototype, "enter")];
  onTestFinished(() => calls.map((spy) => spy.mockRestore()));
  const tested = ana.run(channel, "/server test");
  await vi.waitUntil(() => calls.some(({ mock }) => mock.calls.length > 0), 20_000);
  director.answer({ speaking_plan: [{ speaker: "Mirel", cue: "" }] });
  await tested;
  await settled();
  expect(model.requests.map(callOf).slice(0, 4)).toEqual([...exchangeOf(1), "0 letter"]);
});

/** Two servers' scenes with one speaker each, of which the first keeps state. */
async function openWithState(env) {
  const set = "wait:0 stream:final";
  const table = await openTable({ cast: ["Mirel"], fragments: [TRUST], set });
  const other = addServer(table.house);
  await table.settled();
  await setScene(other, { cast: ["Mirel"], set });
  asLlamaCpp(table.model);
  table.model.otherwise(({ tool }) => (tool ? {} : `Reply ${table.model.requests.length}.`));
  await table.restart(env);
  return { ...table, other };
}

test.each([
  ["updates state", (agent) => agent.holds("update_state"), ({ ana }) => ana.posts("Well?")],
  [
    "summarises",
    (agent) => agent.streams(),
    (it) => void it.ana.run(it.channel, "/scene compress"),
  ],
])("while an Agent elsewhere %s, the Writer answers and is warmed", async (_, hold, begin) => {
  const agent = await startModel({ models: ["hosted"] });
  onTestFinished(() => agent.close());
  agent.otherwise(() => ({}));
  const table = await openWithState({ AGENT_URL: agent.url, AGENT_NAME: "hosted" });
  const { ana, other, model, discord } = table;
  for (const line of ["A.", "B.", "C."]) await ana.says(line);
  const held = hold(agent);
  begin(table);
  await held.started;
  const warming = model.holdsWarming();
  other.ana.posts(KNOCKS[1]);
  await discord.until(other.lastReply);
  await warming.started;
  expect(model.warmings.at(-1).text).toContain(KNOCKS[1]);
});

test("a round has a sign while the update after an edit waits for its turn", async () => {
  const { ana, ben, other, channel, model, discord, tick, settled } = await openWithState();
  await ana.says("Hello.");
  const slow = model.streams();
  other.ana.posts(KNOCKS[1]);
  await slow.started;
  const edited = ana.run(channel, "/reply edit text:Changed.");
  await discord.until(() => channel.messages.some(({ content }) => content === "Changed."));
  const holdUps = vi.spyOn(DiscordChannelSync.prototype, "showHoldUp");
  onTestFinished(() => holdUps.mockRestore());
  ben.posts("Anyone?");
  await vi.waitUntil(() => holdUps.mock.lastCall?.[1], 20_000);
  await tick(1);
  const sign = await discord.until(() =>
    channel.messages.find(({ content }) => content.includes("first noting")),
  );
  expect(sign.buttons).toEqual(["Stop"]);
  slow.send("Done.");
  slow.end();
  await edited;
  await settled();
});
