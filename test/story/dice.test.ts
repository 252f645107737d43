import { expect, test } from "vitest";
import { seededDice } from "../../src/story/dice.ts";
import { rollFormula } from "../../src/story/rolls.ts";

const draws = (seed, length) => Array.from({ length }, seededDice(seed));

test("the seed alone decides the draws", () => {
  expect(draws("a", 5)).toEqual(draws("a", 5));
  expect(draws("a", 5)).not.toEqual(draws("b", 5));
});

test.each([
  ["one seed", draws("a", 6000)],
  ["neighbouring seeds", Array.from({ length: 6000 }, (_, seed) => seededDice(`${seed}`)())],
])("a die is fair over %s", (_, numbers) => {
  for (let face = 0; face < 6; face++) {
    const count = numbers.filter((number) => Math.floor(number * 6) === face).length;
    expect(Math.abs(count - 1000)).toBeLessThan(100);
  }
});

test.each([
  ["2d6+1", 3, 13],
  ["D20", 1, 20],
  ["20", 1, 20],
  ["3d4 - 5", -2, 7],
  ["1000d2", 1000, 2000],
  ["1001d2", undefined, undefined],
  ["0d6", undefined, undefined],
  ["1d0", undefined, undefined],
  ["lots", undefined, undefined],
])("%s runs from %s to %s", (formula, lowest, highest) => {
  expect(rollFormula(formula, () => 0)).toBe(lowest);
  expect(rollFormula(formula, () => 0.9999)).toBe(highest);
});
