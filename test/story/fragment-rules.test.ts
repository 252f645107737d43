import { expect, test } from "vitest";
import { STARTER_FRAGMENTS } from "../../src/content/starter-fragments.ts";
import {
  advanceCooldowns,
  cooldownKeys,
  cooldownLeft,
  NO_COOLDOWNS,
} from "../../src/story/fragments/cooldowns.ts";
import { freeId, mergeFragments } from "../../src/story/fragments/lists.ts";
import {
  assertValid,
  newFragment,
  problemsWith,
  textLost,
  withType,
} from "../../src/story/fragments/rules.ts";
import { withQuestion } from "../../src/story/fragments/types/decision.ts";

const YES_NO = {
  question: "noul",
  resolution: "threshold",
  threshold: 0.5,
  outcomes: [
    { name: "true", meaning: "It succeeds.", guidance: "" },
    { name: "false", meaning: "It fails.", guidance: "" },
  ],
};
const fresh = (type) => newFragment(type, "ford", "Ford");
const make = (type, fields) => ({ ...fresh(type), ...(type === "decision" && YES_NO), ...fields });
const faulty = (fragment) => problemsWith(fragment).map(({ field }) => field);
const outcomes = (...names) => names.map((name) => ({ name, meaning: `Is ${name}`, guidance: "" }));
const numbered = (count) => outcomes(...Array.from({ length: count }, (_, n) => String(n)));
const choice = { question: "choice", resolution: "argmax", threshold: null };
const score = { ...choice, question: "score" };
const INTERACTIVE = [
  "string",
  "array",
  "feedback",
  "state",
  "post_processing",
  "rewrite",
  "decision",
];

test("starters and new fragments are valid, and stay so under any other type", () => {
  const all = [...INTERACTIVE.map(fresh), make("state", { inject: "off" })];
  const retyped = all.flatMap((one) => INTERACTIVE.map((type) => withType(one, type)));
  expect([...STARTER_FRAGMENTS, make("mood"), ...retyped].flatMap(problemsWith)).toEqual([]);
});

test.each([
  ["string", { id: "Ford" }, ["id"]],
  ["string", { id: "-ford" }, ["id"]],
  ["string", { id: "f".repeat(64) }, []],
  ["string", { id: "f".repeat(65) }, ["id"]],
  ["state", { id: "retire" }, ["id"]],
  ["mood", { id: "retire" }, []],
  ["mood", { label: " \n" }, ["label"]],
  ["mood", { label: "x".repeat(201), promptText: "x".repeat(50_001) }, []],
  ["array", { cooldown: 50 }, []],
  ["array", { cooldown: 51 }, ["cooldown"]],
  ["array", { cooldown: 1.5 }, ["cooldown"]],
  ["post_processing", { gate: "x".repeat(2001), gateReplies: 10 }, []],
  ["post_processing", { gateReplies: 11 }, ["gateReplies"]],
  ["decision", { situation: "", instructions: " " }, ["situation", "instructions"]],
  ["decision", { threshold: 0 }, []],
  ["decision", { threshold: null }, ["threshold"]],
  ["decision", { threshold: Number.NaN }, ["threshold"]],
  ["decision", { resolution: "roll" }, ["threshold"]],
  ["decision", { minConfidence: 0 }, ["minConfidence"]],
  ["decision", { outcomes: outcomes("yes", "no") }, ["outcomes"]],
  ["decision", { ...choice, minConfidence: 1.1 }, ["minConfidence"]],
  ["decision", { ...choice, resolution: "nearest" }, ["resolution"]],
  ["decision", { ...choice, outcomes: numbered(1) }, ["outcomes"]],
  ["decision", { ...choice, outcomes: numbered(255) }, []],
  ["decision", { ...choice, outcomes: numbered(256) }, ["outcomes"]],
  ["decision", { ...choice, outcomes: outcomes("a", "a") }, ["name"]],
  ["decision", { ...choice, outcomes: outcomes("🎲".repeat(64), "x".repeat(65)) }, ["name"]],
  ["decision", { ...score, outcomes: numbered(10) }, []],
  ["decision", { ...score, outcomes: numbered(11) }, ["outcomes"]],
  ["decision", { ...score, outcomes: numbered(2), resolution: "gated" }, ["resolution"]],
])("case %#: a %s has problems in the right fields", (type, fields, expected) => {
  expect(faulty(make(type, fields))).toEqual(expected);
});

test.each([
  ["{{recent_history::1}} {{Recent_History::50}} {{description}}", true],
  ["{{pick::{{user}}::{{cast}}}} {{last_message}}", true],
  ["{{// {{recent_history::99}} }} `{{recent_history::0}}`", true],
  ["{{recent_history::0}}", false],
  ["{{recent_history::51}}", false],
  ["{{recent_history::many}}", false],
  ["{{recent_history::{{roll::1d6}}}}", false],
  ["{{random::a::{{last_message}}}}", false],
  ["{{pick:a,{{reverse:{{description}}}}}}", false],
])("the Situation %s is valid: %s", (situation, valid) => {
  expect(faulty(make("decision", { situation }))).toEqual(valid ? [] : ["situation"]);
});

test("situation values stay in the Situation, and a refusal names the field and outcome", () => {
  const [yes, no] = outcomes("true", "false");
  const decision = make("decision", {
    instructions: "Is {{last_message}} true?",
    outcomes: [yes, { ...no, guidance: "Repeat {{description}}." }],
  });
  expect(() => assertValid(decision)).toThrow(
    /^Question: .*last_message.*\nWhat the story does: .*description.*“false”/,
  );
});

test("yes and no survive every change of question, and so does drawing by odds", () => {
  const start = make("decision", { resolution: "roll", threshold: null });
  const asScore = withQuestion(start, "score");
  expect(asScore.outcomes.map(({ meaning }) => meaning)).toEqual(["It fails.", "It succeeds."]);
  for (const between of [asScore, withQuestion(start, "choice")]) {
    expect(faulty(between)).toEqual([]);
    expect(withQuestion(between, "noul")).toEqual(start);
  }
});

test("only text that an author wrote counts as lost", () => {
  const three = make("decision", { ...choice, outcomes: outcomes("wade", "swim", "wait") });
  expect(textLost(three, withQuestion(three, "score"))).toEqual(["wade", "swim", "wait"]);
  expect(textLost(three, withQuestion(three, "noul"))).toContain("Is wait");
  expect(textLost(fresh("decision"), make("string"))).toEqual([]);
  expect(textLost(make("post_processing", { gate: "Long?" }), make("state"))).toEqual(["Long?"]);
});

test.each([
  ["Café au lait!", "cafe-au-lait"],
  ["Ford", "ford-2"],
  ["Moods", "moods-2"],
  ["信頼", "state"],
])("the label %s gives the id %s", (label, id) => {
  expect(freeId("state", label, [make("string")])).toBe(id);
});

test.each([
  ["abc", "b", "aBc"],
  ["abc", "x", "abcX"],
  ["abc", "bx", "aBcX"],
  ["abc", "xcayb", "XCAYB"],
  ["abc", "ca", "CbA"],
])("%s with %s imported is %s", (own, incoming, expected) => {
  const list = (ids, labels) => [...ids].map((id, at) => make("string", { id, label: labels[at] }));
  const result = mergeFragments(list(own, own), list(incoming, incoming.toUpperCase()));
  expect(result.map(({ label }) => label).join("")).toBe(expected);
});

test.each([1, 50])("a cooldown of %i rests for that many exchanges, and no more", (cooldown) => {
  const fragment = make("string", { cooldown });
  let cooldowns = advanceCooldowns({ ...NO_COOLDOWNS, acted: cooldownKeys([fragment]) });
  for (let left = cooldown; left >= 0; left--) {
    expect(cooldownLeft(cooldowns, fragment)).toBe(left);
    cooldowns = advanceCooldowns(cooldowns);
  }
});
