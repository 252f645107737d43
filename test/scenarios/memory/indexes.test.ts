import { expect, onTestFinished, test, vi } from "vitest";
import { INDEX_IDLE_MS, INDEX_WAIT_MS, SceneIndexes } from "../../../src/scenes/memory/indexes.ts";
import { SceneIndex } from "../../../src/scenes/memory/scene-index.ts";
import { WordIndex } from "../../../src/story/memory/word-index.ts";
import { character, player } from "../../support/chats.ts";
import { openEmbedded } from "../../support/meaning.ts";
import { erases, erasesServer } from "../../support/privacy.ts";
import { importChat, openLongStory, padding, recalledIn } from "../../support/recall.ts";
import { addServer } from "../../support/table.ts";

const [OLDEST, NEWER] = ["The locket is silver.", "The locket is cursed."];
const ROWS = [
  player(OLDEST),
  ...padding(250).slice(1),
  player(NEWER),
  character("Mirel", "Oh."),
  ...padding(60, "b"),
];
const ASK = "And the locket?";

function spyOn(type, method) {
  const spy = vi.spyOn(type.prototype, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** Holds every index after its newest page. `held` resolves when one has got that far. */
function holdIndexes() {
  const { fill } = SceneIndex.prototype;
  const gates = {};
  const [held, released] = ["hold", "release"].map(
    (name) => new Promise((go) => Object.assign(gates, { [name]: go })),
  );
  let pages = 0;
  spyOn(SceneIndex, "fill").mockImplementation(function (inTurn, ...rest) {
    async function slowly(read) {
      if (pages++ > 0) await (gates.hold() ?? released);
      return inTurn(read);
    }
    return fill.call(this, slowly, ...rest);
  });
  return { held, release: gates.release };
}

test("an exchange waits only so long for an index, searches its newest part, and says so", async () => {
  const table = await openLongStory({ rows: ROWS });
  const { ana, clock, model } = table;
  const { held, release } = holdIndexes();

  ana.posts(ASK);
  await table.settled();
  await table.tick(5);
  await held;
  expect(clock.waiting).toContain(INDEX_WAIT_MS);
  expect(table.written()).toEqual([]);
  await table.tick(INDEX_WAIT_MS / 1000);
  await model.until(() => table.written().length > 0);
  release();
  await table.settled();

  expect(recalledIn(table.written()[0])).toContain(NEWER);
  expect(recalledIn(table.written()[0])).not.toContain(OLDEST);
  expect(await table.inspected()).toContain("still being indexed");
  expect(await table.recalls(ASK)).toContain(OLDEST);
  expect(await table.inspected()).not.toContain("still being indexed");
});

test("an index is built once, and again only after it has been idle", async () => {
  const fill = spyOn(SceneIndex, "fill");
  const table = await openLongStory({ rows: ROWS });
  for (const _ of [1, 2]) {
    expect(await table.recalls(ASK)).toContain(OLDEST);
    await table.wait(INDEX_IDLE_MS / 1000 - 60);
  }
  expect(fill).toHaveBeenCalledTimes(1);
  await table.wait(60);
  expect(await table.recalls(ASK)).toContain(OLDEST);
  expect(fill).toHaveBeenCalledTimes(2);
});

test.each([
  ["a member is erased", ({ ben }) => erases(ben)],
  ["the server is erased", ({ ana }) => erasesServer(ana)],
])("a scene's index is dropped when %s", async (_, remove) => {
  const want = spyOn(SceneIndexes, "want");
  const table = await openLongStory({ rows: ROWS });
  await table.ben.says(ASK);
  const [[indexes], [[sceneId]]] = [want.mock.contexts, want.mock.calls];
  expect(indexes.has(sceneId)).toBe(true);
  await remove(table);
  await table.settled();
  expect(indexes.has(sceneId)).toBe(false);
});

test("over the bound in bytes, the largest index and the one in use stay", async () => {
  const [want, fill] = [spyOn(SceneIndexes, "want"), spyOn(SceneIndex, "fill")];
  const table = await openLongStory({ rows: ROWS });
  const others = [addServer(table.house).ana, addServer(table.house).ana];
  await table.play(ASK);
  for (const ana of others) {
    await importChat(ana, ROWS);
    await table.play(ASK, undefined, ana);
  }
  const [indexes] = want.mock.contexts;
  const kept = () => [...new Set(want.mock.calls.flat())].map((id) => indexes.has(id));
  expect(kept()).toEqual([true, true, true]);

  const [{ words: largest }] = fill.mock.contexts;
  const bytes = vi.spyOn(WordIndex.prototype, "bytes", "get").mockImplementation(function () {
    return this === largest ? 2 ** 41 : 2 ** 40;
  });
  onTestFinished(() => bytes.mockRestore());
  expect(recalledIn(await table.play(ASK, undefined, others[1]))).toContain(OLDEST);
  expect(kept()).toEqual([true, false, true]);
  expect(await table.recalls(ASK)).toContain(OLDEST);
  expect(fill).toHaveBeenCalledTimes(3);
});

test("Remember knows the branch of a post however old, with no index", async () => {
  const table = await openLongStory({ env: { MODEL_CONTEXT: "32768" } });
  const { ana } = table;
  const kept = await ana.says(OLDEST);
  const undone = await ana.says(NEWER);
  await ana.runs("/reply undo");
  for (let round = 0; round < 105; round++) await table.play("On.");
  await table.restart();

  const fill = spyOn(SceneIndex, "fill");
  expect((await ana.runsOn(kept, "Remember")).text).toContain("Pinned as #1");
  expect((await ana.runsOn(undone, "Remember")).text).toContain("another branch");
  expect(fill).not.toHaveBeenCalled();
});

test.each([
  ["a deletion", ({ ben, promise }) => ben.delete(promise), "zircon"],
  ["the X-card", ({ ana, retort }) => ana.runsOn(retort, "X-card"), "quince"],
])("after %s the index stays, and loses that message's vector at once", async (_, remove, word) => {
  const fill = spyOn(SceneIndex, "fill");
  const table = await openEmbedded();
  const [{ vectors, until }] = fill.mock.contexts;
  const before = vectors.numbers;
  await remove(table);
  await table.settled();
  expect(before - vectors.numbers).toBe(table.embedder.dimensions);
  expect(until.aborted).toBe(false);
  expect(await table.search(table.ana, word)).toMatch(/^Nothing/);
  expect(fill).toHaveBeenCalledTimes(1);
});

test("an index that has been waited for once holds up no later search", async () => {
  const table = await openLongStory({ rows: ROWS });
  const { ana, channel, clock, model } = table;
  const { held, release } = holdIndexes();
  onTestFinished(release);
  ana.posts(ASK);
  await table.settled();
  await table.tick(5);
  await held;
  await table.tick(INDEX_WAIT_MS / 1000);
  await model.until(() => table.written().length > 0);

  const use = spyOn(SceneIndexes, "use");
  const answer = ana.run(channel, "/memory search text:locket");
  await expect.poll(() => use.mock.calls.length, { timeout: 20_000 }).toBe(1);
  expect(clock.waiting).not.toContain(INDEX_WAIT_MS);
  expect((await use.mock.results[0].value).partial).toBe(true);
  release();
  expect((await answer).text).toContain(NEWER);
});
