import fc from "fast-check";
import { expect, test } from "vitest";
import { webhookName } from "../../src/bot/posting/webhook-name.ts";

test.each(["Brask", "Theresa", "雪 🎭", "``a``", "x".repeat(80)])("%j is untouched", (name) => {
  expect(webhookName(name)).toBe(name);
});

test.each([
  ["Bonnie and CLYDE", "Bonnie and C\u200ALYDE"],
  ["Discordia", "D\u200Aiscordia"],
  ["Everyone", "E\u200Averyone"],
  [" here ", "h\u200Aere"],
  ["````", "`\u200A`\u200A``"],
  ["two\nlines", "two lines"],
  [" \u200B", "Unnamed"],
  ["🎭".repeat(50), `${"🎭".repeat(39)}…`],
])("%j becomes %j", (name, expected) => {
  expect(webhookName(name)).toBe(expected);
});

test("every name comes out acceptable, and then stays as it is", () => {
  const bit = fc.constantFrom("Clyde", "discor", "d", "here", "everyone", "`", " ", "\n", "🎭");
  fc.assert(
    fc.property(fc.array(bit, { maxLength: 40, size: "max" }), (bits) => {
      const name = webhookName(bits.join(""));
      expect(name).toMatch(/^.{1,80}$/);
      expect(name).not.toMatch(/clyde|discord|```|^(everyone|here)$/i);
      expect(webhookName(name)).toBe(name);
    }),
    { seed: 1, numRuns: 300 },
  );
});
