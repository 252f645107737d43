import { expect, test } from "vitest";
import { openCampaign, summaryOf } from "../../support/chapters.ts";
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
