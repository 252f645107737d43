import { describe, expect, test } from "vitest";
import { toldTo } from "../../support/branching.ts";
import { isArc, marksIn, openCampaign, padded, summaryOf } from "../../support/chapters.ts";
import { rowsOf } from "../../support/privacy.ts";
import { list, MANUAL, openStateTable, value } from "../../support/state.ts";

test("compress replaces old messages with a chapter, and keeps their state as Carried", async () => {
  const { ana, model, records, entries, story } = await openStateTable({
    fragments: [value("trust"), list("threads")],
  });
  expect((await ana.runs("/scene summary")).text).toContain("no summary yet");
  expect((await ana.runs("/scene compress")).text).toContain("nothing to compress");
  records({ trust: "wary", threads: ["the key"] });
  await ana.says("First.");
  await ana.runs("/state add fragment:notes text:winter");
  await ana.says("Second.");
  records({ threads: ["the toll"] });
  await ana.says("Third.");
  const before = story();

  model.writes("Ana lied about a key.");
  expect((await ana.runs("/scene compress")).text).toMatch(/2 messages.*Ana lied about a key\./s);
  expect(model.requests.at(-1).text).toContain("Ana: First.");
  expect(story()).toEqual(before);
  expect(await entries("Trust")).toEqual(["wary (Carried, exchange 1)"]);
  expect(await entries("Notes")).toEqual(["winter (Carried, exchange 1)"]);
  expect(await entries("Threads")).toEqual([
    "the key (Carried, exchange 1)",
    "the toll (Agent, exchange 3)",
  ]);

  records({ retire: ["e1"] });
  await ana.says("Fourth.");
  const { text } = model.writerRequests.at(-1);
  expect(text).toMatch(/Ana lied about a key\..*Second\..*Third\..*Trust: wary/s);
  expect(text).not.toContain("First.");
  expect(await entries("Threads")).toEqual(["the toll (Agent, exchange 3)"]);
});

test("the owner edits the summary, and a branch from before it has its own history", async () => {
  const { ana, ben, model, restart } = await openStateTable();
  for (const line of ["First.", "Second.", "Third.", "Fourth."]) await ana.says(line);
  model.writes("Ana made a dull start.");
  await ana.runs("/scene compress");
  await restart();

  for (const line of ["/scene summary", "/scene compress"]) {
    expect((await ben.runs(line)).text).toContain("owner");
  }
  const { message } = await ana.runs("/scene summary");
  expect((await (await ana.presses(message, "Edit")).submit({ Summary: "" })).text).toContain(
    "cannot be empty",
  );
  const again = await ana.runs("/scene summary");
  await (await ana.presses(again.message, "Edit")).submit({ Summary: "A fine start." });
  await ana.runs("/reply regenerate");
  expect(model.requests.at(-1).system).toContain("A fine start.");

  for (let i = 0; i < 3; i++) await ana.runs("/reply undo");
  await ana.says("Another way.");
  expect(model.requests.at(-1).text).toContain("Ana: First.");
  expect(model.requests.at(-1).text).not.toContain("start.");
});

test.each([
  ["refused", (model) => model.fails({ status: 401 })],
  ["empty", (model) => model.writes(" ")],
  ["cut short", (model) => model.writes("Ana came and", { cutShort: true })],
  ["a refusal", (model) => model.writes("I'm sorry, but I can't help with that.")],
  ["a line in character", (model) => model.writes('*She bows.* "Welcome, Ana."')],
  ["a stub", (model) => model.writes("Summary:")],
  ["unfinished", (model) => model.writes("Ana 来到渡口，Mirel 告诉她")],
])("a summary that is %s loses nothing", async (_, script) => {
  const { ana, model, entries } = await openStateTable();
  await ana.runs("/state add fragment:notes text:winter");
  for (const line of ["First.", "Second.", "Third."]) await ana.says(line);

  script(model);
  expect((await ana.runs("/scene compress")).text).toContain("Nothing was changed");
  await ana.says("Fourth.");
  expect(model.requests.at(-1).text).toContain("Ana: First.");
  expect(await entries("Notes")).toEqual(["winter (You, the opening)"]);
});

test("a long campaign in a small context forgets nothing, and summarises in large steps", async () => {
  const { ana, plays, chapterCalls, replyRequests, forgotten, restart } = await openCampaign();
  await ana.runs("/state add fragment:notes text:winter");
  for (let i = 0; i < 40; i++) {
    if (i === 20) await restart();
    await plays();
    expect(forgotten()).toEqual([]);
  }
  expect(chapterCalls().length).toBeGreaterThan(1);
  expect(chapterCalls().length).toBeLessThanOrEqual(8);
  // Each message is read by one chapter's call, which is shown no earlier chapter.
  const read = chapterCalls().flatMap(({ text }) => marksIn(text));
  expect(read).toEqual([...new Set(read)]);
  expect(new Set(replyRequests().map(({ system }) => system)).size).toBeLessThanOrEqual(9);
  await ana.runs("/reply regenerate");
  expect(replyRequests().at(-1).last).toContain("- winter");
});

test.each([
  [
    "a card's instructions",
    {
      cast: [{ name: "Mirel", post_history_instructions: "Be brief".padEnd(4500, " Keep calm.") }],
    },
  ],
  [
    "a fragment's description",
    { fragments: [value("trust", { description: "".padEnd(4500, " Keep calm.") })] },
  ],
])("room is left for %s, so that nothing is trimmed unsummarised", async (_, options) => {
  const { plays, forgotten } = await openCampaign(options);
  for (let i = 0; i < 16; i++) {
    await plays();
    expect(forgotten()).toEqual([]);
  }
});

test("state that no model reads does not hasten summaries", async () => {
  const { ana, plays, summaries } = await openCampaign({
    fragments: [list("secrets", { ...MANUAL, state_inject: "off" })],
  });
  for (let i = 0; i < 8; i++) {
    await ana.runs("/state add", { fragment: "secrets", text: padded(`Secret ${i}`, 800) });
  }
  for (let i = 0; i < 5; i++) await plays();
  expect(summaries()).toEqual([]);
});

describe("while summaries fail", () => {
  const isNotice = (text) => text.includes("could not summarise");

  test("play goes on, the owner is told once, and the first that works catches up", async () => {
    const table = await openCampaign();
    const { channel, plays, summariser, summaries, forgotten, shownSummary, story } = table;
    summariser.answer = () => "I'm sorry, but I can't help with that.";
    while (summaries().length === 0) await plays(800);
    expect(await table.inspected()).toMatch(/Skipped or failed.*refused to summarise/s);
    for (let i = 0; i < 24; i++) await plays(400);
    expect(story().at(-1)).toContain("Well,");
    expect(forgotten()).toContain("mark0");
    expect(table.storyTold()).not.toContain("sorry");
    expect(await shownSummary()).toMatch(/Chapter 1\*\*\n\\?\(Pending\. The model has failed/);
    expect([...channel.log.values()].filter(({ content }) => isNotice(content))).toHaveLength(1);
    // One try for each stretch, and at most those after 1, 3, 7, 15 and 23 exchanges.
    const stretches = new Set(summaries().map(({ text }) => marksIn(text)[0])).size;
    expect(summaries().length - stretches).toBeLessThanOrEqual(5);

    summariser.answer = summaryOf;
    for (let i = 0; i < 9; i++) await plays(400);
    expect(forgotten()).toEqual([]);
    expect(channel.messages.filter(({ content }) => isNotice(content))).toEqual([]);
  });

  test("a stretch that is always refused holds no other up, and in the end is left to the owner", async () => {
    const { ana, plays, summariser, summaries, forgotten, opens } = await openCampaign();
    const refused = () => summaries().filter(({ text }) => /mark0\b/.test(text));
    summariser.answer = (it) =>
      refused().includes(it) ? "I can't help with that." : summaryOf(it);
    while (refused().length < 10) await plays(600);
    for (let i = 0; i < 10; i++) await plays(600);
    expect(refused()).toHaveLength(10);
    expect(forgotten()).toEqual(marksIn(refused()[0].text));

    const chapter = await opens("Chapter 1");
    await (await ana.presses(chapter, "Edit")).submit({ Summary: summaryOf(refused()[0]) });
    summariser.answer = summaryOf;
    await plays();
    expect(forgotten()).toEqual([]);
  });
});

test("four players who post 1,900 characters each are answered by a cast that knows every round", async () => {
  const table = await openCampaign({ holds: 8192 });
  const { ana, ben, join, mark, wait, forgotten, storyTold } = table;
  const players = [ana, ben, join("Cy"), join("Di")];
  for (let round = 0; round < 6; round++) {
    const posts = players.map((it) => it.posts(padded(mark(), 1900)));
    await wait(5);
    expect(forgotten()).toEqual([]);
    for (const { content } of posts) expect(storyTold()).toContain(content);
  }
});

test("a later speaker who would push the story out has it summarised first", async () => {
  const table = await openCampaign({ cast: ["Mirel", "Oren", "Pia"] });
  const { model, plans, plays, forgotten, story } = table;
  for (let round = 0; round < 4; round++) {
    plans("Mirel", "Oren", "Pia");
    await plays(1900);
    expect(forgotten()).toEqual([]);
  }
  expect(story().filter((line) => line.startsWith("Pia:"))).toHaveLength(4);
  expect(model.requestsFor("direct_scene")).toHaveLength(4);
});

test("a round larger than the whole context is summarised in parts", async () => {
  const { ana, mark, plays, forgotten } = await openCampaign();
  for (let i = 0; i < 8; i++) ana.posts(padded(mark(), 2000));
  for (let i = 0; i < 4; i++) await plays();
  expect(forgotten()).toEqual([]);
});

test("a greeting larger than the whole context is summarised in parts", async () => {
  const greeting = `${padded("mark100", 14_000)} mark101`;
  const { ana, plays } = await openCampaign({ cast: [{ name: "Mirel", first_mes: greeting }] });
  await plays();
  expect((await ana.runs("/scene summary")).text).toMatch(/mark100.*mark101/);
});

test("when the model holds less than it was said to, nothing leaves the prompt unsummarised", async () => {
  const { plays, forgotten } = await openCampaign({ env: { MODEL_CONTEXT: "16384" } });
  for (let i = 0; i < 16; i++) {
    await plays(1000);
    expect(forgotten()).toEqual([]);
  }
});

describe("a campaign with arcs", () => {
  /** Ben's one line is in the second chapter, which an arc has folded. */
  async function openFolded() {
    const table = await openCampaign();
    const { ben, plays, chapterCalls, summaries } = table;
    while (chapterCalls().length < 1) await plays(800);
    const post = await ben.says("I live at mark999.");
    const isFolded = () => summaries().some((it) => isArc(it) && it.text.includes("mark999"));
    while (!isFolded()) await plays(800);
    const before = summaries().length;
    const touched = marksIn(chapterCalls().find(({ text }) => text.includes("mark999")).text);
    return {
      ...table,
      post,
      /** The marks of Ben's chapter but his own, and those that each chapter's call has read since. */
      others: touched.filter((it) => it !== "mark999"),
      redone: () =>
        summaries()
          .slice(before)
          .flatMap((it) => (isArc(it) ? [] : [marksIn(it.text)])),
    };
  }

  test("old chapters fold, so that they keep to their room, and every chapter stays", async () => {
    const { plays, chapterCalls, replyRequests, forgotten, opens, shownSummary } =
      await openFolded();
    const first = (await opens("Chapter 1")).text;
    for (let i = 0; i < 40; i++) await plays(800);
    expect(forgotten()).toEqual([]);
    expect(chapterCalls().length).toBeGreaterThan(12);
    const [, told] = replyRequests().at(-1).system.split("## The story so far");
    expect(told.length).toBeLessThan(2500);
    expect(await shownSummary()).toMatch(/Chapters 1 to \d+/);
    expect((await opens("Chapter 1")).text).toBe(first);
  });

  test.each([
    ["a deletion", ({ ben, post }) => ben.delete(post)],
    ["an edit", ({ ben, post }) => ben.edit(post, "I live nowhere.")],
    [
      "an erasure",
      async ({ ben }) => {
        const { message } = await ben.runs("/privacy");
        await ben.presses(message, "Erase my data");
        await ben.presses(message, "Erase for good");
      },
    ],
  ])("%s redoes the one chapter that it touches", async (_, remove) => {
    const table = await openFolded();
    await remove(table);
    await table.settled();
    expect(table.redone()).toEqual([table.others]);
    expect((await rowsOf(table)).filter(({ value }) => value.includes("mark999"))).toEqual([]);
    await table.plays();
    expect(table.forgotten()).toEqual([]);
  });

  test("an edit that only adds words redoes its chapter too", async () => {
    const { ben, post, plays, settled, redone, storyTold } = await openFolded();
    ben.edit(post, "I live at mark999, or mark998.");
    await settled();
    expect(redone()).toHaveLength(1);
    await plays();
    expect(storyTold()).toContain("mark998");
  });

  test("the owner's edit of a folded chapter reaches its arc, and a redo asks before undoing it", async () => {
    const { ana, plays, opens, storyTold, redone, others } = await openFolded();
    const chapter = await opens("Chapter 2");
    await (await ana.presses(chapter, "Edit")).submit({ Summary: "Ben hid mark777." });
    await plays();
    expect(storyTold()).toContain("mark777");
    expect(storyTold()).not.toContain("mark999");

    const before = redone().length;
    const again = await opens("Chapter 2");
    await ana.presses(again, "Redo");
    expect(again.text).toContain("Your edits to it are lost");
    await ana.presses(again, "Write it");
    expect(redone().slice(before).flat().sort()).toEqual([...others, "mark999"].sort());
    await plays();
    expect(storyTold()).toContain("mark999");
    expect(storyTold()).not.toContain("mark777");
  });

  test("a redo that fails keeps the chapter, and an arc can be edited and folded anew", async () => {
    const { ana, summariser, opens, shownSummary } = await openFolded();
    const before = await shownSummary();
    summariser.answer = () => "";
    const chapter = await opens("Chapter 1");
    await ana.presses(chapter, "Redo");
    expect(toldTo(await ana.presses(chapter, "Write it"))).toContain("Nothing was changed");
    expect(await shownSummary()).toBe(before);

    summariser.answer = summaryOf;
    const [title] = before.match(/Chapters 1 to \d+/);
    const text = padded("They rode.", 400);
    await (await ana.presses(await opens(title), "Edit")).submit({ Summary: text });
    expect(await shownSummary()).toContain(text);
    const arc = await opens(title);
    await ana.presses(arc, "Redo");
    await ana.presses(arc, "Write it");
    expect(await shownSummary()).toBe(before);
  });

  test("a form that was opened before a deletion cannot bring its words back", async () => {
    const table = await openFolded();
    const { ana, ben, post, opens, settled } = table;
    const form = await ana.presses(await opens("Chapter 2"), "Edit");
    ben.delete(post);
    await settled();
    expect((await form.submit({ Summary: "Ben lives at mark999." })).text).toContain("has changed");
    expect((await rowsOf(table)).filter(({ value }) => value.includes("mark999"))).toEqual([]);
  });
});
