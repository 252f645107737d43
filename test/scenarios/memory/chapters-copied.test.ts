import { expect, test } from "vitest";
import {
  chaptersShown,
  compresses,
  isSummary,
  openStateTable,
  summaryFor,
} from "../../support/state.ts";

const OWN_ARC = "The owner tells how the company came to the river.";
const OWN_CHAPTER = "The owner tells of the last day.";

async function opened(owner, title) {
  const { message } = await owner.runs("/scene summary");
  await owner.presses(message, "All chapters");
  await owner.picks(message, "Read, edit or redo one", title);
  return message;
}

/** A scene with an edited arc, written chapters, one that is pending, and an edited one. */
async function chronicle() {
  const table = await openStateTable({ env: { MODEL_CONTEXT: "4096" } });
  const { ana, model, settled } = table;
  model.otherwise((request) => {
    if (isSummary(request)) return summaryFor(request);
    return request.tool ? {} : `Reply ${model.requests.length}.`;
  });
  // A take that is left behind, so that a checkpoint's messages are renumbered in its file.
  const posts = [await ana.says("Day 1.")];
  await ana.runs("/reply regenerate");
  posts.push(await ana.says("Day 2."));
  let titles = [];
  while (!titles[0]?.startsWith("Chapters") || titles.length < 4) {
    expect(posts.length).toBeLessThan(20);
    posts.push(await ana.says(`Day ${posts.length + 1}.`));
    await compresses(ana);
    titles = Object.keys(await chaptersShown(ana));
  }

  const edited = [titles[0], titles.at(-1)];
  for (const [index, text] of [OWN_ARC, OWN_CHAPTER].entries()) {
    const form = await ana.presses(await opened(ana, edited[index]), "Edit");
    await form.submit({ Summary: text });
  }
  const post = posts.at(-4);
  model.writes("");
  ana.edit(post, "A day of fog.");
  await settled();
  const shown = await chaptersShown(ana);
  expect(Object.values(shown)).toEqual([
    OWN_ARC,
    expect.stringMatching(/^(Ana|Mirel) /),
    expect.stringContaining("Pending"),
    OWN_CHAPTER,
  ]);
  return { ...table, shown, edited, pending: titles.at(-2) };
}

/** Ana, in another channel. */
const elsewhere = ({ house, guild, ana }) => {
  const channel = guild.addChannel(`annex-${guild.channels.length}`);
  const settling = async (acting) => {
    const answer = await acting;
    await house.wait(5);
    return answer;
  };
  return {
    runs: (line, options) => settling(ana.run(channel, line, options)),
    says: (text) => settling(ana.say(channel, text)),
    presses: ana.presses,
    picks: ana.picks,
  };
};

async function throughFile(table, owner = table.ana) {
  const [file] = (await owner.runs("/scene export")).message.files;
  const there = elsewhere(table);
  await there.runs("/scene import", { file: { name: file.name, data: file.data } });
  return there;
}

async function throughCheckpoint(table) {
  await table.ana.runs("/scene checkpoint title:Copy");
  const there = elsewhere(table);
  await there.runs("/scene open scene:Copy");
  return there;
}

test.each([
  ["a scene file", throughFile],
  ["a checkpoint", throughCheckpoint],
  ["a checkpoint's file", async (table) => throughFile(table, await throughCheckpoint(table))],
])("%s keeps chapters and arcs, be they written, edited or pending", async (_, copy) => {
  const table = await chronicle();
  const { ana, model, shown, edited, pending, restart } = table;
  const called = model.requests.length;
  const there = await copy(table);
  await restart();

  const stillPending = expect.stringContaining("Pending");
  expect(await chaptersShown(there)).toEqual({ ...shown, [pending]: stillPending });
  const lossAtRedo = async (title) =>
    (await there.presses(await opened(there, title), "Redo")).text.includes("edits to it are lost");
  for (const title of edited) expect(await lossAtRedo(title)).toBe(true);
  expect(await lossAtRedo("Chapter 1")).toBe(false);
  expect((await opened(there, "Chapter 1")).text).toContain(
    summaryFor(model.requests.find(isSummary)),
  );
  expect(model.requests).toHaveLength(called);

  // The copy writes its pending chapter, and only that, once it is played.
  await there.says("On.");
  const [written, ...others] = model.requests.slice(called).filter(isSummary);
  expect([written.text.match(/Ana: .*/g), others]).toEqual([["Ana: A day of fog."], []]);
  await there.says("And on.");
  const texts = Object.values({ ...shown, [pending]: summaryFor(written) });
  const { system } = model.writerRequests.findLast((it) => !isSummary(it));
  expect(system).toContain(texts.join("\n\n"));
  expect(await chaptersShown(ana)).toEqual(shown);
});
