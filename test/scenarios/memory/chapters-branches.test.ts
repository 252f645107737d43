import { expect, test } from "vitest";
import { marksIn, openCampaign } from "../../support/chapters.ts";
import { rowsOf } from "../../support/privacy.ts";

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

test("a deleted line leaves a kept prompt that had its chapter and no history", async () => {
  const table = await openCampaign();
  const { ana, plays } = table;
  const posts = [await plays(), await plays(), await plays()];
  await ana.runs("/scene compress");
  await ana.runs("/reply undo");
  ana.delete(posts[1]);
  await ana.runs("/reply regenerate");
  expect(marksIn(table.replyRequests().at(-1).text)).toEqual(["mark0"]);

  ana.delete(posts[0]);
  await table.settled();

  const rows = await rowsOf(table);
  expect(rows.filter(({ value }) => value.includes("mark0")).map(({ key }) => key)).toEqual([]);
});
