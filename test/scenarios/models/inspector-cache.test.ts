import { expect, test } from "vitest";
import { field } from "../../support/directing.ts";
import { startModel } from "../../support/model/index.ts";
import { asLlamaCpp } from "../../support/model/servers.ts";
import { compresses } from "../../support/state.ts";
import { addServer, fragmentFile, openTable, setScene } from "../../support/table.ts";

/** Long enough for any provider to cache. */
const mirel = { name: "Mirel", description: "She keeps the ferry. ".repeat(250) };

async function cacheReport(ana) {
  const [, report = ""] = (await ana.runs("/inspect")).text.split("Prompt cache");
  return { report, causes: [...report.matchAll(/missed it.*`(\w+)`/g)].map(([, code]) => code) };
}

/** A scene in which `lines` have been answered, each in other words. */
async function played(lines, options) {
  const table = await openTable({ cast: [mirel], set: "stream:final", ...options });
  let count = 0;
  table.model.otherwise(({ tool }) => (tool ? {} : `Answer ${++count}.`));
  const posts = [];
  for (const line of lines) posts.push(await table.ana.says(line));
  const causesAfter = async (line = "And then?") => {
    await table.ana.says(line);
    return (await cacheReport(table.ana)).causes;
  };
  return { ...table, posts, causesAfter };
}

const answerWith = (usage) => (response) =>
  response.end(
    JSON.stringify({ choices: [{ message: { content: "Hm." }, finish_reason: "stop" }], usage }),
  );
const NOTHING_CACHED = { prompt_tokens: 2000, prompt_tokens_details: { cached_tokens: 0 } };

test("the first exchange misses, and then neither play, a toggle nor a new take does", async () => {
  const { ana, causesAfter } = await played(["One."], { fragments: [field("omen")] });
  expect((await cacheReport(ana)).report).toMatch(/Step 1 missed it: .* first call.*`first_call`/);

  expect(await causesAfter()).toEqual([]);
  await ana.runs("/scene fragments fragment:omen switch:off");
  expect(await causesAfter()).toEqual([]);
  await ana.runs("/reply regenerate");
  const { report, causes } = await cacheReport(ana);
  expect(causes).toEqual([]);
  // The scripted cache rounds down, so an identical prompt is all cached, or all but a token.
  expect(report).toMatch(/\d,\d+ of \d,\d+ prompt tokens came from the cache \((99|100)%\)/);
});

test("each change to the prefix is named, once", async () => {
  const { ana, model, causesAfter } = await played(["One.", "Two."], {
    fragments: [field("tide")],
  });

  await (await ana.runs("/cast sheet character:Mirel")).submit({ Description: "A nun." });
  expect(await causesAfter()).toEqual(["cast_changed"]);
  await ana.runs("/scene set premise:A flood.");
  expect(await causesAfter()).toEqual(["premise_changed"]);
  await ana.runs("/fragment import", { file: fragmentFile([field("omen")]) });
  expect(await causesAfter()).toEqual(["fragments_changed"]);
  await ana.runs("/scene set lines:spiders");
  expect(await causesAfter()).toEqual(["rules_changed"]);
  model.writes("Ana kept asking, and Mirel answered.");
  await compresses(ana);
  expect(await causesAfter()).toEqual(["summary"]);
  await ana.runs("/server set agent:false");
  expect(await causesAfter()).toEqual(["agent_switched"]);
  expect(await causesAfter()).toEqual([]);
});

test("an edit is told from a change of branch, and blamed on the exchange that paid", async () => {
  const { ana, posts, settled, causesAfter } = await played(["One.", "Two."], {
    fragments: [field("trust", { field_type: "state" })],
  });
  await ana.runs("/reply regenerate");
  await ana.runs("/reply take number:1");
  expect(await causesAfter()).toEqual(["branch_switched"]);

  ana.edit(posts[0], "None.");
  await settled();
  expect((await cacheReport(ana)).causes).toEqual(["branch_switched"]);
  await ana.runs("/reply regenerate");
  expect((await cacheReport(ana)).causes).toEqual(["history_edited"]);
});

test("a trim is named, and so is its undoing by a larger context", async () => {
  const { model, restart, lastReply, causesAfter } = await played(["One.", "Two."]);
  const body = { error: { code: "context_length_exceeded", message: "maximum context length" } };
  // No summary takes the place of what was trimmed.
  model.fails({ status: 400, body }).writes("").writes("Three.");
  expect(await causesAfter()).toEqual(["trimmed"]);
  expect(lastReply().content).toBe("Three.");

  await restart({ MODEL_CONTEXT: "65536" });
  expect(await causesAfter()).toEqual(["untrimmed"]);
});

test("each model is compared with its own last call", async () => {
  const { restart, model, causesAfter } = await played(["One."], { fragments: [field("omen")] });
  const agent = (await startModel({ models: ["small"] })).otherwise(() => ({}));
  await restart({ AGENT_URL: agent.url, AGENT_NAME: agent.name });

  expect(await causesAfter()).toEqual(["model_changed"]);
  expect(await causesAfter()).toEqual([]);
  expect([agent.requests.length, model.writerRequests.length]).toEqual([2, 3]);
  await agent.close();
});

test("a miss that only a local server knows of is put down to another scene, or to a pause", async () => {
  const { house, model, wait, restart, causesAfter } = await played([]);
  asLlamaCpp(model, { context: 32_768, keeps: 0 });
  await restart({ MODEL_WARM: "off" });
  await causesAfter("One.");
  const other = addServer(house);
  await setScene(other, { cast: ["Brask"], server: "agent:false" });
  await other.ana.says("Hello?");
  expect(await causesAfter()).toEqual(["displaced"]);

  await wait(600);
  model.raw(answerWith(NOTHING_CACHED));
  expect(await causesAfter()).toEqual(["idle"]);
});

test("a provider that reuses nothing between steps, caches nothing short, or does not say", async () => {
  const { ana, model, causesAfter } = await played(["One."], { fragments: [field("omen")] });
  model.raw(answerWith(NOTHING_CACHED));
  expect(await causesAfter()).toEqual(["not_reused"]);

  await ana.runs("/scene fragments fragment:omen switch:off");
  model.raw(answerWith({ ...NOTHING_CACHED, prompt_tokens: 700 }));
  expect(await causesAfter()).toEqual(["too_short"]);

  model.raw(answerWith({ prompt_tokens: 2000 }));
  expect(await causesAfter()).toEqual([]);
  expect((await cacheReport(ana)).report).toContain("did not say");
});
