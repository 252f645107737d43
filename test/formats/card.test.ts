import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/lib/refusal.ts";
import { readCard } from "../support/cards.ts";

const read = (json) => readCard(Buffer.from(JSON.stringify(json)));
const v2 = (data, outer = {}) => ({
  spec: "chara_card_v2",
  spec_version: "2.0",
  ...outer,
  data: { name: "Brask", ...data },
});

test("maps a card's fields and keeps the rest", () => {
  const unread = { tags: ["sea"], character_version: "2", mood: null };
  const card = v2({
    nickname: "Bo",
    description: "{{char}} rows.",
    personality: "Gruff",
    scenario: "A ferry",
    first_mes: "Fare?",
    alternate_greetings: ["Mind the step."],
    mes_example: "<START>",
    system_prompt: "Be brief.",
    post_history_instructions: "Stay gruff.",
    creator_notes: "Have fun",
    avatar: "https://example.com/brask.png",
    group_only_greetings: ["All aboard."],
    character_book: { entries: [] },
    extensions: { mine: 1 },
    ...unread,
  });
  expect(read(card)).toEqual({
    name: "Brask",
    nickname: "Bo",
    description: "{{char}} rows.",
    personality: "Gruff",
    scenario: "A ferry",
    profile: "",
    greeting: "Fare?",
    alternateGreetings: ["Mind the step."],
    groupGreetings: ["All aboard."],
    examples: "<START>",
    systemPrompt: "Be brief.",
    postHistory: "Stay gruff.",
    creatorNotes: "Have fun",
    avatarUrl: "https://example.com/brask.png",
    portrait: "",
    characterBook: { entries: [] },
    unreadBeside: {},
    fragments: [],
    unusableFragments: [],
    extensions: { mine: 1 },
    unread,
  });
});

test.each([
  ["V1", { name: "Brask", first_mes: "Fare?" }, { greeting: "Fare?" }],
  ["a bare name and description", { name: "Brask", description: "Rows" }, { description: "Rows" }],
  ["V3", v2({ nickname: "Bo" }, { spec: "chara_card_v3" }), { nickname: "Bo" }],
  ["an unknown spec", v2({ scenario: "Fog" }, { spec: "tavern_ai" }), { scenario: "Fog" }],
  ["stale V1 copies", v2({ scenario: "" }, { name: "Old", scenario: "Old" }), { scenario: "" }],
  ["SillyTavern's notes", v2({}, { creatorcomment: "Hi" }), { creatorNotes: "Hi" }],
  ["nulls", v2({ scenario: null, alternate_greetings: null, extensions: null }), { scenario: "" }],
  ["a number", v2({ name: 47 }), { name: "47" }],
  ["one greeting", v2({ alternate_greetings: "Hm." }), { alternateGreetings: ["Hm."] }],
  [
    "CRLF",
    v2({ name: " Brask\r\nVane", scenario: "a\r\nb" }),
    { name: "Brask Vane", scenario: "a\nb" },
  ],
  ["Pygmalion's keys beside V1's", { name: "Brask", char_name: "Old", scenario: "" }, {}],
  [
    "Pygmalion",
    {
      char_name: "Brask",
      char_persona: "Rows",
      char_greeting: "Fare?",
      world_scenario: "Fog",
      example_dialogue: "Aye",
    },
    { description: "Rows", greeting: "Fare?", scenario: "Fog", examples: "Aye" },
  ],
  [
    "Agnai's text persona",
    {
      kind: "character",
      name: "Brask",
      description: "Mine",
      persona: { kind: "text", attributes: { text: ["Rows"] } },
    },
    { description: "Rows", creatorNotes: "Mine" },
  ],
  [
    "Agnai's traits and book",
    {
      name: "Brask",
      persona: {
        kind: "wpp",
        attributes: { trade: ["ferryman", "smuggler"], age: [60], pets: [] },
      },
      ...{ greeting: "Fare?", sampleChat: "Aye", alternateGreetings: ["Hm."] },
      ...{ systemPrompt: "Brief.", postHistoryInstructions: "Gruff." },
      characterBook: { entries: [{ keywords: ["oar"], entry: "Ash.", weight: 3, enabled: false }] },
    },
    {
      description: "trade: ferryman, smuggler\nage: 60",
      ...{ greeting: "Fare?", examples: "Aye", alternateGreetings: ["Hm."] },
      ...{ systemPrompt: "Brief.", postHistory: "Gruff." },
      characterBook: {
        entries: [{ keys: ["oar"], content: "Ash.", insertion_order: 3, enabled: false }],
      },
    },
  ],
  ["Orb's V2 copy", v2({ extensions: { orb: { v3: { nickname: "Bo" } } } }), { nickname: "Bo" }],
  ["joined tags", v2({ tags: "sea, fog," }), { unread: { tags: ["sea", "fog"] } }],
  ["a date as text", v2({ creation_date: "17" }), { unread: { creation_date: 17 } }],
  ["a mistyped creator", v2({ creator: { id: 1 } }), { unread: { creator_as_written: { id: 1 } } }],
])("reads %s", (_, json, expected) => {
  expect(read(json)).toMatchObject({ name: "Brask", ...expected });
});

test.each(["none", "http://example.com/a.png", "data:image/png;base64,AA"])(
  "the avatar %j is kept but not used",
  (avatar) => {
    expect(read(v2({}, { avatar }))).toMatchObject({ avatarUrl: "", unreadBeside: { avatar } });
  },
);

test.each([
  [[v2({})], /not a character card.*list/],
  [{ name: "app", description: "A tool", version: "1.0.0" }, /not a character card/],
  [v2({ name: " " }), /no name/],
  [v2({ name: "x".repeat(81) }), /`name` is too long: 81/],
  [v2({ description: { a: 1 } }), /`description` must be text/],
  [v2({ alternate_greetings: [{}] }), /`alternate_greetings` must be text/],
  [v2({ extensions: "none" }), /`extensions` must be an object/],
  [{ spec: "chara_card_v2", data: "Brask" }, /`data`/],
  [{ name: "Harbour", entries: {} }, /lorebook/],
  [{ spec: "lorebook_v3", data: { name: "Harbour" } }, /lorebook/],
  [{ name: "Brask", mes: "Aye." }, /chat file/],
  [{ kind: "character", name: "Brask", persona: { attributes: { a: [{}] } } }, /`persona/],
  [v2({ character_book: "Harbour" }), /`character_book` must be an object/],
])("refuses %j", (json, message) => {
  expect(() => read(json)).toThrow(Refusal);
  expect(() => read(json)).toThrow(message);
});

test("odd values are read or refused, never a fault", () => {
  const key = fc.constantFrom("name", "scenario", "alternate_greetings", "extensions", "avatar");
  fc.assert(
    fc.property(fc.dictionary(key, fc.jsonValue()), (data) => {
      try {
        read(v2(data));
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
