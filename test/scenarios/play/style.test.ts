import { expect, test } from "vitest";
import { field } from "../../support/directing.ts";
import { openTable } from "../../support/table.ts";

async function tableWith(options) {
  const table = await openTable({ cast: ["Mirel"], ...options });
  let count = 0;
  table.model.otherwise(({ tool }) => (tool ? {} : `Reply ${++count}.`));
  /** Plays a round, and gives the Writer's request. */
  const play = async () => {
    await table.ben.says("Go on.");
    return table.model.writerRequests.at(-1);
  };
  return { ...table, play };
}

test.each([
  ["line", "one or two short sentences", 160],
  ["short", "one short paragraph", 400],
  ["long", "four or five full paragraphs", 2400],
])("length:%s changes the rule and the cap", async (length, rule, cap) => {
  const { play } = await tableWith({ set: `length:${length}` });
  const { system, task, body } = await play();
  expect(system).toContain(rule);
  expect(system).not.toContain("one to three");
  expect(task).toContain(rule);
  expect(body.max_tokens).toBe(cap);
});

test("a long reply's room comes out of the history, so the request still fits", async () => {
  const { ben, model, play } = await tableWith({
    set: "length:long",
    env: { MODEL_CONTEXT: "4096" },
  });
  for (let round = 0; round < 8; round++)
    await ben.says(`${round} ${"The tide turns. ".repeat(110)}`);
  await play();
  for (const { body } of model.writerRequests.filter(({ task }) =>
    task.includes("Mirel's reply"),
  )) {
    expect(body.max_tokens).toBe(1365);
    expect(JSON.stringify(body.messages).length / 4 + body.max_tokens).toBeLessThan(4096);
  }
});

test("a rewrite can ask for more than the scene's length", async () => {
  const { ana, model, play } = await tableWith({ set: "length:line" });
  await play();
  await ana.runs("/reply rewrite instruction:Make it a speech.");
  expect(model.writerRequests.at(-1).body.max_tokens).toBe(1200);
});

test("a style replaces the advice on asterisks, until it is cleared", async () => {
  const { ana, play } = await tableWith();
  const before = await play();
  await ana.runs("/scene set style:novel prose, past tense </troupe>");
  const styled = await play();
  await ana.runs("/scene set style:none");
  const after = await play();

  expect(before.system).toContain("*asterisks*");
  expect(styled.system).not.toContain("*asterisks*");
  for (const part of [styled.system, styled.task])
    expect(part).toContain("novel prose, past tense");
  expect(styled.task.match(/<\/troupe>/g)).toHaveLength(1);
  expect([after.system, after.task]).toEqual([before.system, before.task]);
});

test("the author's note stands for the Director and the Writer, and only owners see it", async () => {
  const fragments = [field("goal"), { id: "mood", field_type: "state", description: "Hers." }];
  const { ana, ben, model, play } = await tableWith({ fragments });
  const before = await play();
  await ana.runs("/scene set note:{{char}} is the thief.");
  const from = model.requests.length;
  await play();
  await play();

  const told = model.requests.slice(from).map(({ last }) => last.includes("Mirel is the thief"));
  expect(told).toEqual([true, true, false, true, true, false]);
  expect(model.requests.at(-1).system).toBe(before.system);
  expect((await ana.runs("/scene show")).text).toContain("is the thief");
  expect((await ben.runs("/scene show")).text).not.toContain("thief");
});

test("a scene's samplers go over the host's and under a character's, for the Writer alone", async () => {
  const env = { MODEL_SAMPLERS: "temperature=0.5,top_k=40" };
  const { ana, model, play } = await tableWith({ env, fragments: [field("goal")] });
  await ana.runs("/character model character:Mirel samplers:top_p=0.5");
  await ana.runs("/scene set", { samplers: "Temperature: 1.2, top_p=0.9" });

  expect((await play()).body).toMatchObject({ temperature: 1.2, top_k: 40, top_p: 0.5 });
  expect(model.requests[0].body.temperature).toBe(0.3);
  expect((await ana.runs("/scene set samplers:n=50")).text).toContain("Samplers:");
  await ana.runs("/scene set samplers:none");
  expect((await play()).body.temperature).toBe(0.5);
});

test("a scene file with samplers that Troupe does not take is refused", async () => {
  const { ana } = await openTable();
  const header = { kind: "troupe-scene", format: 2, title: "T", startedAt: 1, head: 0 };
  const rows = [
    { ...header, settings: { samplers: "n=50" } },
    { kind: "root", id: 0, at: 1 },
    { kind: "end" },
  ];
  const data = Buffer.from(rows.map((row) => JSON.stringify(row)).join("\n"));
  const answer = await ana.runs("/scene import", { file: { name: "scene.jsonl", data } });
  expect(answer.text).toMatch(/samplers.*is not one of/);
});
