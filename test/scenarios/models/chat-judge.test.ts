import { expect, onTestFinished, test } from "vitest";
import { startModel } from "../../support/model/index.ts";
import { openTable } from "../../support/table.ts";

const OWN = { SECRET_KEY: "a".repeat(32), ALLOW_PRIVATE_ENDPOINTS: "true" };
const ELSEWHERE = { ALLOWED_SERVERS: "123456789012345678" };
const COSTLY = "-# 🎲 Risk for Ben: at a cost\nA pause.";

/** As a Judge it picks a third option if there is one, and else says no. */
const play = (model) =>
  model.otherwise(({ tool, last }, reply) => {
    if (tool !== "letter") return tool ? {} : "A pause.";
    reply.weigh(/^C\. /m.test(last) ? { C: 0.9999, A: 0.0001 } : { B: 0.9, A: 0.1 });
    return reply;
  });

async function open({ set, ...options } = {}) {
  const table = await openTable(options);
  play(table.model);
  if (set) await table.ana.runs(`/server set ${set}`);
  return {
    ...table,
    asked: () => table.model.requestsFor("letter"),
    read: async (line) => (await table.ana.runs(line)).text,
    briefing: async () => (await table.ana.runs("/scene start setup:adventure")).followUps[0].text,
  };
}

async function ownModel({ ana }, role) {
  const own = play(await startModel({ models: ["quill"], apiKey: "sk-own" }));
  onTestFinished(() => own.close());
  const form = await ana.presses(
    (await ana.runs(`/server endpoint role:${role}`)).message,
    "Set up",
  );
  await form.submit({ URL: own.url, Model: "quill", Key: "sk-own", Samplers: "top_k=7" });
  return own;
}

test("a set-up's decision and gate are answered by the chat model, and everything says so", async () => {
  const { ben, lastReply, asked, read, briefing } = await open();
  expect(await briefing()).toMatch(/chat model stands in as the Judge.*judge:off/);
  await ben.says("I climb the cliff.");
  expect(lastReply().content).toBe(COSTLY);
  expect(asked().map(({ last }) => /Question: (\w+ \w+)/.exec(last)[1])).toEqual([
    "Does Ben",
    "Does the",
  ]);

  const where = "stands in as the Judge in scenes from a ready-made set-up";
  for (const line of ["/server show", "/server test", "/server endpoint role:judge"])
    expect(await read(line), line).toContain(where);
  expect(await read("/privacy")).toContain("Judge: 127.0.0.1, chosen by the host");
  expect(await read("/fragment test fragment:Risk text:I leap")).toContain("at a cost");
  expect(await read("/fragment enable fragment:outcome")).not.toContain("no Judge");
});

test("any other scene has no Judge until a manager chooses chat", async () => {
  const { ana, ben, asked, read } = await open({ cast: ["Mirel"] });
  expect(await read("/fragment enable fragment:outcome")).toMatch(
    /no Judge outside ready-made set-ups.*`\/server set judge:chat`/,
  );
  await ben.says("I leap.");
  expect(await read("/inspect")).toMatch(/no Judge here.*judge:chat/);
  expect(await read("/fragment test fragment:outcome")).toContain("no Judge here");
  expect(asked()).toEqual([]);

  const saved = await read("/server set judge:chat");
  expect(saved).toContain("stands in as the Judge in every scene");
  expect(saved).not.toContain("no Judge");
  await ben.says("I leap again.");
  expect(asked()).toHaveLength(1);
  expect((await ana.runs("/inspect")).text).toContain("Outcome for Ben");
});

test.each(["judge:off", "agent:false"])("with %s, a set-up's skips stand", async (set) => {
  const { ben, lastReply, asked, read, briefing } = await open({ set });
  expect(await briefing()).toMatch(/There is no Judge, so.*`\/server set judge:chat`/);
  await ben.says("I climb the cliff.");
  expect(lastReply().content).toBe("A pause.");
  expect(await read("/server show")).toContain("Judge: none");
  expect(await read("/server test")).toContain("no Judge to test");
  expect(await read("/privacy")).not.toContain("Judge:");
  expect(asked()).toEqual([]);
});

test("a manager's choice of chat holds with the Agent off", async () => {
  const { ben, lastReply, briefing } = await open({ set: "agent:false judge:chat" });
  await briefing();
  await ben.says("I climb the cliff.");
  expect(lastReply().content).toBe(COSTLY);
});

test.each(["set-ups", "chat", "off"])("with judge:%s, the host's Judge is used", async (choice) => {
  const { ben, judge, asked, briefing } = await open({ judge: true, set: `judge:${choice}` });
  expect(await briefing()).not.toContain("Judge");
  judge.answers(({ type }) => (type === "noul" ? 0 : [0, 0, 1, 0]));
  await ben.says("I climb the cliff.");
  expect(judge.requests).toHaveLength(2);
  expect(asked()).toEqual([]);
});

test("the host's chat model is charged for as a Judge", async () => {
  const { read } = await open();
  expect(await read("/server usage")).toContain("\n0 of 20,000,000");
  expect(await read("/server test")).toContain("The Judge answered");
  expect(await read("/server usage")).not.toContain("\n0 of 20,000,000");
});

test("a failed test of the chat model names no setting of a Judge's", async () => {
  const { model, read } = await open();
  model.fails({ status: 401, tool: "letter", times: Infinity });
  const text = await read("/server test");
  expect(text).toMatch(/cannot be used, because .*\. Have the chat model's settings checked/);
  expect(text).not.toContain("JUDGE");
});

test("a server that may not use the host's models has its own stand in, or none", async () => {
  const table = await open({ env: { ...OWN, ...ELSEWHERE }, set: "judge:chat" });
  const { ben, model, lastReply, read, briefing } = table;
  expect(await read("/server test")).toBe(
    "There is no Judge to test. A manager can add one with `/server endpoint`.",
  );

  const own = await ownModel(table, "writer");
  await briefing();
  await ben.says("I climb the cliff.");
  expect(lastReply().content).toBe(COSTLY);
  expect(await read("/server test")).toContain("The Judge answered");
  expect(await read("/privacy")).toContain("Judge: 127.0.0.1, chosen by this server");
  expect(own.requestsFor("letter").filter(({ body }) => "top_k" in body)).toEqual([]);
  expect(model.requests).toEqual([]);
});

test("a server's own Agent stands in before the host's model", async () => {
  const table = await open({ env: OWN });
  const own = await ownModel(table, "agent");
  await table.briefing();
  await table.ben.says("I climb the cliff.");
  expect(own.requestsFor("letter")).toHaveLength(2);
  expect(table.asked()).toEqual([]);
});
