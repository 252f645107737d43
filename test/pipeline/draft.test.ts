import { expect, test } from "vitest";
import { Draft } from "../../src/pipeline/writer/draft.ts";

const WORDS = Array.from({ length: 400 }, (_, at) => ` word${at}`);
const WHOLE = WORDS.join("").trim();

const GUARDS = {
  who: { speaker: ["Mirel"], others: ["Ana"] },
  flaws: { doubts: () => false, rulesOut: () => false },
  instructions: { before: (text) => ({ kept: text }) },
};

/** Each text that the table is given, when a word comes every so many milliseconds. */
async function draftsAt(msPerWord) {
  let now = 0;
  async function* stream() {
    for (const text of WORDS) {
      now += msPerWord;
      yield { type: "text", text };
    }
    yield { type: "done" };
  }
  const draft = new Draft({ name: "Mirel" }, GUARDS, { now: () => now });
  const drafts = [];
  for await (const { text } of draft.read(stream())) drafts.push(text);
  return drafts;
}

test("a slow model's draft grows by every word", async () => {
  expect(await draftsAt(500)).toHaveLength(WORDS.length);
});

test.each([0, 20])(
  "at %i ms a word it grows in steps, from its first word to its last",
  async (ms) => {
    const drafts = await draftsAt(ms);
    expect(drafts.slice(0, 2)).toEqual(["word0", "word0 word1"]);
    expect(drafts.length).toBeLessThan(WORDS.length / 7);
    expect(drafts.length).toBeGreaterThan(WORDS.length / 10);
    expect(drafts.at(-1)).toBe(WHOLE);
  },
);
