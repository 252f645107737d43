import { expect, test } from "vitest";
import { inSlices } from "../../../src/lib/slices.ts";
import { seededDice } from "../../../src/story/dice.ts";
import { addMeaning, meaningQueries } from "../../../src/story/memory/meaning-scores.ts";
import { VectorIndex } from "../../../src/story/memory/vector-index.ts";
import { quantise, storeVectors } from "../../../src/story/memory/vectors.ts";
import { WordIndex } from "../../../src/story/memory/word-index.ts";

const round = (id, ...texts) => ({
  kind: "round",
  id,
  lines: texts.map((text) => ({ name: "Ana", text })),
});

const SPACE = { model: "mini" };

test("each passage's cosine survives storage, whatever its vector's scale", () => {
  const [index, message] = [new VectorIndex(), round(1, "One.", "Two.")];
  const vectors = [
    [0, 0, 0, 0.003, -0.004],
    [600, 0, 0, 0, 800],
  ];
  index.put(message, storeVectors(message, "mini", vectors));
  const cosineOf = index.comparer("mini", quantise([0, 0, 0, 0, 2]));
  expect(cosineOf(1, 0)).toBeCloseTo(-0.8);
  expect(cosineOf(1, 1)).toBeCloseTo(0.8);
  expect(cosineOf(1, 2)).toBeNaN();
  expect(index.comparer("mini", quantise([1, 1]))(1, 0)).toBeNaN();
});

test("vectors that were stored for another text are not taken", () => {
  const index = new VectorIndex();
  index.put(round(1, "Now."), storeVectors(round(1, "Before."), "mini", [[1, 2]]));
  expect([index.lacks(1, SPACE), index.bytes]).toEqual([true, 0]);
});

test("a full index keeps the newest messages, and asks for no older ones", () => {
  const index = new VectorIndex(50_000);
  const ids = Array.from({ length: 100 }, (_, id) => id);
  // An import is embedded newest first, and play then goes on from it.
  for (const id of [...ids.slice(0, 80).reverse(), ...ids.slice(80)]) {
    const message = round(id, "Words.");
    index.put(message, storeVectors(message, "mini", [Array(600).fill(1)]));
    expect(index.bytes).toBeLessThanOrEqual(50_000);
  }
  const cosineOf = index.comparer("mini", quantise(Array(600).fill(1)));
  const kept = ids.filter((id) => cosineOf(id, 0) > 0);
  expect(kept.length).toBeGreaterThan(35);
  expect(kept).toEqual(ids.slice(-kept.length));
  expect(ids.filter((id) => index.lacks(id, SPACE))).toEqual([]);
});

test("the names of who is present are left out of a query", () => {
  const queries = [{ text: "Where did Will bury Old Tom’s old will?", weight: 1 }];
  const search = { queries, present: ["Will", "Old Tom"], onlyGoodMatches: true };
  expect(meaningQueries(search, [{ numbers: 0 }])).toEqual(["Where did bury old will?"]);
});

test("the more vectors a story has, the more of a round's lines are joined, questions first", () => {
  const lines = ["Onions.", "Hello!", "Turnips.", "Radishes.", "Any leeks?"];
  const queries = [...lines.map((text) => ({ text, weight: 1 })), { text: "Kale.", weight: 0.3 }];
  const at = (numbers) => meaningQueries({ queries, onlyGoodMatches: true }, [{ numbers }]);
  expect(at(0)).toEqual(["Any leeks?", "Onions.", "Turnips.", "Radishes."]);
  expect(at(8e6)).toEqual(["Any leeks?\nOnions.", "Turnips.\nRadishes."]);
  expect(at(24e6)).toEqual(["Any leeks?\nOnions.\nTurnips.\nRadishes."]);
});

test("in a long story, the rough first pass keeps the one near passage", async () => {
  const dice = seededDice("vectors");
  const random = () => Array.from({ length: 100 }, () => dice() - 0.5);
  const query = random();
  const [words, index] = [new WordIndex(), new VectorIndex()];
  for (let id = 0; id < 5000; id++) {
    const message = { ...round(id, "Words."), parent: id > 0 ? id - 1 : null, at: 0 };
    const vector = id === 1234 ? random().map((it, at) => it + query[at]) : random();
    words.put(message);
    index.put(message, storeVectors(message, "mini", [vector]));
  }
  const branch = words.branch(4999, "writer", () => false);
  const asked = { model: "mini", vectors: [query] };
  const { scores } = await inSlices(addMeaning(branch, new Float32Array(5000), [index], asked));
  expect(scores.indexOf(Math.max(...scores))).toBe(1234);
  expect(scores.filter((it) => it > 0).length).toBeLessThan(2500);
});
