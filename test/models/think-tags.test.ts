import fc from "fast-check";
import { expect, test } from "vitest";
import { ThinkFilter } from "../../src/models/think-tags.ts";

function filtered(pieces) {
  const filter = new ThinkFilter();
  const events = [...pieces.flatMap((piece) => [...filter.push(piece)]), ...filter.end()];
  return {
    story: events.reduce((text, event) => (event.type === "text" ? text + event.text : ""), ""),
    everShown: events.map(({ text = "" }) => text).join(""),
  };
}

test.each([
  ["<think>plan</think>\n\nTea?", "Tea?", "Tea?"],
  ["<THINKING>plan</THINKING>Tea?", "Tea?", "Tea?"],
  ["[THINK]plan[/THINK]Tea?", "Tea?", "Tea?"],
  ["Tea?<think>plan</think> Cake?", "Tea? Cake?", "Tea? Cake?"],
  ["Tea?<think>never closed", "Tea?", "Tea?"],
  ["Tea?</thi", "Tea?", "Tea?"],
  ["<think>plan</think>Tea?</think>", "Tea?", "Tea?"],
  ["plan</think>\nTea?", "Tea?", "planTea?"],
  ["I <3 [this] <thing> <", "I <3 [this] <thing> <", "I <3 [this] <thing> <"],
])("%j reads %j however it is cut", (text, story, shownByLetter) => {
  expect(filtered([...text])).toEqual({ story, everShown: shownByLetter });
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), (places) => {
      const cuts = [0, ...places.sort((a, b) => a - b)];
      const result = filtered(cuts.map((cut, index) => text.slice(cut, cuts[index + 1])));
      expect(result.story).toBe(story);
      if (!story.includes("<")) expect(result.everShown).not.toMatch(/[<>[\]/]/);
    }),
    { seed: 1, numRuns: 50 },
  );
});
