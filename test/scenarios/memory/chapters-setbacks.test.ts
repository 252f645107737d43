import { expect, test } from "vitest";
import { isArc, openCampaign, summaryOf } from "../../support/chapters.ts";
import { compresses } from "../../support/state.ts";

test("a story about someone called Mia gets its chapters and arcs", async () => {
  const { plays, summariser, shownSummary, forgotten } = await openCampaign();
  summariser.answer = (it) => summaryOf(it).replace("Mirel", "Mia");
  for (let i = 0; i < 40; i++) await plays(800);
  expect(await shownSummary()).toMatch(/Chapters 1 to \d+/);
  expect(forgotten()).toEqual([]);
});

test("after failures, a chapter that the owner asks for has the failed one written too", async () => {
  const { ana, plays, summariser, summaries, forgotten } = await openCampaign();
  summariser.answer = () => "";
  while (summaries().length < 4) await plays();
  summariser.answer = summaryOf;
  await compresses(ana);
  await plays();
  expect(forgotten()).toEqual([]);
});

test("an arc that is always refused does not keep a failed chapter from its second try", async () => {
  const { plays, summariser, summaries, chapterCalls, forgotten } = await openCampaign();
  const refused = (it) => isArc(it) || it === chapterCalls()[failing];
  let failing = -1;
  summariser.answer = (it) => (refused(it) ? "I can't help with that." : summaryOf(it));
  while (!summaries().some(isArc)) await plays(800);
  failing = chapterCalls().length;
  for (let i = 0; i < 14; i++) await plays(800);
  expect(forgotten()).toEqual([]);
});

test("editing an old post over and over does not run up the bill, and play catches up", async () => {
  const { ben, plays, summaries, settled, storyTold } = await openCampaign();
  const post = await ben.says("I live here.");
  while (summaries().length === 0) await plays(800);
  for (let i = 100; i <= 140; i++) {
    ben.edit(post, `I live at mark${i}.`);
    await settled();
  }
  expect(summaries()).toHaveLength(1 + 24);
  await plays();
  expect(storyTold()).toContain("mark140");

  const before = summaries().length;
  ben.edit(post, "I live at mark141.");
  await settled();
  expect(summaries()).toHaveLength(before + 1);
});
