import { expect, onTestFinished, test, vi } from "vitest";
import * as agent from "../../../src/pipeline/agent.ts";
import { openCourt, yesNo } from "../../support/decisions.ts";
import { editing, feedback } from "../../support/editing.ts";
import { value } from "../../support/state.ts";

test("a fault of Troupe's own in any pass but the Writer's is logged, and costs no reply", async () => {
  const { ana, draws, story, skips, expectFault } = await openCourt(
    [yesNo("lock"), editing("trim"), feedback("hint"), value("trust")],
    { cast: ["Mirel", "Brask"], server: "feedback:true", set: "workflow:translate language:Welsh" },
  );
  const breaks = () => {
    throw new TypeError("Broken");
  };
  // Only the Writer's call gets through.
  vi.spyOn(agent, "askAgent").mockImplementation(breaks);
  vi.spyOn(draws, "shift").mockImplementation(breaks);
  onTestFinished(() => void vi.restoreAllMocks());
  expectFault("A pass broke");

  await ana.says("Brask, open up.");

  expect(story().at(-1)).toBe("Brask: Reply 1.");
  const passes = [
    "Decisions",
    "Director",
    "Editor",
    "Feedback",
    "Workflow",
    "State after the reply",
  ];
  expect(await skips()).toEqual(Object.fromEntries(passes.map((it) => [it, "internal_error"])));
});
