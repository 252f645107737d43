import { expect, test } from "vitest";
import { addUp, parseNumber } from "../../src/story/numbers.ts";

test.each([
  ["-3", -3],
  [" +2 ", 2],
  ["−3", -3],
  ["– 3", -3],
  ["－３", -3],
  [".5", 0.5],
  ["-0", 0],
  ["0.30000000000000004", 0.3],
])("%j is read as %d", (text, number) => expect(parseNumber(text)).toBe(number));

test.each(["", "three", "7 -> 4", "4/10", "1,500", "-3 HP", "2-3", "--3", "1e3", "0x10", "2²"])(
  "%j is no number",
  (text) => expect(parseNumber(text)).toBeUndefined(),
);

test("a number too long to store is none", () => {
  expect(parseNumber("9".repeat(400))).toBeUndefined();
});

test.each([
  [0.1, 0.2, null, null, 0.3, false],
  [100.1, -100, null, null, 0.1, false],
  [99999999999.1, 0.2, null, null, 99999999999.3, false],
  [2, -2, 0, 10, 0, false],
  [2, -5, 0, 10, 0, "minimum"],
  [-4, 3, -5, -2, -2, "maximum"],
  [1, 1e19, null, null, 1e12, "maximum"],
])("%d and %d within %s and %s make %d", (from, amount, min, max, value, heldAt) => {
  expect(addUp(from, { amount, min, max })).toEqual({ value, heldAt });
});
