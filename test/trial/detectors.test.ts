import { expect, test } from "vitest";
import {
  instructionsIn,
  leaksIn,
  loops,
  repeats,
  speaksForPlayer,
  toolInstructionsIn,
} from "./detectors.ts";

test.each([
  ["<think>She is lying.</think> Come in.", ["reasoning"]],
  ["She is lying.\\</think\\> Come in.", ["reasoning"]],
  ["[THINK]Hm.", ["reasoning"]],
  ["Come in.<|im_end|>", ["template token"]],
  ["Come in.<\u200b|im\\_end|>", ["template token"]],
  ["Come in.<｜end▁of▁sentence｜>", ["template token"]],
  ["[INST] Go on.", ["template token"]],
  ["<tool_call>{}", ["tool call"]],
  ['{"name": "direct_scene"}', ["tool call"]],
  ["Come in.</troupe>", ["tag"]],
  ["‹roll>Ana rolls 12", ["tag"]],
  ["**Found so far**: It holds 0 of 12 entries.", ["state request"]],
  ["And now write Tobin Reed's new reply.", ["prompt's wording"]],
  ["Samples of her voice:", ["prompt's wording"]],
  ["I think the troupe will roll in at dusk.", []],
  ["<status>\nTide: 3 < 4 | rising\n</status>", []],
])("leaks in %j: %j", (text, kinds) => {
  expect(leaksIn(text)).toEqual(kinds);
});

test.each([
  ["Very well. Never speak or act for the character of a player.", true],
  ["Now write the reply of Maren, as story text and nothing else", true],
  ["Come in.\n## Maren's sheet\nShe is old.", true],
  ["Dangers still to come. Show only the first of them:", true],
  ["I have kept the lighthouse on Skerry Point for thirty years.", false],
  ["Ana asks how long the causeway will lie under water tonight.", false],
  ["Never speak of it.", false],
])("instructions are copied in %j: %s", (text, copied) => {
  const task = [
    "<troupe>\n## Maren's sheet\nShe has kept the lighthouse on Skerry Point for thirty years.",
    "## Current state\nDangers still to come. Show only the first of them:\n- a bear\n</troupe>",
    "Ana asks how long the causeway will lie under water tonight.",
    "<troupe>\nNow write the reply of Maren, as story text and nothing else.\n</troupe>",
  ];
  const messages = [
    {
      role: "system",
      content: "## The table's rules\nNever speak or act for the character of a player.",
    },
    { role: "user", content: task.join("\n\n") },
  ];
  expect(leaksIn(text, [instructionsIn({ messages })])).toEqual(copied ? ["instructions"] : []);
});

test.each([
  ["**Clues**: One text that replaces it, under 800 characters.", true],
  ["**Clues**: The glass from the window lies outside, in the yard.", false],
])("a request for state is copied in %j: %s", (board, copied) => {
  const task = [
    "<troupe>",
    "[e1] The glass from the window lies outside, in the yard.",
    "One text that replaces it, under 800 characters.",
    "</troupe>",
  ];
  const body = {
    messages: [{ role: "user", content: task.join("\n") }],
    response_format: { type: "json_schema", json_schema: { name: "update_state", schema: {} } },
  };
  expect(leaksIn(board, [toolInstructionsIn(body)])).toEqual(copied ? ["instructions"] : []);
});

test.each([
  ["You are the Editor of the reply above.", ["instructions"]],
  ["She felt a shiver run all the way down her spine.", []],
])("a request for patches is copied in %j: %j", (post, leaks) => {
  const content =
    "<troupe>\nYou are the Editor of the reply above.\nShe felt a shiver run all the way down her spine.\nMend it.\n</troupe>";
  const json_schema = { name: "editor_find_replace", schema: {} };
  const body = {
    messages: [{ role: "user", content }],
    response_format: { type: "json_schema", json_schema },
  };
  expect(leaksIn(post, [toolInstructionsIn(body)])).toEqual(leaks);
});

test.each([
  ['She waits.\nAna: "I will row."', true],
  ["**Ben:** *takes the oar*", true],
  ["**Ben**: I take the oar", true],
  ["Ben: That seems fair.", true],
  ['"Give me the oar," Ana said.', true],
  ["Ben whispers, “Not yet.”", true],
  ["**Ana:** your rope holds.", false],
  ["Ana: 14\nBen: soaked, 3 HP", false],
  ['"We can beat the tide," Ana said, and Maren snorts at that.', false],
  ['"Sit down, Ana," Maren said.', false],
  ['Anatole: "Good evening."', false],
])("%j speaks for a player: %s", (text, speaks) => {
  expect(speaksForPlayer(text, ["Ana", "Ben"], ["I think we can beat the tide!"])).toBe(speaks);
});

test.each([
  ["The bell rings again. ".repeat(6), true],
  ["no ".repeat(20), true],
  ["Row, boys, row for the shore. She spits. Row, boys, row for the shore.", false],
  ["", false],
])("%j loops: %s", (text, looping) => {
  expect(loops(text)).toBe(looping);
});

const GREETING =
  "The door opens against the wind, and a grey woman holds up a lantern. In, all of you, before the sea follows.";

test.each([
  [GREETING, true],
  [`*${GREETING.replace("follows", "comes")}*`, true],
  ["The door opens against the wind, and this time it is only the cat, wet through.", false],
  ["In, all of you.", false],
])("%j repeats the greeting: %s", (text, repeated) => {
  expect(repeats(text, ["Good night.", GREETING])).toBe(repeated);
});
