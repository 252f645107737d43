import fc from "fast-check";
import { expect, test } from "vitest";
import { splitMessage } from "../../src/bot/posting/split.ts";

test.each([
  [" \n", []],
  ["Short.", ["Short."]],
  ["One two.\n\nThree. Four five six.", ["One two.", "Three. Four five six."]],
  ["One two three. Four five six.", ["One two three.", "Four five six."]],
  ["We went to see Dr. Odile Marsh", ["We went to see Dr. Odile", "Marsh"]],
  [`「${"あ".repeat(12)}。」${"い".repeat(15)}`, [`「${"あ".repeat(12)}。」`, "い".repeat(15)]],
  ["👩‍🚀".repeat(6), ["👩‍🚀".repeat(4), "👩‍🚀".repeat(2)]],
  ["*one two three four five six*", ["*one two three four*", "*five six*"]],
  ["***one two three four five***", ["***one two three four***", "***five***"]],
  ["||one ~~two three four five~~||", ["||one ~~two three~~||", "||~~four five~~||"]],
  ["`one two *three four five` six*", ["`one two *three four`", "`five` six*"]],
  ["2 * 3 and snake_case or a_b * 4", ["2 * 3 and snake_case or", "a_b * 4"]],
  ["*a lone star one two three", ["*a lone star one two", "three"]],
  ["\\*one two three four five\\*", ["\\*one two three four", "five\\*"]],
  ["> one two three four five\nsix", ["> one two three four", "> five\nsix"]],
  [">>> one two three\nfour five six", [">>> one two three", ">>> four five six"]],
  ["-# one two three four five", ["-# one two three four", "-# five"]],
  ["*one two three\n> four five six*", ["*one two three*", "> *four five six*"]],
  ["one two three four five - six", ["one two three four", "five - six"]],
  ["```py\nif a:\n  b = 1\n  c = 2\n```", ["```py\nif a:\n  b = 1\n```", "```py\n  c = 2\n```"]],
  ["xxxxxxxxxx<@123456789012345678>", ["xxxxxxxxxx", "<@123456789012345678>"]],
  ["see [a b](https://a.io/b_c)", ["see", "[a b](https://a.io/b_c)"]],
  ["ああああああああああhttps://a.io/b_c_d", ["ああああああああああ", "https://a.io/b_c_d"]],
])("%j splits into %j", (text, parts) => {
  expect(splitMessage(text, 24)).toEqual(parts);
});

test("the limit is Discord's by default", () => {
  expect(splitMessage("x".repeat(4001)).map(({ length }) => length)).toEqual([2000, 2000, 1]);
});

const textsOf = (...bits) =>
  fc.array(fc.constantFrom(...bits), { maxLength: 150, size: "max" }).map((all) => all.join(""));

test("parts fit, are never blank, and lose nothing", () => {
  const texts = textsOf(
    ...["word", "雪。", "🎭", "e\u0301", ". ", " ", " ", "\n", "\n\n", "<@12>", "https://a.io"],
    ...["*", "**", "***", "_", "__", "~~", "||", "`", "```\n", "> ", ">>> ", "# ", "\\"],
  );
  const content = (text) => text.replace(/[\s*_~|`>#]/g, "");
  fc.assert(
    fc.property(texts, fc.integer({ min: 2, max: 90 }), (text, limit) => {
      const parts = splitMessage(text, limit);
      for (const part of parts) {
        expect(part.length).toBeLessThanOrEqual(limit);
        expect(part.trim()).not.toBe("");
        expect(part).not.toMatch(/\p{Surrogate}/u);
      }
      expect(content(parts.join(""))).toBe(content(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("emphasis is balanced in every part", () => {
  const texts = textsOf(
    "plain words. ",
    "*an action, at some length* ",
    "||a long secret|| ",
    "\n",
  );
  fc.assert(
    fc.property(texts, fc.integer({ min: 20, max: 90 }), (text, limit) => {
      for (const part of splitMessage(text, limit)) {
        expect(part.replace(/(\*|\|\|)\w([^*|]*[\w,])?\1/g, "")).not.toMatch(/[*|]/);
      }
    }),
    { seed: 1 },
  );
});

test("earlier parts stay put as the text grows", () => {
  const texts = textsOf("word ", "longer ", "end. ", "\n", "\n\n", "雪。");
  fc.assert(
    fc.property(texts, texts, (text, more) => {
      const settled = splitMessage(text, 60).slice(0, -1);
      expect(splitMessage(text + more, 60).slice(0, settled.length)).toEqual(settled);
    }),
    { seed: 1, numRuns: 200 },
  );
});
