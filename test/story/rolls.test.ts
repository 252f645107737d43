import { expect, test } from "vitest";
import { Refusal } from "../../src/lib/refusal.ts";
import { roll } from "../../src/story/rolls.ts";

/** Dice of `sides` that show these faces in turn. */
const showing = (sides, faces) => () => (faces.shift() - 0.5) / sides;

test.each([
  ["2d6+1", 6, [3, 5], 9],
  ["d20", 20, [17], 17],
  ["d%", 100, [100], 100],
  ["4d6kh3", 6, [2, 6, 1, 4], 12],
  ["4d6k3", 6, [2, 6, 1, 4], 12],
  ["4d6dl1", 6, [2, 6, 1, 4], 12],
  ["4d6dh1", 6, [2, 6, 1, 4], 7],
  ["2d20kh", 20, [4, 19], 19],
  ["2d20kl1", 20, [4, 19], 4],
  [" 2D6 - 1d6 + 0 ", 6, [1, 2, 6], -3],
  ["-d4+10", 4, [3], 7],
])("%s with a d%i showing %j is %i", (typed, sides, faces, total) => {
  const left = [...faces];
  expect(roll(typed, showing(sides, left)).total).toBe(total);
  expect(left).toEqual([]);
});

test("dice stay in the order thrown, and of equal ones only as many are dropped as asked", () => {
  const [dice] = roll("4d6kh3", showing(6, [5, 2, 2, 6])).working;
  expect(dice.map(({ face }) => face)).toEqual([5, 2, 2, 6]);
  expect(dice.filter(({ kept }) => !kept)).toEqual([{ face: 2, kept: false, exploded: false }]);
});

test("the lowest and highest draws give the lowest and highest faces", () => {
  expect(roll("d%", () => 0).total).toBe(1);
  expect(roll("d%", () => 1 - Number.EPSILON).total).toBe(100);
});

test.each([
  ["", "no dice notation"],
  ["sword", "no dice notation"],
  ["2d6+", "no dice notation"],
  ["1d2 0", "no dice notation"],
  ["1d20 and got 20", "no dice notation"],
  ["20", "has no dice"],
  ["0d6", "1 to 100 dice"],
  ["60d6+41d6", "1 to 100 dice"],
  ["99999999999d6", "1 to 100 dice"],
  ["d0", "1 to 10000 sides"],
  ["d10001", "1 to 10000 sides"],
  ["2d6kh3", "dice that it does not roll"],
  ["2d6kh0", "dice that it does not roll"],
])("%j is refused: %s", (typed, why) => {
  expect(() => roll(typed, () => 0)).toThrow(Refusal);
  expect(() => roll(typed, () => 0)).toThrow(why);
});
