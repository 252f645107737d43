import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { startEmbedder } from "../../support/embedder.ts";
import {
  chatWithPromise,
  isBatch,
  openEmbedded,
  openMeaningTable,
  PROMISE,
  QUESTION,
} from "../../support/meaning.ts";
import { erases, erasesServer, onDisk, rowsOf } from "../../support/privacy.ts";
import { addServer } from "../../support/table.ts";

const textOf = ({ name, data }) => String(name.endsWith(".gz") ? gunzipSync(data) : data);
const bytesIn = (row) => /"bytes":"([^"]{40})/.exec(row)[1];

/** Each takes the words out of one message, and says which, what they were and what asks for them. */
const REMOVALS = [
  ["deleting a line", 1, /zircon/, QUESTION, ({ ben, promise }) => ben.delete(promise)],
  ["editing a line", 1, /zircon/, QUESTION, ({ ben, promise }) => ben.edit(promise, "I hum.")],
  ["erasing its author", 1, /zircon/, QUESTION, ({ ben }) => erases(ben)],
  [
    "fixing a reply",
    2,
    /quince/,
    "Which fruit?",
    ({ ana, retort }) => ana.runs("/reply fix text:Indeed.", { message: retort.id }),
  ],
  ["the X-card", 2, /quince/, "Which fruit?", ({ ana, retort }) => ana.runsOn(retort, "X-card")],
];

test.each(REMOVALS)(
  "%s removes that message's vectors alone",
  async (_, id, words, ask, remove) => {
    const table = await openEmbedded();
    const { vectors, settled, listen, recalls, told } = table;
    expect(await recalls(ask)).toMatch(words);
    const before = await vectors();
    const heard = listen();
    await remove(table);
    await settled();

    expect(before.delete(id)).toBe(true);
    expect(await vectors()).toEqual(before);
    await told("Hello.");
    expect(await recalls(ask)).toBe("");
    expect(heard().join()).not.toMatch(words);
  },
);

test("an edit that adds words has its message embedded anew", async () => {
  const { ben, promise, settled, told, listen } = await openEmbedded();
  const heard = listen();
  ben.edit(promise, `${PROMISE} Truly.`);
  await settled();
  await told("Hello.");
  expect(heard().filter((it) => it.includes("zircon"))).toEqual([`Ben: ${PROMISE} Truly.`]);
});

test("a batch whose only message is edited meanwhile saves nothing", async () => {
  const { ana, ben, promise, embedder, settled, tick, rowsWith, vectors } = await openEmbedded();
  await ana.runs("/reply undo");
  ben.edit(promise, "I hum.");
  const held = embedder.holds({ when: isBatch });
  ana.posts("Hello.");
  await settled();
  await tick(5);
  expect((await held.started).input).toEqual(["Ben: I hum."]);
  ben.edit(promise, "I yodel.");
  await expect.poll(() => rowsWith(/yodel/), { timeout: 20_000 }).not.toEqual([]);
  held.release();
  await settled();
  expect((await vectors()).has(1)).toBe(false);
});

describe.each([
  ["deleted", ({ ben }, post) => ben.delete(post)],
  ["edited", ({ ben }, post) => ben.edit(post, "I hum.")],
])("a line that is %s while a request is out", (_, remove) => {
  async function removeMidRequest(options) {
    const table = await openMeaningTable(options);
    const { ana, embedder, settled, tick, rowsWith, listen } = table;
    const { promise } = await table.promiseLongAgo();
    const held = embedder.holds({ when: isBatch });
    ana.posts("Hello.");
    await settled();
    await tick(5);
    const { input } = await held.started;
    remove(table, promise);
    const messagesWithIt = async () =>
      (await rowsWith(/zircon/)).filter((it) => /:message/.test(it));
    await expect.poll(messagesWithIt, { timeout: 20_000 }).toEqual([]);
    const heard = listen();
    held.release();
    await settled();
    return { ...table, input, heard };
  }

  test("gets no vector from that request", async () => {
    const { input, vectors } = await removeMidRequest();
    expect(input).toContain(`Ben: ${PROMISE}`);
    expect((await vectors()).has(1)).toBe(false);
  });

  test("is not in the next request of its batch", async () => {
    const { input, heard } = await removeMidRequest({ embedder: { mostTexts: 5 } });
    expect([...input, ...heard()].join()).not.toContain("zircon");
  });
});

test.each([
  [
    "deleting the scene",
    async (ana) => ana.presses((await ana.runs("/scene delete")).message, "Delete for good"),
  ],
  ["erasing the server", erasesServer],
])("%s leaves no vector, even on disk", async (_, erase) => {
  const table = await openEmbedded();
  const bytes = [...(await table.vectors()).values()].map(bytesIn);
  expect(await onDisk(table, bytes)).not.toEqual([]);
  await erase(table.ana);
  expect((await table.vectors()).size).toBe(0);
  expect(await onDisk(table, bytes)).toEqual([]);
});

test("vectors are in no export, and a checkpoint has none", async () => {
  const table = await openEmbedded();
  const { ana, ben, vectors } = table;
  const rows = await vectors();
  const mine = await ben.presses((await ben.runs("/privacy")).message, "Export my data");
  const files = [
    mine,
    await ana.runs("/server export"),
    await ana.runs("/scene export format:troupe"),
  ];
  for (const file of files.map(({ message }) => textOf(message.files[0]))) {
    expect(file).toContain("zircon");
    expect(file).not.toContain(bytesIn(rows.get(1)));
  }
  await ana.runs("/scene checkpoint title:Spare");
  expect((await rowsOf(table)).filter(({ key }) => /:vectors/.test(key))).toHaveLength(rows.size);
});

test("whispers and their answers are never sent, and an aside recalls by words", async () => {
  const { ben, model, told, listen, timePasses } = await openEmbedded();
  const heard = listen();
  model.writes("Mind the usurper.");
  await ben.runs("/whisper character:Mirel answer:true text:Did the usurper take the zircon?");
  expect(model.writerRequests.at(-1).last).toContain(PROMISE);
  expect(heard()).toEqual([]);
  await timePasses();
  await told("Onions.");
  expect(heard().join()).toContain("Onions");
  expect(heard().join()).not.toContain("usurper");
});

describe("whose Embedder a server has", () => {
  const env = { SECRET_KEY: "a".repeat(32), ALLOW_PRIVATE_ENDPOINTS: "true" };
  const panel = (ana, role) => ana.runs(`/server endpoint role:${role}`);
  async function setUp(ana, role, { url, name, apiKey = "" }) {
    const form = await ana.presses((await panel(ana, role)).message, "Set up");
    await form.submit({ URL: url, Model: name, Key: apiKey });
  }

  test("the host's, which /privacy names, and which counts toward the budget", async () => {
    const { ana, embedder, recalls } = await openEmbedded();
    expect((await ana.runs("/privacy")).text).toMatch(
      /Embedder: .*chosen by the host.*no whispers/,
    );
    expect((await panel(ana, "embedding")).text).toContain("It uses the host's.");
    embedder.garbles((answer) => ({ ...answer, usage: { prompt_tokens: 7_000_000 } }));
    await recalls(QUESTION);
    expect((await ana.runs("/server usage")).text).toMatch(/\n7,0\d\d,\d{3} of 20,000,000/);
  });

  test("a server's own, which does not answer, holds up no other server's vectors", async () => {
    const table = await openMeaningTable({ env, cast: undefined });
    const { ana, embedder, house, settled, tick } = table;
    const [own, away] = [await startEmbedder(), addServer(house)];
    await settled();
    await setUp(ana, "embedding", own);
    for (const it of [ana, away.ana]) await it.runs("/scene import", chatWithPromise(900));
    const held = own.holds({ when: isBatch });
    ana.posts("Hello.");
    await settled();
    await tick(5);
    await held.started;

    away.ana.posts("Hello.");
    await expect
      .poll(() => tick(0.1).then(() => embedder.texts.length), { timeout: 20_000 })
      .toBeGreaterThan(0);
    held.release();
    await settled();
  });

  test("no more is embedded once the budget is spent", async () => {
    const { ana, embedder, told } = await openMeaningTable({ cast: undefined });
    await ana.runs("/scene import", chatWithPromise(900));
    embedder.garbles((answer) => ({ ...answer, usage: { prompt_tokens: 30_000_000 } }));
    await told("Hello.");
    expect(embedder.requests).toHaveLength(1);
  });

  test.each([
    ["that has its own Writer", {}, "nothing is sent to the host's"],
    ["that may not use the host's models", { ALLOWED_SERVERS: "1".repeat(18) }, "may not use"],
  ])("none for a server %s, until it sets up its own", async (_, rule, sentence) => {
    const table = await openMeaningTable({ env });
    const { ana, model, embedder, told, recalls, restart } = table;
    await setUp(ana, "writer", model);
    await restart(rule);
    await table.promiseLongAgo();
    await told("Onions.");
    expect((await ana.runs("/privacy")).text).not.toContain("Embedder");
    expect((await panel(ana, "embedding")).text).toContain(sentence);

    const own = await startEmbedder({ meanings: embedder.meanings, apiKey: "sk-our-own" });
    await setUp(ana, "embedding", own);
    await told("Turnips.");
    expect(await recalls(QUESTION)).toContain(PROMISE);
    expect((await ana.runs("/privacy")).text).toMatch(/Embedder: .*chosen by this server/);
    expect(embedder.requests).toEqual([]);
  });
});
