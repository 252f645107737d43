import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "../../../src/host/config.ts";
import { startModel } from "../../support/model/index.ts";
import { sendJson } from "../../support/model/reply.ts";
import { addServer, openTable, setScene } from "../../support/table.ts";

const MIDNIGHT = Date.UTC(2026, 0, 6);
const DAY = 86_400;

/** Scripts a reply of 100 tokens read, 900 cached and 10 written, unless `usage` says otherwise. */
function writesCosting(model, cost, usage) {
  const choices = [{ message: { content: `That is ${cost}.` }, finish_reason: "stop" }];
  const prompt_tokens_details = { cached_tokens: 900, cache_write_tokens: 40 };
  const usual = { prompt_tokens: 1000, completion_tokens: 10, prompt_tokens_details, cost };
  model.raw((response) => sendJson(response, 200, { choices, usage: { ...usual, ...usage } }));
}

const ONE = "100 read (40 stored) · 900 cached · 10 written";
const TWO = "200 read (80 stored) · 1,800 cached · 20 written";
const usage = async ({ ana }) => (await ana.runs("/server usage")).text;
const notes = ({ channel }) => channel.messages.filter(({ content }) => /limit/.test(content));
const warnings = (logs) => logs.map(({ msg }) => msg).filter((it) => /HOST_DAILY_COST/.test(it));

test("usage is shown by scene, dearest first, and a deleted scene's loses its title", async () => {
  const table = await openTable({ cast: ["Mirel"], start: "title:Ferry" });
  const { ana, model, channel } = table;
  writesCosting(model, 0.0123);
  await ana.says("One.");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ana.runs("/scene start title:*Tower*", { character: "Mirel" });
  writesCosting(model, 1.5);
  await ana.says("Two.");
  await table.restart();

  const text = await usage(table);
  expect(text).toContain(`In all: ${TWO} · $1.51`);
  expect(text).toContain(
    `- \\*Tower\\* in <#${channel.id}>: ${ONE} · $1.50\n- Ferry: ${ONE} · $0.0123`,
  );

  await ana.presses((await ana.runs("/scene delete scene:Ferry")).message, "Delete for good");
  expect(await usage(table)).toContain(`- Deleted or hidden scenes: ${ONE} · $0.0123`);
  expect(await usage(table)).not.toContain("Ferry");
});

test("the Inspector has the step, the exchange and the scene, and earlier days are a button away", async () => {
  const table = await openTable({ cast: ["Mirel"] });
  const { ana, model } = table;
  writesCosting(model, 0.25);
  await ana.says("One.");
  await table.wait(DAY);
  writesCosting(model, 0.5);
  await ana.says("Two.");

  const main = await ana.runs("/inspect");
  expect(main.text).toContain(`s · ${ONE} · $0.50`);
  const { text } = await ana.picks(main.message, "Look closer", "Tokens and money");
  expect(text).toContain(`This exchange**\n${ONE} · $0.50`);
  expect(text).toContain(`This scene, in the last 7 days**\n${TWO} · $0.75`);

  const today = await ana.runs("/server usage");
  expect(today.text).toContain(`In all: ${ONE} · $0.50`);
  expect(today.text).toContain("2026-01-05: 210 tokens · $0.25");
  expect((await ana.presses(today.message, "Last 7 days")).text).toContain(`In all: ${TWO}`);
});

test("a classifier's cost counts, and /server test is outside any scene", async () => {
  const judge = await startModel();
  onTestFinished(() => judge.close());
  const reported = { input_tokens: 70, output_tokens: 3, cost: 0.002 };
  judge.routes["POST /v1/systemone"] = { answers: {}, usage: reported };
  const table = await openTable({ env: { JUDGE_URL: judge.url, JUDGE_NAME: "arbiter" } });
  await table.ana.runs("/server test");
  expect(await usage(table)).toContain(
    "Outside any scene: 70 read · 0 cached · 3 written · $0.002",
  );
});

test("a server's own models are shown apart, and count toward nothing of the host's", async () => {
  const env = { SECRET_KEY: "k".repeat(32), ALLOW_PRIVATE_ENDPOINTS: "true", HOST_DAILY_COST: "1" };
  const table = await openTable({ cast: ["Mirel"], env });
  const { ana, house, model } = table;
  const own = await startModel({ models: ["quill"] });
  onTestFinished(() => own.close());
  const form = await ana.presses(
    (await ana.runs("/server endpoint role:writer")).message,
    "Set up",
  );
  await form.submit({ URL: own.url, Model: "quill" });
  writesCosting(own, 5);
  await ana.says("One.");

  const text = await usage(table);
  expect(text).toContain(`own models, today**\nIn all: ${ONE} · $5.00`);
  expect(text).toContain("\n0 of 20,000,000");
  const other = addServer(house);
  await house.settled();
  await setScene(other, { cast: ["Tam"] });
  writesCosting(model, 0.1);
  await other.ana.says("Two.");
  expect(other.story().at(-1)).toBe("Tam: That is 0.1.");
});

test("HOST_DAILY_COST holds every server's rounds until midnight, across a restart", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { HOST_DAILY_COST: "$1.50" } });
  const { house, model, clock, logs } = table;
  const other = addServer(house);
  await house.settled();
  await setScene(other, { cast: ["Tam"] });
  for (const { ana } of [table, other]) {
    writesCosting(model, 0.75);
    await ana.says("One.");
  }
  const before = logs.length;
  await table.restart();

  await other.ana.says("Two.");
  expect(notes(other)[0].content).toContain("The host's money for today");
  expect((await table.ana.runs("/reply continue")).text).toContain(`<t:${MIDNIGHT / 1000}:R>`);
  expect(warnings(logs.slice(before))).toEqual([expect.stringContaining("is used up")]);

  model.writes("Good morning.");
  await table.wait((MIDNIGHT - clock.now()) / 1000);
  expect(other.story().at(-1)).toBe("Tam: Good morning.");
});

test("stopping a reply does not dodge HOST_DAILY_COST", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { HOST_DAILY_COST: "1" } });
  const { ana, model } = table;
  writesCosting(model, 0.9);
  await ana.says("One.");
  const reply = model.streams();
  ana.posts("Two.");
  await table.tick(1);
  await reply.started;
  await ana.runs("/reply stop");

  expect(await usage(table)).toContain("1 call estimated");
  expect((await ana.runs("/reply continue")).text).toContain("The host's money for today");
});

test.each([
  ["2", [expect.stringContaining("the provider of scripted-model reports no cost")]],
  ["off", []],
])("with HOST_DAILY_COST=%s and no cost reported, the host is told %j", async (cap, told) => {
  const { ana, model, logs } = await openTable({ cast: ["Mirel"], env: { HOST_DAILY_COST: cap } });
  model.writes("Yes.").writes("No.");
  await ana.says("One.");
  await ana.says("Two.");
  expect(warnings(logs)).toEqual(told);
});

test("a miss at a gateway is not blamed on another scene, nor on a pause within Claude's hour", async () => {
  const name = "claude-sonnet-4-5";
  const gateway = await startModel({ models: [name] });
  onTestFinished(() => gateway.close());
  const env = { MODEL_URL: gateway.url, MODEL_NAME: name };
  const { ana, wait } = await openTable({ cast: ["Mirel"], env, server: "agent:false" });
  const causeAfter = async (minutes) => {
    await wait(minutes * 60);
    writesCosting(gateway, minutes, {
      prompt_tokens: 4000,
      prompt_tokens_details: { cached_tokens: 0 },
    });
    await ana.says("Go on.");
    return /missed it.*`(\w+)`/.exec((await ana.runs("/inspect")).text)[1];
  };
  await causeAfter(0);
  expect(await causeAfter(20)).toBe("not_kept");
  expect(await causeAfter(61)).toBe("idle");
});

const capFrom = (HOST_DAILY_COST) =>
  readConfig({
    DISCORD_TOKEN: "a.b.c",
    MODEL_URL: "http://127.0.0.1:8080/v1",
    MODEL_NAME: "quill",
    HOST_DAILY_COST,
  }).limits.hostCost;

test.each([
  ["5", 5],
  ["$2.50", 2.5],
  [".5", 0.5],
  ["2,50 $", 2.5],
  ["USD 1,000.50", 1000.5],
  ["3 dollars a day", 3],
  ["$3/day", 3],
  ["Off", Infinity],
])("HOST_DAILY_COST=%s is %d dollars", (text, dollars) => {
  expect(capFrom(text)).toBe(dollars);
});

test.each(["0", "-1", "€5", "5 cents", "$", "1.2.3"])("HOST_DAILY_COST=%s is refused", (text) => {
  expect(() => capFrom(text)).toThrow(/HOST_DAILY_COST.*US dollars above 0/);
});
