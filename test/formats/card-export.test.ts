import fc from "fast-check";
import { expect, test } from "vitest";
import { writeCardJson, writeCardPng } from "../../src/formats/card/write.ts";
import { readCardFile } from "../../src/formats/card-file.ts";
import { findTextChunk, readTextChunk, splitPng } from "../../src/formats/png.ts";
import { readPortrait } from "../../src/formats/portrait.ts";
import { cardSchema } from "../../src/story/card.ts";
import { FULL_CARD, figure, json, readCard, v3 } from "../support/cards.ts";

const exported = (source) => JSON.parse(String(writeCardJson(readCard(json(source)), Infinity)));
const stored = (value) => JSON.parse(JSON.stringify(value));

const text = fc.string({ unit: "binary" }).map((some) => some.replaceAll("\r", ""));
const words = text.map((some) => `x${some}`);
const name = fc.stringMatching(/^[\wé界*]{1,9}( [\w']{1,9})?$/u);
const unknownKeys = fc.dictionary(
  fc.string().map((key) => `x_${key}`),
  fc.jsonValue({ maxDepth: 3 }),
  { maxKeys: 3 },
);
const withUnknownKeys = (known, requiredKeys = []) =>
  fc.tuple(fc.record(known, { requiredKeys }), unknownKeys).map(([a, b]) => ({ ...a, ...b }));

const entry = withUnknownKeys({
  keys: fc.array(text),
  content: text,
  enabled: fc.boolean(),
  insertion_order: fc.integer(),
  position: fc.constantFrom("before_char", "after_char"),
  extensions: unknownKeys,
});

const { mood, interactive } = FULL_CARD.data.extensions.orb.fragments;
const unusable = [7, { id: "moods", label: "Reserved" }];
const fragments = fc
  .tuple(fc.subarray(mood), fc.subarray(interactive), fc.subarray(unusable))
  .map(([moods, good, bad]) => {
    const twins = good.slice(0, bad.length).map((item) => ({ ...item, label: "Twin" }));
    const lists = { mood: moods, interactive: [...good, ...bad, ...twins] };
    const card = readCard(json(v3({ extensions: { orb: { fragments: lists } } })));
    return { fragments: card.fragments, unusableFragments: card.unusableFragments };
  });

const anyCard = fc
  .tuple(
    fc.record({
      ...{ name, nickname: fc.oneof(name, fc.constant("")), profile: text, description: text },
      ...{ personality: text, scenario: text, greeting: text, examples: text },
      ...{ systemPrompt: text, postHistory: text, creatorNotes: text },
      alternateGreetings: fc.array(words),
      groupGreetings: fc.array(words),
      avatarUrl: fc.constantFrom("", "https://example.com/a.png"),
      characterBook: fc.option(
        withUnknownKeys({ name: text, entries: fc.array(entry, { maxLength: 3 }) }, ["entries"]),
        { nil: undefined },
      ),
      extensions: withUnknownKeys({
        orb: fc.record({ theme: text }),
        troupe: fc.record({ later: text }),
      }),
      unread: withUnknownKeys({
        tags: fc.array(text, { minLength: 1 }),
        creator: words,
        creation_date: fc.nat(),
      }),
      unreadBeside: unknownKeys,
    }),
    fragments,
  )
  .map(([fields, lists]) => cardSchema.parse(stored({ ...fields, ...lists })));

async function copyIn(png, keyword) {
  return Buffer.from(
    String(await readTextChunk(findTextChunk(splitPng(png).chunks, keyword), 2 ** 20)),
    "base64",
  );
}

test("export then import gives the same card and picture", async () => {
  const portrait = await readPortrait(await figure());
  await fc.assert(
    fc.asyncProperty(anyCard, fc.constantFrom(portrait, undefined), async (card, picture) => {
      expect((await readCardFile(writeCardJson(card, Infinity))).card).toEqual(card);

      const png = await writeCardPng(card, picture?.full);
      const back = await readCardFile(png);
      expect(back.card).toEqual(card);
      expect(back.picture?.hash).toBe(picture?.hash);
      expect(readCard(await copyIn(png, "chara"))).toEqual(card);
    }),
    { seed: 1, numRuns: 80 },
  );
});

test("a PNG holds a V2 and a V3 copy, before its end", async () => {
  const png = await writeCardPng(readCard(json(FULL_CARD)));
  const types = splitPng(png).chunks.map(({ type }) => type);
  expect(types.slice(-2)).toEqual(["tEXt", "IEND"]);

  const older = JSON.parse(await copyIn(png, "chara"));
  expect(older).toMatchObject({ spec: "chara_card_v2", spec_version: "2.0", talkativeness: "0.5" });
  expect([older.data.nickname, older.data.extensions.orb.v3.nickname]).toEqual([undefined, "Bo"]);
  expect(JSON.parse(await copyIn(png, "ccv3"))).toMatchObject(FULL_CARD);
});

test("a loosely typed card goes out in strict types", () => {
  const entries = {
    0: { keys: "oar, pole", content: 7, enabled: "false", position: "4", priority: null },
    1: { keys: ["fog"], insertion_order: "10", position: "after_char_defs", constant: "sure" },
  };
  const loose = { name: 47, scenario: null, tags: "a, b", character_version: 2, extensions: [] };
  expect(exported({ ...loose, character_book: { scan_depth: "3", entries } }).data).toEqual({
    ...{ name: "47", description: "", personality: "", scenario: "", first_mes: "", creator: "" },
    ...{ mes_example: "", system_prompt: "", post_history_instructions: "", creator_notes: "" },
    ...{ alternate_greetings: [], group_only_greetings: [], extensions: {} },
    ...{ tags: ["a", "b"], character_version: "2" },
    character_book: {
      scan_depth: 3,
      entries: [
        {
          keys: ["oar", "pole"],
          content: "7",
          enabled: false,
          position: "after_char",
          extensions: { position: 4 },
        },
        { keys: ["fog"], insertion_order: 10, position: "after_char", constant_as_written: "sure" },
      ],
    },
  });
});

test("fragments that cannot act go out as they came, behind the others", () => {
  const lists = { interactive: [unusable[1], interactive[0]], later: [1] };
  const { data } = exported(v3({ extensions: { orb: { fragments: lists } } }));
  expect(data.extensions.orb.fragments).toEqual({
    mood: [],
    interactive: [expect.objectContaining(interactive[0]), unusable[1]],
    later: [1],
  });
});
