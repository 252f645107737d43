import { expect, onTestFinished, test, vi } from "vitest";
import { Recall } from "../../../src/scenes/memory/recall.ts";
import { WordIndex } from "../../../src/story/memory/word-index.ts";
import { ASK, openCampaign, PROMISE } from "../../support/campaign-recall.ts";
import { startEmbedder } from "../../support/embedder.ts";
import { isQuery } from "../../support/meaning.ts";

const BOTH = `Mirel and Rook: ${ASK}`;

/** A scene in no campaign, where Ana made her promise while Rook was out. That has left the prompt. */
async function openInn(knowledge, { env, meanwhile } = {}) {
  const table = await openCampaign({ env });
  const cast = ["Mirel", "Rook"];
  const inn = await table.start("Inn", { cast, set: `knowledge:${knowledge}`, alone: true });
  await inn.round("The locket hangs in the window.");
  await inn.runs("/cast exit character:Rook");
  await inn.round(PROMISE);
  await meanwhile?.(inn, table);
  await inn.runs("/cast enter character:Rook");
  await inn.timePasses();
  return { ...table, inn };
}

function spyOnSearch() {
  const search = vi.spyOn(Recall.prototype, "search");
  onTestFinished(() => search.mockRestore());
  return search;
}

test("each speaker recalls only the passages and pins that they witnessed", async () => {
  const { inn, restart } = await openInn("witnessed", {
    async meanwhile(inn, { ana }) {
      await ana.runsOn(inn.lastPost(), "Remember");
      await inn.runs("/memory add text:The locket is cursed.");
    },
  });
  await restart();
  const [mirel, rook] = await inn.round(BOTH);
  for (const secret of [PROMISE, "cursed"]) {
    expect(mirel.notes).toContain(secret);
    expect(rook.text).not.toContain(secret);
    expect(await inn.search("locket character:Mirel")).toContain(secret);
    expect(await inn.search("locket character:Rook")).not.toContain(secret);
  }
  expect(rook.notes).toContain("hangs in the window");
  expect(await inn.search("locket character:Rook")).toContain("hangs in the window");
});

test("what an index wrongly lets through is stopped when its record is read", async () => {
  const { inn } = await openInn("witnessed");
  const { branch } = WordIndex.prototype;
  const spy = vi.spyOn(WordIndex.prototype, "branch").mockImplementation(function (...asked) {
    return branch.apply(this, asked.slice(0, 3));
  });
  onTestFinished(() => spy.mockRestore());
  const found = await inn.search("locket character:Rook");
  expect(found).toContain("hangs in the window");
  expect(found).not.toContain(PROMISE);
});

test("an unwitnessed match calls up no neighbours", async () => {
  const { inn } = await openInn("witnessed");
  expect(await inn.search("thaw character:Mirel")).toContain("Day 0");
  expect(await inn.search("thaw character:Rook")).toMatch(/^Nothing/);
});

test.each([
  ["shared", 1],
  ["witnessed", 2],
])("with %s knowledge, two speakers take %i searches and one embedding", async (it, searches) => {
  const embedder = await startEmbedder();
  const { inn } = await openInn(it, { env: embedder.env });
  const search = spyOnSearch();
  const sent = embedder.requests.length;
  const [, rook] = await inn.round(BOTH);
  expect(search).toHaveBeenCalledTimes(searches);
  expect(embedder.requests.slice(sent).filter(({ input }) => isQuery(input))).toHaveLength(1);
  expect(rook.notes.includes(PROMISE)).toBe(it === "shared");
});
