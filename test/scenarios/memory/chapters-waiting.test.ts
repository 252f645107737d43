import { describe, expect, test } from "vitest";
import { isArc, marksIn, openCampaign, padded } from "../../support/chapters.ts";
import { asLlamaCpp } from "../../support/model/servers.ts";
import { rowsOf } from "../../support/privacy.ts";
import { addServer } from "../../support/table.ts";

const SIGN = "-# Troupe is first summarising the story so far.";

/** Ana plays until a chapter is begun in the background. No summary is answered until the test says so. */
async function summarising({ become, env } = {}) {
  const table = await openCampaign({ set: "stream:final wait:0" });
  const { ana, channel, summariser, mark, story, until, tick, discord } = table;
  become?.(table.model);
  await table.restart(env);
  summariser.holding = true;
  const { held } = summariser;
  const replies = () => story().filter((line) => line.startsWith("Mirel:")).length;
  const posts = (length = 200) => ana.posts(padded(mark(), length));
  while (held.length === 0) {
    let idle = false;
    posts();
    void table.settled().then(() => (idle = true));
    await until(() => idle || held.length > 0);
  }
  return {
    ...table,
    ...{ held, posts, replies },
    /** Posts a round that the prompt has no room for, and resolves with the sign that the table sees. */
    async crowdsOut() {
      for (let i = 0; i < 3; i++) posts(1500);
      await ana.run(channel, "/go");
      const sign = () => channel.messages.find(({ content }) => content === SIGN);
      await until(async () => sign() || void (await tick(0.1)));
      await discord.delivered();
      return sign();
    },
    async isAnswered(ask = posts) {
      const before = replies();
      await ask();
      await until(() => replies() > before);
    },
  };
}

describe("where the model answers several calls at once", () => {
  test("a round and a command go ahead, and the chapter is still paid for only once", async () => {
    const { ana, channel, held, isAnswered, settled, shownSummary, forgotten } =
      await summarising();
    await isAnswered();
    expect((await ana.run(channel, "/reply undo")).text).toMatch(/undone|took back|Undid/i);
    held[0].answer();
    await settled();
    expect([held.length, forgotten()]).toEqual([1, []]);
    expect(await shownSummary()).toContain("mark0");
  });

  test("a reply that would lack the story waits with a sign, for the call that is underway", async () => {
    const table = await summarising();
    const { ana, channel, held, summariser, crowdsOut, settled, forgotten, chapterCalls } = table;
    await ana.run(channel, "/scene set rounds:go");
    const before = table.replies();
    await crowdsOut();
    expect([held.length, table.replies()]).toEqual([1, before]);
    summariser.holding = false;
    held[0].answer();
    await settled();
    expect([forgotten(), table.replies()]).toEqual([[], before + 1]);
    expect(chapterCalls().filter(({ text }) => /mark0\b/.test(text))).toHaveLength(1);
    expect(channel.messages.filter(({ content }) => content === SIGN)).toEqual([]);
  });

  test("Stop ends that wait, and trims nothing", async () => {
    const table = await summarising();
    const { ana, channel, held, summariser, crowdsOut, settled, forgotten } = table;
    await ana.run(channel, "/scene set rounds:go");
    const before = table.replies();
    await ana.press(await crowdsOut(), "Stop");
    await table.until(() => !channel.messages.some(({ content }) => content === SIGN));
    expect(table.replies()).toBe(before);
    expect((await rowsOf(table)).filter(({ value }) => value.includes('"horizon"'))).toEqual([]);
    summariser.holding = false;
    held[0].answer();
    await settled();
    await ana.runs("/reply continue");
    expect([forgotten(), table.replies()]).toEqual([[], before + 1]);
  });

  test("a chapter that a restart cut short is written after the next exchange", async () => {
    const { summariser, restart, plays, shownSummary } = await summarising();
    summariser.holding = false;
    await restart();
    await plays();
    expect(await shownSummary()).toContain("mark0");
  });

  test("an erasure cancels the call, and nothing of it is kept", async () => {
    const table = await summarising();
    const { ana, channel, held, settled } = table;
    const { message } = await ana.run(channel, "/privacy");
    await ana.press(message, "Erase my data");
    await ana.press(message, "Erase for good");
    await held[0].cancelled;
    await settled();
    expect((await rowsOf(table)).filter(({ value }) => /mark\d/.test(value))).toEqual([]);
  });
});

describe.each([
  ["llama.cpp with one slot", { become: asLlamaCpp }],
  ["CONCURRENT_CALLS=1", { env: { CONCURRENT_CALLS: "1" } }],
])("under %s", (_, options) => {
  test("a chapter gives way to a round that does not need it, and is written after that", async () => {
    const { held, summariser, isAnswered, settled, shownSummary } = await summarising(options);
    summariser.holding = false;
    await isAnswered();
    await held[0].cancelled;
    await settled();
    expect(await shownSummary()).toContain("mark0");
  });

  test("it gives way to another server's round too, and the Inspector says so", async () => {
    const { house, held, summariser, settled, inspected } = await summarising(options);
    summariser.holding = false;
    const other = addServer(house);
    await house.discord.delivered();
    await other.ana.run(other.channel, "/scene start", { premise: "A mill." });
    await held[0].cancelled;
    await settled();
    expect(await inspected()).toContain("It gave way to the table");
  });
});

test("no reply waits for /scene compress", async () => {
  const table = await openCampaign({ set: "stream:final wait:0" });
  const { ana, channel, plays, summariser, story, until, settled } = table;
  for (let i = 0; i < 3; i++) await plays(20);
  summariser.holding = true;
  const compressing = ana.run(channel, "/scene compress");
  await until(() => summariser.held.length > 0);
  ana.posts("And?");
  await until(() => story().length === 8);
  summariser.held[0].answer();
  await compressing;
  await settled();
  expect(await table.shownSummary()).toContain("mark0");
});

test("a long chat is answered at once, and only its latest chapters are written unasked", async () => {
  const table = await openCampaign();
  const { ana, model, summaries, chapterCalls, opens, shownSummary } = table;
  const { message } = await ana.runs("/scene end");
  await ana.presses(message, "End the scene");
  const lines = Array.from({ length: 2000 }, (_, i) => ({
    ...{ name: i % 2 ? "Mirel" : "Ana", is_user: i % 2 === 0 },
    mes: padded(i % 20 ? "On." : `mark${i}`, 300),
  }));
  const data = Buffer.from(lines.map((it) => JSON.stringify(it)).join("\n"));
  await ana.runs("/scene import", { file: { name: "chat.jsonl", data } });
  expect(summaries()).toEqual([]);

  const before = model.requests.length;
  await ana.says("Where were we?");
  expect(model.requests[before].last).toContain("Where were we?");
  expect(summaries()).not.toContain(model.requests[before]);
  for (let i = 0; i < 3; i++) await ana.says("Go on.");
  const firstMarks = chapterCalls().map(({ text }) => Number(marksIn(text)[0].slice(4)));
  expect(firstMarks).toHaveLength(8);
  expect(firstMarks).toEqual(firstMarks.toSorted((a, b) => b - a));
  expect(summaries().filter(isArc).length).toBeLessThanOrEqual(4);
  expect(await shownSummary()).toContain("Redo has it written");

  const rest = await opens("Chapter 1");
  await ana.presses(rest, "Redo");
  await ana.presses(rest, "Write it");
  expect(chapterCalls()).toHaveLength(16);
});
