import { expect, test } from "vitest";
import { withExtremesNamed } from "../../src/story/roll-extremes.ts";

test.each([
  ["rolled 1d20+5 and got 25", "rolled 1d20+5 and got 25, the highest possible"],
  ["rolled 1d20+5 adv and got 6", "rolled 1d20+5 adv and got 6, the lowest possible"],
  ["rolled 4dF and got -4", "rolled 4dF and got -4, the lowest possible"],
  ["rolled 3d6<3 and got 3 successes", "rolled 3d6<3 and got 3 successes, the highest possible"],
  [
    "rolled 1d20 to hit and got 20; rolled 2d6 for damage and got 7 (for x; rolled 1d2 and got 2)",
    "rolled 1d20 to hit and got 20, the highest possible; rolled 2d6 for damage and got 7 (for x; rolled 1d2 and got 2)",
  ],
])("%s is named", (text, named) => {
  expect(withExtremesNamed(text)).toBe(named);
});

test.each([
  "rolled 1d20+5 and got 20",
  "rolled 1d20-1d4 and got 16",
  "rolled 1d6! and got 1",
  "rolled 1d1 and got 1",
  "rolled dice and got 20",
  "rolled 1d20ro1 and got 20",
  "rolled 1d20>=10 and got 1 success",
  "rolled 1d20+5 to hit and got 17; rolled 1d4 for damage and got 1",
  "rolled 2d4 for healing and got 2",
  "rolled 1d20 for a target's save and got 20, a success",
])("%s stays as it is", (text) => {
  expect(withExtremesNamed(text)).toBe(text);
});
