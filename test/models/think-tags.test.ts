import fc from "fast-check";
import { expect, test } from "vitest";
import { ThinkFilter, withoutReasoning } from "../../src/models/chat/think-filter.ts";
import { recoverArguments } from "../../src/models/chat/tool-recovery.ts";
import { REASONING_TAGS } from "../../src/models/template-marks.ts";

function filtered(pieces) {
  const filter = new ThinkFilter();
  const events = [...pieces.flatMap((piece) => [...filter.push(piece)]), ...filter.end()];
  return {
    story: events.reduce((text, event) => (event.type === "text" ? text + event.text : ""), ""),
    everShown: events.map(({ text = "" }) => text).join(""),
  };
}

test.each([
  ["<think>plan</think>\n\nTea?", "Tea?", "Tea?"],
  ["<THINKING>plan</THINKING>Tea?", "Tea?", "Tea?"],
  ["[THINK]plan[/THINK]Tea?", "Tea?", "Tea?"],
  ["Tea?<think>plan</think> Cake?", "Tea? Cake?", "Tea? Cake?"],
  ["Tea?<think>never closed", "Tea?", "Tea?"],
  ["Tea?</thi", "Tea?", "Tea?"],
  ["<think>plan</think>Tea?</think>", "Tea?", "Tea?"],
  ["plan</think>\nTea?", "Tea?", "planTea?"],
  ["I <3 [this] <thing> <", "I <3 [this] <thing> <", "I <3 [this] <thing> <"],
])("%j reads %j however it is cut", (text, story, shownByLetter) => {
  expect(filtered([...text])).toEqual({ story, everShown: shownByLetter });
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), (places) => {
      const cuts = [0, ...places.sort((a, b) => a - b)];
      const result = filtered(cuts.map((cut, index) => text.slice(cut, cuts[index + 1])));
      expect(result.story).toBe(story);
      if (!story.includes("<")) expect(result.everShown).not.toMatch(/[<>[\]/]/);
    }),
    { seed: 1, numRuns: 50 },
  );
});

const tool = (name, properties) => ({ name, description: "", parameters: { properties } });
const plan = { type: "array", items: { type: "object" } };
const DIRECT = tool("direct_scene", { speaking_plan: plan, moods: { type: "array" } });
const TOOLS = [DIRECT, tool("update_state", { retire: { type: "array" }, place: {} })];

/** Checks the text whole, letter by letter, and cut at seeded places. */
function atAnyCut(text, check, tools = TOOLS) {
  const read = (pieces) => {
    const filter = new ThinkFilter(tools);
    const events = [...pieces.flatMap((piece) => [...filter.push(piece)]), ...filter.end()];
    check({
      ...filter,
      story: events.reduce((all, event) => (event.type === "text" ? all + event.text : ""), ""),
      everShown: events.map(({ text = "" }) => text).join(""),
    });
  };
  read([text]);
  read([...text]);
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), (places) => {
      const cuts = [0, ...places.sort((a, b) => a - b)];
      read(cuts.map((cut, index) => text.slice(cut, cuts[index + 1])));
    }),
    { seed: 2, numRuns: 30 },
  );
}

const FINAL = "<|start|>assistant<|channel|>final<|message|>";

test.each([
  ...[...REASONING_TAGS].map(([opener, closer]) => `${opener}It is poison.${closer}\nTea?`),
  "<|START_THINKING|>It is poison.<|END_THINKING|>Tea?",
  "<|channel>thought\nIt is poison.\n<channel|>Tea?<turn|>",
  "<thinking>It is poison.</think>Tea?",
  "<think>It <thought>is</thought> poison.</think>Tea?",
  '<think>No <tool_call>, nor {"moods": []}.</think>Tea?',
  "<think>It is poison.</think><response>Tea?</response>",
  "Tea?<reasoning>It is pois",
  `<|channel|>analysis<|message|>It is poison.<|end|>${FINAL}Tea?<|return|>`,
  `<|start|>assistant<|channel|>commentary<|message|>I will offer it.<|end|>${FINAL}Tea?`,
  "<|channel|>analysis<|message|>It is poison.<|channel|>final<|message|>Tea?",
  "<|channel|>analysis\nIt is poison.<|end|><|channel|>final\nTea?",
  `analysis<|message|>It is poison.<|end|>${FINAL}Tea?`,
  `assistant<|channel|>analysis<|message|>It is poison.<|end|>${FINAL}Tea?`,
  "analysisIt is poison.assistantfinalTea?",
])("no reasoning of %j ever shows", (text) => {
  const clean = { everShown: "Tea?", story: "Tea?", calledTool: false, openerWasMissing: false };
  atAnyCut(text, (result) => expect(result).toMatchObject({ ...clean, sawReasoning: true }));
});

test.each([
  ["<think>\n\n</think>Tea?", { sawReasoning: false, hasThought: true }],
  [`${FINAL}Tea?`, { sawReasoning: false, openerWasMissing: false }],
  ["final<|message|>Tea?", { everShown: "Tea?" }],
  [`It is poison.<|end|>${FINAL}Tea?`, { sawReasoning: true, openerWasMissing: true }],
  ["It is poison.<channel|>Tea?", { sawReasoning: true, openerWasMissing: true }],
  ["<think></think>Cake?\n</think>\n\nTea?", { openerWasMissing: false }],
  ["<think></think>Tea?</think>\n", { openerWasMissing: false, sawReasoning: false }],
  ["<think></think>Tea?</think>\n<|im_end|>", { openerWasMissing: false }],
])("%j leaves the story alone, and says what it met", (text, flags) => {
  atAnyCut(text, (result) => expect(result).toMatchObject({ story: "Tea?", ...flags }));
});

const NAMED_CALLS = [
  '{"name": "direct_scene", "arguments": {"moods": []}}',
  '```json\n[\n  {\n    "type": "function", "name": "roll_dice", "parameters": {}\n  }\n]\n```',
  '{"tool_calls": [{"function": {"arguments": "{}", "name": "direct_scene"}}]}',
  '{"name": "direct_scene", "arguments": {"speaking_plan": [{"cue": "Hide th',
];

test.each([
  ...NAMED_CALLS,
  '<tool_call>\n{"name": "direct_scene"}',
  "<|tool_call>call:direct_scene{moods:[]}<tool_call|>",
  '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="direct_scene">',
  "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>direct_scene",
  "<|tool_calls_section_begin|><|tool_call_begin|>functions.direct_scene:0",
  "<function=direct_scene>{}</function>",
  "<|python_tag|>search.call(query='tea')",
  "[TOOL_CALLS]direct_scene[ARGS]{}",
  "<|START_ACTION|>[]",
  "<|channel|>commentary to=functions.direct_scene <|constrain|>json<|message|>{}<|call|>",
  "<|start|>assistant to=functions.direct_scene<|channel|>commentary json<|message|>{}",
  '{"name": "direct_scene", "moods": []}',
  '{"speaking_plan": [{"speaker": "Mirel", "cue": "a } brace"}], "why": "she was asked"}',
  '```\n{"retire": ["a1"], "place": "the cellar"}\n```',
  '{"direct_scene": {}}',
  "direct_scene(moods=[])",
  "[functions.update_state(place='the cellar')]",
])("%j is a call, alone or after prose, and none of it shows", (call) => {
  for (const prose of ["", "Tea?\n", "Mirel: "]) {
    atAnyCut(prose + call, (result) =>
      expect(result).toMatchObject({ calledTool: true, everShown: prose }),
    );
  }
});

test.each([...NAMED_CALLS, " to=functions.x<|channel|>commentary<|message|>{}"])(
  "%j is a call even when no tools are known",
  (call) => {
    const check = (result) => expect(result).toMatchObject({ calledTool: true, everShown: "" });
    atAnyCut(call, check, []);
  },
);

test.each([
  'Tea?\n```json\n{"name": "Mirel", "place": "the inn", "bag": [{"item": "rope"}]}\n```\nCake?',
  '{"name": "Unit 7", "parameters": {"power": 3}}',
  '{"hp": 3, "note": "never closed',
  '{"Tea?" she asks} [softly] with `code` and {}',
  "analysis complete. The final answer is <answer>a map</answer>, said the assistant",
  "final",
  "She gives direct_scenery a d",
  "<status>calm</status> <thoughts>Hm.</thoughts> ◁",
])("%j is story", (text) => {
  const kept = { story: text, calledTool: false, sawReasoning: false };
  atAnyCut(text, (result) => expect(result).toMatchObject(kept));
});

test.each([
  '<think>Hm.</think><tool_call>{"name": "direct_scene", "arguments": {"moods": ["calm"]}}</tool_call>',
  '<|channel|>analysis<|message|>{"moods": []}<|end|><|start|>assistant<|channel|>commentary to=functions.direct_scene <|constrain|>json<|message|>{"moods": ["calm"]}<|call|>',
])("the arguments in %j are left for a tool's answer", (text) => {
  expect(recoverArguments(withoutReasoning(text), DIRECT)).toEqual({
    arguments: { moods: ["calm"] },
    prose: "",
  });
});
