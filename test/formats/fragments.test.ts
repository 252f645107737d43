import fc from "fast-check";
import { expect, test } from "vitest";
import { readFragments, writeFragments } from "../../src/formats/fragments.ts";
import { Refusal } from "../../src/lib/refusal.ts";
import { fragmentSchema, keyOf, TYPE_NAMES } from "../../src/story/fragments/fragment.ts";
import { moodsFirst } from "../../src/story/fragments/lists.ts";
import { newFragment, problemsWith, withType } from "../../src/story/fragments/rules.ts";
import {
  QUESTIONS,
  withOutcomes,
  withResolution,
} from "../../src/story/fragments/types/decision.ts";
import { readCard } from "../support/cards.ts";

const bytes = (json) => Buffer.from(typeof json === "string" ? json : JSON.stringify(json));
const read = (json) => readFragments(bytes(json));
const item = (fields) => ({ id: "tide", label: "Tide", ...fields });
const one = (fields) => read({ interactive: [item(fields)] });
const card = (fragments, orb = {}) => ({
  spec: "chara_card_v2",
  data: { name: "Brask", extensions: { orb: { ...orb, fragments } } },
});
const names = ({ outcomes }) => outcomes.map(({ name }) => name);

const noul = {
  field_type: "decision",
  decision_state_template: "{{last_message}}",
  decision_instructions: "Is the tide out?",
  decision_criteria: { false: "In", true: "Out" },
  decision_outputs: { true: "Show the sands.", false: "" },
  decision_threshold: 0.7,
};
const choice = {
  ...noul,
  decision_type: "choice",
  decision_resolution: "gated",
  decision_threshold: null,
};

test.each([
  [{}, { type: "string", enabled: true, description: "", cooldown: 0, required: false }],
  [{ description: null, field_type: null, cooldown_turns: null }, { description: "" }],
  [{ enabled: null }, { enabled: false }],
  [
    { enabled: 0, required: 1 },
    { enabled: false, required: true },
  ],
  [{ field_type: "state" }, { mode: "value", update: "after_reply", inject: "both" }],
  [{ field_type: "post_processing" }, { gate: "", gateReplies: 0 }],
  [{ field_type: "post_processing", recast_gate_replies: 3 }, { gateReplies: 3 }],
  [{ state_mode: null }, { unread: { state_mode: null } }],
  [
    noul,
    {
      question: "noul",
      inject: "both",
      resolution: "threshold",
      threshold: 0.7,
      minConfidence: null,
      outcomes: [
        { name: "true", meaning: "Out", guidance: "Show the sands." },
        { name: "false", meaning: "In", guidance: "" },
      ],
    },
  ],
])("reads case %# without remark", (fields, expected) => {
  expect(one(fields)).toMatchObject({ fragments: [expected], remarks: [] });
});

test.each([
  [{ cooldown_turns: 99 }, { cooldown: 50 }, /`cooldown_turns` is 99, and is read as 50/],
  [{ cooldown_turns: -1 }, { cooldown: 0 }, /read as 0/],
  [{ cooldown_turns: 2.5 }, { cooldown: 0 }, /read as 0/],
  [{ cooldown_turns: "3" }, { cooldown: 0 }, /the text “3”, and is read as 0/],
  [{ enabled: "false" }, { enabled: true }, /the text “false”, and is read as true/],
  [{ field_type: "table" }, { type: "string" }, /`table`, and is read as `string`/],
  [{ field_type: "state", state_mode: "list" }, { mode: "value" }, /`state_mode`/],
  [{ field_type: "state", required: true }, { required: true }, /`required` counts only/],
  [
    { field_type: "progressive", state_inject: "off" },
    { type: "state", mode: "value", update: "before_writer", inject: "both" },
    /read as `state`.*`state_inject` is `off`/,
  ],
  [{ field_type: "direction_note" }, { mode: "entries", update: "after_reply" }, /`state`/],
  [
    { field_type: "direction_note", direction_note_timing: "pre_writer" },
    { mode: "entries", update: "before_writer" },
    /`state`/,
  ],
  [
    { field_type: "recast", recast_gate: "New?", post_processing_gate: "Old?" },
    { type: "post_processing", gate: "New?" },
    /`post_processing_gate` is dropped/,
  ],
  [
    { field_type: "rewrite", gate_question: "Long?", gate_replies: 11 },
    { type: "rewrite", gate: "Long?", gateReplies: 10 },
    /`gate_replies` is 11/,
  ],
  [{ scope: "player" }, { unread: { scope: "player" } }, /not acted on: `scope`/],
  [{ ...noul, decision_placement: "after_director" }, {}, /read as `before_director`/],
])("says how it reads case %#", (fields, expected, remark) => {
  expect(one(fields)).toMatchObject({
    fragments: [expected],
    remarks: [expect.stringMatching(remark)],
  });
});

test("remarks on a misspelt list and a repeated key", () => {
  const { remarks } = read('{"moods": [], "interactive": [{"id": "a", "label": "A", "id": "b"}]}');
  expect(remarks.join("\n")).toMatch(/`moods` is not read.*\n“A”: `id` is given twice/);
});

test.each([
  [{ id: undefined }, "id"],
  [{ id: "speaking_plan" }, "id"],
  [{ id: "fine" }, "id"],
  [{ description: ["a"] }, "description"],
  [{ ...noul, decision_type: "dice" }, "decision_type"],
  [{ ...noul, decision_inject: "off" }, "decision_inject"],
  [{ ...noul, decision_placement: "last" }, "decision_placement"],
  [{ ...noul, decision_instructions: undefined }, "decision_instructions"],
  [{ ...noul, decision_state_template: "{{recent_history::51}}" }, "decision_state_template"],
  [{ ...noul, decision_state_template: "{{scene_guidance}}" }, "decision_state_template"],
  [{ ...noul, decision_threshold: undefined }, "decision_threshold"],
  [{ ...noul, decision_threshold: "0.5" }, "decision_threshold"],
  [{ ...noul, decision_resolution: "roll" }, "decision_threshold"],
  [{ ...noul, decision_confidence_floor: 0.2 }, "decision_confidence_floor"],
  [{ ...noul, decision_criteria: "{broken" }, "decision_criteria"],
  [{ ...noul, decision_criteria: { true: "Out", false: " " } }, "decision_criteria"],
  [{ ...noul, decision_outputs: { true: "" } }, "decision_outputs"],
  [{ ...noul, decision_outputs: { true: "", false: "", maybe: "" } }, "decision_outputs"],
  [{ ...choice, decision_resolution: null }, "decision_resolution"],
  [{ ...choice, decision_type: "score", decision_resolution: "nearest" }, "decision_criteria"],
])("refuses case %#, naming the item and the key", (fields, key) => {
  const file = { interactive: [{ id: "fine", label: "Fine" }, item(fields)] };
  expect(() => read(file)).toThrow(`Item 2 of interactive, “Tide”: \`${key}\``);
});

test.each([
  [[item({})], /holds no fragments/],
  [card(undefined), /holds no fragments/],
  [{ mood: {} }, /mood list: It must be a list/],
  [{ mood: [null] }, /Item 1 of mood: It must be an object/],
])("refuses the file %j", (file, message) => {
  expect(() => read(file)).toThrow(message);
});

const BACKWARDS = '{"2": "Two", "1": "One", "__proto__": "Odd"}';
const withBackwardOptions = (wrap, criteria, fields = {}) =>
  JSON.stringify(
    wrap({
      interactive: [
        item({ ...choice, decision_criteria: "@", decision_outputs: BACKWARDS, ...fields }),
      ],
    }),
  ).replace('"@"', criteria);

test.each([BACKWARDS, JSON.stringify(BACKWARDS)])("options keep their order in %s", (criteria) => {
  const { fragments } = read(withBackwardOptions((lists) => lists, criteria));
  expect(names(fragments[0])).toEqual(["2", "1", "__proto__"]);
  expect(writeFragments(fragments)).toMatch(/"decision_criteria": \{\s+"2": "Two",\s+"1": "One"/);
  expect(readCard(bytes(withBackwardOptions(card, criteria))).fragments).toEqual(fragments);
});

test("an unusable decision's options keep their order through storage", () => {
  const file = withBackwardOptions(card, BACKWARDS, { id: "Bad" });
  const [{ source }] = JSON.parse(JSON.stringify(readCard(bytes(file)).unusableFragments));
  expect(names(one({ ...source, id: "good" }).fragments[0])).toEqual(["2", "1", "__proto__"]);
});

test("a card keeps bad items, duplicates and those past the 50th apart, with the cause", () => {
  const mood = [7, ...Array.from({ length: 50 }, (_, n) => ({ id: `m${n}`, label: `M${n}` }))];
  const interactive = [item({ label: "Off", enabled: false }), item({}), item({ label: "Late" })];
  const brask = readCard(bytes(card({ mood, interactive }, { theme: "sea" })));

  expect(brask.fragments).toHaveLength(50);
  expect(brask.fragments.at(-1).label).toBe("Tide");
  expect(brask.extensions).toEqual({ orb: { theme: "sea" } });
  const because = (cause) => expect.stringContaining(cause);
  expect(brask.unusableFragments).toEqual([
    { list: "mood", name: "Item 1 of mood", problem: because("an object"), source: 7 },
    { list: "mood", name: "M49", problem: because("first 50"), source: mood[50] },
    { list: "interactive", name: "Off", problem: because("duplicate"), source: interactive[0] },
    { list: "interactive", name: "Late", problem: because("duplicate"), source: interactive[2] },
  ]);
});

test("a leftover key does not outrank the gate of a fragment that changed type", () => {
  const [field] = one({ recast_gate: "Stale?", scope: "player" }).fragments;
  const edited = { ...withType(field, "post_processing"), gate: "Fresh?" };
  expect(read(writeFragments([edited])).fragments).toMatchObject([
    { gate: "Fresh?", unread: { scope: "player" } },
  ]);
});

const text = fc.string({ unit: "binary" });
const words = text.map((some) => `x${some}`);
const share = fc.nat(100).map((percent) => percent / 100);
const anyFragment = fc
  .record({
    type: fc.constantFrom(
      "mood",
      "string",
      "array",
      "feedback",
      "state",
      "post_processing",
      "rewrite",
      "decision",
    ),
    id: fc.stringMatching(/^[a-z0-9][a-z0-9_-]{0,4}$/),
    ...{ label: words, situation: words, instructions: words },
    ...{
      description: text,
      injectionLabel: text,
      promptText: text,
      negativePrompt: text,
      gate: text,
    },
    ...{
      enabled: fc.boolean(),
      required: fc.boolean(),
      cooldown: fc.nat(50),
      gateReplies: fc.nat(10),
    },
    mode: fc.constantFrom("value", "entries"),
    update: fc.constantFrom("after_reply", "before_writer", "manual"),
    inject: fc.constantFrom("director", "writer", "both"),
    scope: fc.constantFrom("scene", "player"),
    visibility: fc.constantFrom("owner", "table"),
    question: fc.constantFrom("noul", "choice", "score"),
    outcomes: fc.uniqueArray(
      fc.record({ name: fc.oneof(fc.nat(9).map(String), words), meaning: words, guidance: text }),
      { minLength: 2, maxLength: 10, selector: ({ name }) => name },
    ),
    ...{ policy: fc.nat(5), threshold: share, minConfidence: fc.option(share) },
    unread: fc.dictionary(fc.constantFrom("reach", "audience", "7"), fc.oneof(text, share)),
  })
  .map((drawn) => {
    const { resolutions } = QUESTIONS[drawn.question];
    const yesNo = drawn.outcomes.slice(0, 2).map((it, at) => ({ ...it, name: String(at === 0) }));
    const asked =
      drawn.question === "noul"
        ? { ...drawn, outcomes: yesNo, minConfidence: null }
        : withOutcomes(drawn, drawn.outcomes);
    return fragmentSchema.parse(
      withResolution(asked, resolutions[drawn.policy % resolutions.length]),
    );
  });

test("export then import gives the same fragments", () => {
  fc.assert(
    fc.property(fc.uniqueArray(anyFragment, { selector: keyOf }).map(moodsFirst), (fragments) => {
      expect(read(writeFragments(fragments)).fragments).toEqual(fragments);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("odd values are refused or give a valid fragment, and never fail a card", () => {
  const keys = [...Object.keys(choice), "id", "label", "enabled", "cooldown_turns", "required"];
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...keys), fc.jsonValue(), { maxKeys: 2 }), (odd) => {
      const file = card({ interactive: [item({ ...choice, ...odd })] });
      const { fragments, unusableFragments } = readCard(bytes(file));
      expect(fragments.length + unusableFragments.length).toBe(1);
      expect(fragments.flatMap(problemsWith)).toEqual([]);
      if (fragments.length === 0) expect(() => read(file)).toThrow(Refusal);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(TYPE_NAMES)("a new %s fragment is exported and imported as itself", (type) => {
  const fragments = [newFragment(type, "ford", "Ford")];
  expect(readFragments(Buffer.from(writeFragments(fragments)))).toEqual({ fragments, remarks: [] });
});
