import fc from "fast-check";
import { expect, test } from "vitest";
import { isOutOfCharacter } from "../../src/story/out-of-character.ts";

test.each([
  ["((brb))", true],
  ["  (( two\nlines )) ", true],
  [" // dinner", true],
  ["((a)) ((b))", true],
  ["((so f(g(x)) is odd))", true],
  ["((1) eat 2) play :)))", true],
  ["（（すぐ戻る））", true],
  ["((a)) story ((b))", false],
  ["((sad :( )) story ((b))", false],
  ["((a)) story", false],
  ["story ((a))", false],
  ["(quietly)", false],
  ["see https://example.com", false],
  ["", false],
])("%j: %s", (text, expected) => {
  expect(isOutOfCharacter(text)).toBe(expected);
});

test("story between two asides is story", () => {
  const words = fc.stringMatching(/^[a-z][a-z .,\n]*$/);
  fc.assert(
    fc.property(words, words, (aside, story) => {
      expect(isOutOfCharacter(`((${aside}))`)).toBe(true);
      expect(isOutOfCharacter(`((${aside})) ${story} ((${aside}))`)).toBe(false);
    }),
    { seed: 1 },
  );
});
