import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sentencesOf } from "../../../src/story/prose/sentences.ts";
import { applyPatches } from "../../support/patches.ts";

test("patches apply in order, and a bad one does not stop the rest", () => {
  const patches = [
    { find: "cat", replace: "dog" },
    { find: "cat", replace: "rat" },
    { find: "dog sat", replace: "dog ran" },
    { find: "It purred.", replace: "" },
  ];
  expect(applyPatches("The cat sat. It purred. Rain fell.", patches)).toEqual({
    text: "The dog ran. Rain fell.",
    results: [patches[0], { ...patches[1], skipped: "missing" }, patches[2], patches[3]],
  });
});

test.each([
  [null, "malformed"],
  ["Rain", "malformed"],
  [["Rain", "Snow"], "malformed"],
  [{ find: "Rain" }, "malformed"],
  [{ find: "Rain", replace: null }, "malformed"],
  [{ find: 1, replace: "Snow" }, "malformed"],
  [{ find: "\ud83d", replace: "x" }, "malformed"],
  [{ find: "\ude0a", replace: "" }, "malformed"],
  [{ find: "Rain", replace: "\ud83d" }, "malformed"],
  [{ find: "", replace: "Snow" }, "empty"],
  [{ find: "rain", replace: "snow" }, "missing"],
  [{ find: "ha", replace: "ho" }, "ambiguous"],
  [{ find: "haha", replace: "ho" }, "ambiguous"],
  [{ find: "Rain", replace: "Rain" }, "no_op"],
  [{ find: "”", replace: "" }, "no_op"],
])("%j is skipped as %s", (patch, skipped) => {
  const draft = "Rain fell. “hahaha” 😊";
  expect(applyPatches(draft, [patch])).toEqual({
    text: draft,
    results: [{ find: expect.any(String), replace: expect.any(String), skipped }],
  });
});

test.each(["$& $1 $$ $`", "*", "{{user}}"])("the replacement %j is literal", (replace) => {
  expect(applyPatches("a (.*) b", [{ find: "(.*)", replace }]).text).toBe(`a ${replace} b`);
});

describe("with editable spans, shown in square brackets", () => {
  function edit(marked, ...pairs) {
    const spans = [...marked.matchAll(/\[(.*?)\]/gs)].map(({ 1: inner, index }, at) => ({
      start: index - 2 * at,
      end: index - 2 * at + inner.length,
    }));
    const patches = pairs.map(([find, replace]) => ({ find, replace }));
    const { text, results } = applyPatches(marked.replace(/[[\]]/g, ""), patches, spans);
    return [text, ...results.map(({ skipped }) => skipped)];
  }

  test.each([
    ["One. [Two.] Three.", "Two", "Four", "One. Four. Three."],
    ["One. [Two.] Three.", "One. Two. Three.", "One. Six! Three.", "One. Six! Three."],
    ["No. [No. Go.]", "No. No. Go.", "No. Go.", "No. Go."],
    ["[One.] Two. [Three.]", "One. Two. Three.", "Six. Two. Ten.", "Six. Two. Ten."],
    ["One. [Two.] Three.", " Two. ", "", "One. Three."],
    ["One. [Two.] [Three.] Four.", "Two. Three.", "", "One. Four."],
    ['"One." *[Two.]* "Three."', "Two.", "", '"One." "Three."'],
    ['"One." *[Two.]* "Three."', "*Two.*", "", '"One." "Three."'],
    ["*One. [Two.]* Three.", "Two.*", "", "*One.* Three."],
  ])("%j lets %j become %j", (marked, find, replace, expected) => {
    expect(edit(marked, [find, replace])).toEqual([expected, undefined]);
  });

  test.each([
    ["One. Two.", "Two", "Six"],
    ["One. [Two.] Three.", "Three", "Six"],
    ["One. [Two.] Three.", "Three", "Three more"],
    ["One. [Two.] Three.", "One. Two.", "Won. Six."],
    ["One. [Two.] Three.", "Two. Three.", "Six."],
    ["One. [Two.] Three.", "Two. Three.", ""],
    ["[One.] Two. [Three.]", "One. Two. Three.", "Six. Ten."],
    ["[One.] Two.\n\nThree.", "\n\n", ""],
    ['"Go," [she said.] He went.', "she said.", ""],
    ["[Somehow, ]the bell rang.", "Somehow, ", ""],
  ])("%j does not let %j become %j", (marked, find, replace) => {
    expect(edit(marked, [find, replace])).toEqual([marked.replace(/[[\]]/g, ""), "out_of_bounds"]);
  });

  test("spans follow the draft as it grows and shrinks", () => {
    expect(
      edit(
        "[One.] Two. [Three.] Four.",
        ["One. Two", "A much longer start. Two"],
        ["much longer", "new"],
        ["Two", "Six"],
        ["A new start.", ""],
        ["Three", "Ten"],
        ["Four", "Six"],
      ),
    ).toEqual([
      "Two. Ten. Four.",
      undefined,
      undefined,
      "out_of_bounds",
      undefined,
      undefined,
      "out_of_bounds",
    ]);
  });

  const draft = `*Mara stands. She sighs, slowly.* "No," she says. "Not now. Ask Brask!"\n\nRain falls… The bell—old, cracked—rings. “Well?” 雨が降る。`;
  const sentences = sentencesOf(draft);

  test("any whole sentence can be deleted", () => {
    for (const sentence of sentences) {
      const { results } = applyPatches(draft, [{ find: sentence.text, replace: "" }], [sentence]);
      expect(results).toEqual([{ find: sentence.text, replace: "" }]);
    }
  });

  test("no run of patches changes the other sentences", () => {
    const patch = fc
      .tuple(fc.nat(draft.length), fc.nat(30), fc.nat(30), fc.constantFrom("", "", "X"))
      .map(([start, length, kept, added]) => {
        const find = draft.slice(start, start + length);
        return { find, replace: kept % 2 ? added : find.slice(0, kept) + added };
      });
    fc.assert(
      fc.property(fc.subarray(sentences), fc.array(patch), (editable, patches) => {
        const { text } = applyPatches(draft, patches, editable);
        let from = 0;
        for (const sentence of sentences.filter((one) => !editable.includes(one))) {
          from = text.indexOf(sentence.text, from);
          expect(from).not.toBe(-1);
        }
      }),
      { seed: 6, numRuns: 500 },
    );
  });
});
