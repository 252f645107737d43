import { expect, test } from "vitest";
import { findFixation } from "../../../src/story/prose/fixation.ts";
import { narrationOf } from "../../../src/story/prose/narration.ts";

const texts = (text, spans) => spans.map(({ start, end }) => text.slice(start, end));

test.each([
  ['"Go," she said. "Now."', ["she said."]],
  ["*She nods.* “It’s ‘fine’.” He goes.", ["*She nods.*", "He goes."]],
  ["'I don't know,' he said. The dogs' bowls were dry.", ["he said. The dogs' bowls were dry."]],
  ["« Reste », dit-elle. «Non.»", [", dit-elle."]],
  ["„Bleib“, sagte sie. »Nein.« Er ging.", [", sagte sie.", "Er ging."]],
  ["彼は「『雨』だ」と言った。", ["彼は", "と言った。"]],
  ['她说"走吧"然后走了。', ["她说", "然后走了。"]],
  ['He began. "It rained.\n\n"Then it stopped." He sat.', ["He began.", "He sat."]],
  ['"It was cut off\nShe waits.', ["She waits."]],
  ["— Привет, — сказал он.\nОна кивнула.", ["Она кивнула."]],
  ["He is 6'2\" and 'tis no lie.", ["He is 6'2\" and 'tis no lie."]],
  ["", []],
])("the narration of %j is %j", (text, expected) => {
  expect(texts(text, narrationOf(text))).toEqual(expected);
});

const EYES = [
  "Mara looked up slowly, and her green eyes narrowed.",
  'Mara looked at the door slowly. "No." Her green eyes were cold.',
  "Slowly, Mara looked away with one green eye shut.",
];
const DRAFT =
  'Mara looked down slowly. "My eyes are fine," she said, her green eyes wet. Dawn came.';
function nominate(draft, earlierReplies, scene = {}) {
  const found = findFixation(draft, {
    earlierReplies,
    playersText: "",
    names: ["Mara"],
    ...scene,
  });
  return found && { ...found, spans: texts(draft, found.spans) };
}

test("the detail is nominated, with the narration that holds it", () => {
  expect(nominate(DRAFT, [...EYES, "He left."])).toEqual({
    word: "eyes",
    replies: 3,
    spans: ["she said, her green eyes wet."],
  });
});

test.each([
  ["too few replies hold it", DRAFT, [...EYES.slice(1), "He left."], {}],
  ["the replies have moved on", DRAFT, [...EYES, "He left.", "It was late."], {}],
  ["the draft only speaks of it", 'Mara looked up slowly. "Green eyes?"', EYES, {}],
  ["the replies only spoke of it", DRAFT, EYES.map((reply) => `She said, “${reply}”`), {}],
  ["a player just brought it up", DRAFT, EYES, { playersText: "Is that a green eye?" }],
  ["it is a name", DRAFT, EYES, { names: ["Mára", "Green Eyes"] }],
  [
    "long replies only touch on it",
    DRAFT,
    EYES.map((reply) => reply + " It was so.".repeat(80)),
    {},
  ],
  ["the language is unknown", "Hän katsoi ulos.", Array(4).fill("Hän katsoi ovea."), {}],
])("nothing is nominated when %s", (_, draft, replies, scene) => {
  expect(nominate(draft, replies, scene)).toBeUndefined();
});

test.each([
  [
    "lluvia",
    "Ella mira la lluvia.",
    "La lluvia no cesa.",
    "Él entra con la lluvia.",
    "Hay lluvia en el patio.",
  ],
  [
    "pluie",
    "Elle regarde la pluie.",
    "La pluie ne cesse pas.",
    "Il entre avec la pluie.",
    "La pluie est froide.",
  ],
  [
    "Regen",
    "Sie sah in den Regen.",
    "Der Regen blieb.",
    "Er kam mit dem Regen.",
    "Der Regen war kalt.",
  ],
  ["眼睛", "她的眼睛亮了。", "他看着她的眼睛。", "她闭上了眼睛。", "她的眼睛是红的。"],
  ["瞳", "彼女の瞳が光った。", "彼は瞳を見た。", "瞳が揺れた。", "彼女の瞳は青い。"],
])("%s is nominated in its language", (word, draft, ...replies) => {
  expect(nominate(draft, replies)).toEqual({ word, replies: 3, spans: [draft] });
});
