import { expect, test } from "vitest";
import { seededDice } from "../../src/story/dice.ts";
import { resolveOutcome } from "../../src/story/rulings.ts";

const noDice = () => {
  throw new Error("This policy must not draw.");
};

test.each([
  ["threshold", { odds: [0.5, 0.5] }, null, 0],
  ["threshold", { odds: [0.49, 0.51] }, null, 1],
  ["threshold", { odds: [0.7, 0.3] }, 0.7, 0],
  ["threshold", { odds: [0.69, 0.31] }, 0.7, 1],
  ["threshold", { odds: [0, 1] }, 0, 0],
  ["argmax", { odds: [0.2, 0.4, 0.4] }, null, 1],
  ["gated", { odds: [0.4, 0.4, 0.2] }, null, 0],
  ["nearest", { odds: [0.5, 0, 0.5], score: 1 }, null, 1],
  ["nearest", { odds: [0.5, 0.5, 0], score: 0.5 }, null, 1],
  ["nearest", { odds: [0.6, 0.4, 0], score: 0.49 }, null, 0],
  ["nearest", { odds: [0, 0, 1], score: 2.6 }, null, 2],
])("%s of %j at %s picks %i without a draw", (resolution, answer, threshold, index) => {
  expect(resolveOutcome({ resolution, threshold }, answer, noDice)).toEqual({ index });
});

test.each([
  ["roll", [0.25, 0.75], 0.2499, 0],
  ["roll", [0.25, 0.75], 0.25, 1],
  ["roll", [0, 1], 0, 1],
  ["weighted", [0.25, 0, 0.75], 0.25, 2],
  ["weighted", [0, 1], 0, 1],
  ["gated", [0.2, 0.2, 0.6], 0, 1],
  ["gated", [0.25, 0.25, 0.5], 0.34, 2],
])("%s of %j with a draw of %d picks %i", (resolution, odds, draw, index) => {
  expect(resolveOutcome({ resolution, threshold: null }, { odds }, () => draw)).toEqual({
    index,
    draw,
  });
});

test.each([
  ["roll", [0.3, 0.7], [0.3, 0.7]],
  ["weighted", [0.1, 0.6, 0, 0.3], [0.1, 0.6, 0, 0.3]],
  ["gated", [0.2, 0.5, 0.3], [0, 0.625, 0.375]],
])("over 20,000 seeded draws, %s of %j matches its odds", (resolution, odds, expected) => {
  const dice = seededDice(resolution);
  const shares = odds.map(() => 0);
  for (let n = 0; n < 20_000; n++) {
    shares[resolveOutcome({ resolution, threshold: null }, { odds }, dice).index] += 1 / 20_000;
  }
  for (const [index, share] of shares.entries()) {
    expect(Math.abs(share - expected[index])).toBeLessThan(expected[index] === 0 ? 1e-9 : 0.01);
  }
});
