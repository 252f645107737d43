import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { openUnstreamed, PATCH, patches } from "../../support/editing.ts";

test("other scenes get their turn while the Auditor mends many faults of one reply", async () => {
  const table = await openUnstreamed({ cast: ["Mirel"], server: "direction:false auditor:true" });
  const { ben, model, story } = table;
  const places = Array.from({ length: 20 }, (_, i) => i);
  const stale = (i) => `Oar${i} was not wood${i}, but iron${i}.`;
  const fresh = (i) => `Rust${i} streaks${i} oar${i}.`;
  model.writes(places.map(stale).join(" "));
  model.calls(PATCH, patches(...places.map((i) => [stale(i), fresh(i)])));
  model.otherwise(() => patches());

  // Each scan of the whole draft takes time, so few may come between two turns of the event loop.
  const scans = vi.spyOn(String.prototype, "matchAll");
  onTestFinished(() => scans.mockRestore());
  const isDraft = (text) => /^(?:Oar0|Rust0).*19\.$/.test(text);
  let [most, isOver] = [0, false];
  const watching = (async () => {
    while (!isOver) {
      scans.mockClear();
      await setImmediate();
      most = Math.max(most, scans.mock.contexts.filter(isDraft).length);
    }
  })();
  await ben.says("I row.");
  isOver = true;
  await watching;

  expect(story().at(-1)).toBe(`Mirel: ${places.map(fresh).join(" ")}`);
  expect(most).toBeGreaterThan(0);
  expect(most).toBeLessThan(places.length);
});
