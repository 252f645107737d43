import { expect, test } from "vitest";
import { openCampaign } from "../../support/chapters.ts";

test("a chapter that lost a line while on another branch is back before its own goes on", async () => {
  const { ana, plays, chapterCalls, forgotten } = await openCampaign();
  const first = await plays();
  while (chapterCalls().length < 2) await plays(1000);
  const { length: calls } = chapterCalls();

  while (!(await ana.runs("/reply undo")).text.includes("nothing to undo"));
  ana.delete(first);
  await ana.runs("/scene show");
  expect(chapterCalls()).toHaveLength(calls);
  while (!(await ana.runs("/reply undo back:true")).text.includes("no undo"));
  await plays();

  expect(forgotten()).toEqual(["mark0"]);
});
