import fc from "fast-check";
import { expect, test } from "vitest";
import { deleteAndRepair } from "../../../src/story/prose/delete-and-repair.ts";

const without = (text, start, end) =>
  deleteAndRepair(text, { start, end })
    .pieces.map((piece) => piece.text)
    .join("");

const word = fc.constantFrom("rain", "door", "Mara", "élan", "don't", "slowly", "雨");
const clause = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(" "));
const sentence = fc
  .tuple(
    clause,
    fc.constantFrom(" ", ", ", "—", " — ", "; ", "... "),
    clause,
    fc.constantFrom(...".?!…"),
  )
  .map((parts) => parts.join(""));
const passage = fc
  .tuple(
    fc.constantFrom(
      ["", ""],
      ["*", "*"],
      ["**", "**"],
      ['"', '"'],
      ["“", "”"],
      ["「", "」"],
      ['*"', '"*'],
      ["(", ")"],
    ),
    fc.array(sentence, { minLength: 1, maxLength: 2 }),
    fc.constantFrom(" ", "\n", "\n\n"),
  )
  .map(([[open, close], sentences, gap]) => open + sentences.join(" ") + close + gap);
const prose = fc.array(passage, { minLength: 1, maxLength: 4 }).map((all) => all.join("").trim());
const noise = fc.string({
  unit: fc.constantFrom(..."ab A*_\"'“”«»().,!—…¿:\n-~"),
  minLength: 1,
  maxLength: 30,
});

const cutsOf = (texts) =>
  fc.tuple(texts, fc.nat(), fc.nat()).map(([text, one, other]) => {
    const start = one % text.length;
    return { text, start, end: start + 1 + (other % (text.length - start)) };
  });
const always = (cuts, check) => fc.assert(fc.property(cuts, check), { seed: 6, numRuns: 2000 });

test.each([
  ["prose", prose],
  ["noise", noise],
])("in %s, text away from the cut is unchanged and no word comes or goes", (_, texts) => {
  always(cutsOf(texts), ({ text, start, end }) => {
    const [before, after] = [text.slice(0, start), text.slice(end)];
    const repaired = without(text, start, end);
    expect(repaired.startsWith(before.replace(/\P{L}*$/u, ""))).toBe(true);
    expect(repaired.endsWith(after.replace(/^\P{L}*\p{L}?/u, ""))).toBe(true);
    const letters = (words) => words.replace(/\P{L}/gu, "").toLowerCase();
    expect(letters(repaired)).toBe(letters(before + after));
  });
});

test("balanced markup stays balanced, and no pair is left empty or padded", () => {
  always(cutsOf(prose), ({ text, start, end }) => {
    const pair =
      /\*\*(?=\S)[^*]*[^\s*]\*\*|\*(?=\S)[^*]*[^\s*]\*|"(?=\S)[^"]*[^\s"]"|“(?=\S)[^”]*[^\s”]”|「[^」]+」|\([^)]+\)/gu;
    const unwrap = (marked) =>
      marked.replace(pair, (found) => found.replace(/^(\*\*|.)|(\*\*|.)$/g, ""));
    expect(unwrap(unwrap(without(text, start, end)))).not.toMatch(/[*"“”「」()]/);
  });
});

test("deleting words strands no whitespace or punctuation", () => {
  always(cutsOf(prose), ({ text, start, end }) => {
    fc.pre(/\p{L}/u.test(text.slice(start, end)));
    expect(without(text, start, end)).not.toMatch(
      /^[\s,;]|\s$| {2}| \n|\n |\n{3}| [,;]|[,;][,;.?!]/,
    );
  });
});
