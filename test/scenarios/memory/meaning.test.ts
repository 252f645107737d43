import { describe, expect, test } from "vitest";
import { QUERY_MS } from "../../../src/models/embedding/client.ts";
import { FAILED_BATCH_MS } from "../../../src/scenes/memory/vector-writer.ts";
import {
  chatWithPromise,
  isBatch,
  isQuery,
  openEmbedded,
  openMeaningTable,
  PROMISE,
  QUESTION,
  recalledIn,
} from "../../support/meaning.ts";
import { asLlamaCpp } from "../../support/model/servers.ts";

const batchSizes = ({ requests }) =>
  requests.filter(({ input }) => isBatch(input)).map(({ input }) => input.length);

describe.each([
  ["low", 0],
  ["all high", 2],
])("with a model whose cosines are %s", (_, shared) => {
  test("a question finds a passage that has none of its words, and others find nothing", async () => {
    const { recalls, inspected, search, ben } = await openEmbedded({ embedder: { shared } });
    expect(await recalls(QUESTION)).toContain(PROMISE);
    expect(await inspected()).toMatch(/zircon.*\n.*is close in meaning/);
    expect(await recalls("Is the drawbridge mended?")).toBe("");
    expect(await search(ben, "gem")).toContain("zircon");
    expect(await search(ben, "portcullis")).not.toMatch(/Ben|Mirel/);
  });
});

test("without an Embedder, that question finds nothing", async () => {
  const env = { EMBEDDING_URL: "", EMBEDDING_NAME: "" };
  const { recalls, inspected } = await openEmbedded({ env });
  expect(await recalls(QUESTION)).toBe("");
  expect(await inspected()).not.toContain("meaning");
});

test("any line of a round of many finds its passage", async () => {
  const { ben, recalls } = await openEmbedded();
  for (const line of [QUESTION, "Onions.", "Turnips.", "Radishes."]) ben.posts(line);
  expect(await recalls("Parsnips.")).toContain(PROMISE);
});

test("nothing is sent while the whole story is in the prompt, nor a greeting as a query", async () => {
  const { embedder, told, search, ben, promiseLongAgo } = await openMeaningTable();
  await told("Is the drawbridge mended?");
  await search(ben, "gem");
  await promiseLongAgo();
  expect(embedder.requests).toEqual([]);
  await told("Hello, Mirel!");
  expect(embedder.requests.map(({ input }) => isBatch(input))).toEqual([true]);
});

test("a passage on another branch is not found", async () => {
  const { ana, told, recalls, timePasses, embedder } = await openMeaningTable();
  await timePasses();
  await told(PROMISE);
  for (let round = 0; round < 3; round++) await told("Onions.");
  await ana.runs("/scene compress");
  await told("Turnips.");
  expect(embedder.texts).toContain(`Ana: ${PROMISE}`);
  for (let round = 0; round < 5; round++) await ana.runs("/reply undo");
  await timePasses();
  await told("Hello.");
  expect(await recalls(QUESTION)).toBe("");
});

test("a restart embeds nothing again, and another model everything", async () => {
  const { embedder, restart, recalls, listen } = await openEmbedded();
  await restart();
  const heard = listen();
  expect(await recalls(QUESTION)).toContain(PROMISE);
  expect(heard()).toEqual([QUESTION]);

  for (const change of [{ name: "another" }, { dimensions: 200 }]) {
    await restart(Object.assign(embedder, change).env);
    const again = listen();
    await recalls("Is the drawbridge mended?");
    expect(again()).toContain(`Ben: ${PROMISE}`);
    expect(await recalls("And that gem?")).toContain(PROMISE);
  }
});

test("an import is embedded once it is played, newest first, and ten requests at a time", async () => {
  const { ana, embedder, told, recalls, inspected } = await openMeaningTable({ cast: undefined });
  await ana.runs("/scene import", chatWithPromise(1400));
  expect(embedder.requests).toEqual([]);

  await told("Hello.");
  expect(batchSizes(embedder)).toEqual(Array(10).fill(96));
  expect(embedder.texts[0]).toContain("milestone 1399 ");
  await told("Hello again.");
  expect(await inspected()).toContain("440 old messages had yet to be embedded");
  expect(await recalls(QUESTION)).toContain(PROMISE);
  expect(batchSizes(embedder)).toHaveLength(15);
  expect(new Set(embedder.texts).size).toBe(embedder.texts.length);
});

test("replies do not wait for vectors, though the host allows one call at a time", async () => {
  const table = await openMeaningTable({ env: { CONCURRENT_CALLS: "1" } });
  const { ana, embedder, tick, story, settled, recalls } = table;
  await table.promiseLongAgo();
  const held = embedder.holds({ when: isBatch });
  for (const line of ["Onions.", "Turnips."]) {
    ana.posts(line);
    await expect
      .poll(() => tick(1).then(() => story().at(-2)), { timeout: 20_000 })
      .toBe(`Ana: ${line}`);
    await held.started;
  }
  expect(batchSizes(embedder)).toHaveLength(1);
  held.release();
  await settled();
  expect(await recalls(QUESTION)).toContain(PROMISE);
});

test("on the Writer's own server with one slot, vectors are made between replies", async () => {
  const table = await openMeaningTable();
  const { ana, model, embedder, restart, tick, settled, recalls } = table;
  asLlamaCpp(model);
  model.routes["POST /v1/embeddings"] = embedder.route;
  await restart({ EMBEDDING_URL: model.url, MODEL_WARM: "off" });
  await table.promiseLongAgo();

  const [reply, batch] = [model.streams(), embedder.holds({ when: isBatch })];
  ana.posts("Hello.");
  await settled();
  await tick(5);
  await reply.started;
  expect(embedder.requests).toEqual([]);
  reply.send("Well met.");
  reply.end();
  await batch.started;

  ana.posts("Hello again.");
  await expect
    .poll(() => tick(1).then(() => batchSizes(embedder).length), { timeout: 20_000 })
    .toBe(2);
  await batch.cancelled;
  await settled();
  expect(await recalls(QUESTION)).toContain(PROMISE);
});

describe("when the Embedder fails", () => {
  const BY_WORDS = "Where is that zircon?";
  const resized = (answer) => ({
    data: answer.data.map((it) => ({ ...it, embedding: it.embedding.slice(1) })),
  });

  async function recalledWithoutEmbedder() {
    const { recalls } = await openEmbedded({ env: { EMBEDDING_URL: "", EMBEDDING_NAME: "" } });
    return recalls(BY_WORDS);
  }

  test.each([
    ["an error", (it) => it.fails({ status: 500 }), "server failed"],
    ["a rate limit", (it) => it.fails({ status: 429 }), "too many requests"],
    ["a dropped connection", (it) => it.hangsUp(), "hung up"],
    ["nonsense", (it) => it.garbles(() => "<html>"), "other than vectors"],
    ["a wrong size", (it) => it.garbles(resized), "383 numbers"],
  ])("with %s, recall goes by words, and tries again after a rest", async (_, fail, why) => {
    const { embedder, recalls, inspected, warnings, wait, listen } = await openEmbedded();
    fail(embedder);
    const heard = listen();
    const recalled = await recalls(BY_WORDS);
    expect(recalled).toContain(PROMISE);
    expect(recalled).toBe(await recalledWithoutEmbedder());
    expect((await inspected()).split(why)).toHaveLength(2);
    expect(await recalls("Which fruit was mentioned?")).toBe("");
    expect(heard()).toEqual([BY_WORDS]);
    expect(warnings()).toEqual([expect.stringContaining(why)]);

    await wait(60);
    expect(await recalls("And what was to be pledged?  A gem?")).toContain(PROMISE);
  });

  test("by filtering one round, the next is searched by meaning all the same", async () => {
    const { embedder, recalls, inspected } = await openEmbedded();
    embedder.fails({ status: 400, body: { error: { code: "content_filter" } } });
    expect(await recalls(BY_WORDS)).toContain(PROMISE);
    expect(await inspected()).toContain("content filter");
    expect(await recalls(QUESTION)).toContain(PROMISE);
    expect(await inspected()).not.toContain("content filter");
  });

  test("by not answering, a reply waits only briefly, and the next not at all", async () => {
    const { ana, embedder, model, settled, tick, recalls, inspected } = await openEmbedded();
    const held = embedder.holds({ when: isQuery });
    ana.posts(BY_WORDS);
    await settled();
    await tick(5);
    await held.started;
    await tick(QUERY_MS / 1000);
    await settled();
    expect(recalledIn(model.writerRequests.at(-1).last)).toContain(PROMISE);
    expect(await inspected()).toContain("did not answer within 1.5 seconds");
    expect(await recalls(QUESTION)).toBe("");
  });

  test("by giving every text one vector, nothing is found by it", async () => {
    const { recalls } = await openEmbedded({ embedder: { shared: 300 } });
    expect(await recalls("Is the drawbridge mended?")).toBe("");
  });

  test("on one batch, the others are embedded, and that one later", async () => {
    const table = await openMeaningTable({ cast: undefined });
    const { ana, embedder, told, recalls, warnings, wait, vectors } = table;
    await ana.runs("/scene import", chatWithPromise(900));
    embedder.fails({ status: 500, when: (texts) => /milestone 800 /.test(texts.join()) });
    await told("Hello.");
    await told("Hello again.");
    expect(await recalls(QUESTION)).toContain(PROMISE);
    expect(warnings()).toEqual([expect.stringContaining("could not be embedded")]);
    expect((await vectors()).has(801)).toBe(false);
    await wait(FAILED_BATCH_MS / 1000);
    await told("Hello once more.");
    expect((await vectors()).has(801)).toBe(true);
  });

  test("and quotes the key, that is in no log and no post", async () => {
    const table = await openEmbedded({ embedder: { apiKey: "sk-embedders-key" } });
    const { embedder, recalls, inspected, logs, channel } = table;
    embedder.apiKey = "sk-since-changed";
    await recalls(QUESTION);
    const shown = await inspected();
    expect(shown).toContain("valid API key");
    const posts = channel.messages.map(({ text }) => text);
    expect(JSON.stringify([logs, shown, posts])).not.toContain("sk-embedders-key");
  });
});
