import { describe, expect, test } from "vitest";
import { RECALL_HEADING } from "../../src/pipeline/prompt/recalled.ts";
import { kindOf } from "./calls.ts";
import { checksOf } from "./checks.ts";
import { countEvenings } from "./counts.ts";
import { droppedStory } from "./dropped.ts";

const STORY = [
  { id: 1, kind: "reply", texts: ["The <door> opens."] },
  { id: 2, kind: "round", texts: ["Who is there?"] },
];

function call({ prompt = "The ‹door> opens.\nAna: Who is there?", body, answer, ...rest } = {}) {
  return {
    number: 1,
    status: 200,
    startedAt: 0,
    endedAt: 1000,
    body: { messages: [{ role: "user", content: prompt }], ...body },
    answer: { text: "Only me.", arguments: "", chunkTimes: [], ...answer },
    ...rest,
  };
}

const post = (text, rest) => ({
  name: "Maren",
  text,
  versions: [text],
  buttons: [],
  ours: true,
  byCast: true,
  ...rest,
});

const round = (rest) => ({
  number: 1,
  startedAt: 0,
  endedAt: 4000,
  story: STORY,
  posts: [post("Only me.")],
  replies: [{ name: "Maren", text: "Only me." }],
  rulings: [],
  steps: [{ name: "Writer: Maren" }],
  skips: [],
  calls: [call()],
  ...rest,
});

const counted = (...rounds) => countEvenings([{ name: "test", rounds: rounds.map(round) }]);
const problem = (code) => ({ code, text: `It was ${code}.` });
const usage = (prompt_tokens, cached_tokens, completion_tokens) => ({
  usage: { prompt_tokens, prompt_tokens_details: { cached_tokens }, completion_tokens },
});
const asking = (name, schema = {}) => ({ response_format: { json_schema: { name, schema } } });
const UNANSWERED = { posts: [], replies: [] };

const RECALLING = `<troupe>\n${RECALL_HEADING}\nThe door opens.\n</troupe>\nAna: Who is there?\n<troupe>\nWrite.\n</troupe>`;
const QUESTION = { passage: "The door opens.", answer: /door/ };

test.each([
  [{}, "writer"],
  [{ prompt: "Say hello." }, "check"],
  [{ prompt: "Say hello.", body: { max_tokens: 1 } }, "check"],
  [{ body: { max_tokens: 1 } }, "warming"],
  [{ body: { max_tokens: 1, ...asking("direct_scene") } }, "warming"],
  [{ body: { max_tokens: 1, logprobs: true } }, "judge"],
  [{ body: { logprobs: true } }, "judge"],
  [{ body: asking("odds") }, "judge"],
  [{ body: asking("direct_scene") }, "tool"],
  [{ prompt: "Stop, and write a summary of the story." }, "summary"],
])("the request %j is of the kind %s", (request, kind) => {
  expect(kindOf(call(request))).toBe(kind);
});

test("a round without a reply has the cause that the table or the Inspector gave", () => {
  const sign = (text, button) => post(`-# ${text}`, { byCast: false, buttons: [button] });
  const { roundsAnswered, causes } = counted(
    {},
    { ...UNANSWERED, posts: [sign("No credit.", "Retry")] },
    { ...UNANSWERED, steps: [{ name: "Writer: Maren", problem: problem("empty") }] },
    { ...UNANSWERED, direction: { plan: [], chosenBy: "director" } },
    { ...UNANSWERED, posts: [sign("Waiting.", "Stop")] },
    { ...UNANSWERED, stalled: true, steps: [{ name: "Writer", problem: problem("stopped") }] },
    { posts: [post("Saved, but never shown.", { deleted: true })] },
  );
  expect(roundsAnswered).toEqual({ count: 1, of: 7 });
  expect(causes).toEqual({
    "No credit.": 1,
    "It was empty.": 1,
    "Nobody was chosen (director).": 1,
    unnamed: 3,
  });
});

test("steps and skips are counted by their codes", () => {
  const counts = counted({
    rulings: [{ source: "asked" }, { source: "kept" }],
    steps: [
      { name: "Director", tool: "direct_scene", problem: problem("no_tool_call") },
      { name: "Writer: Maren", problem: problem("empty_reply") },
      { name: "Writer: Maren, try 2" },
      { name: "Gate", tool: "post_processing_gate", answer: '{"probability":0}' },
      { name: "Gate", tool: "post_processing_gate", answer: "{}" },
      { name: "Edit", tool: "editor_find_replace", edits: [{}, {}, { skipped: "missing" }] },
      { name: "Writer: Tobin", problem: problem("timeout") },
      { name: "Summary", problem: problem("cut_short") },
      { name: "Summary" },
    ],
    skips: ["cut_short", "spoke_for_other", "loop", "other_turn", "resting", "timeout"].map(
      problem,
    ),
  });
  expect(counts).toMatchObject({
    repliesFailed: { count: 1, of: 2 },
    repliesAskedAgain: { count: 1, of: 2 },
    toolSteps: { count: 1, of: 2 },
    judgeQuestions: { count: 2, of: 3 },
    patches: { count: 2, of: 3 },
    summaries: { count: 1, of: 2 },
  });
  expect(counts.writerProblems).toEqual({ empty_reply: 1, timeout: 1 });
  expect(counts.repliesCut).toEqual({ cut_short: 1, spoke_for_other: 1, loop: 1, other_turn: 1 });
});

test.each([
  [{ text: '{"plan":[]}' }, 1],
  [{ text: "", arguments: '{"plan":[]}' }, 1],
  [{ text: '{"plan":false}' }, 0],
  [{ text: '{"plan":[' }, 0],
  [{ text: "Maren speaks." }, 0],
])("of the tool's answer %j, %i is usable", (answer, count) => {
  const body = asking("direct_scene", { properties: { plan: { type: "array" } } });
  expect(counted({ calls: [call({ body, answer })] }).toolRequests).toEqual({ count, of: 1 });
});

test("what the model wrote is counted apart from what was shown, drafts included", () => {
  const { written, shown } = counted({
    calls: [
      call({ answer: { text: " " } }),
      call({ answer: { text: 'Only me.\nAna: "Oh."<|im_end|>', finish: "length" } }),
    ],
    posts: [
      post("<think> is what a player may type.", { ours: false, byCast: false }),
      post("Only me.", { versions: ["<think>", "<think>Hm", "Only me."] }),
    ],
  });
  expect(written).toEqual({
    empty: 1,
    "out of tokens": 1,
    "leaked template token": 1,
    "player's line": 1,
  });
  expect(shown).toEqual({ "leaked reasoning": 1 });
});

test("tokens and seconds are counted up to the first words", () => {
  const calls = [
    call({ answer: usage(500, 100, 30) }),
    call({ endedAt: 3000, answer: { ...usage(600, 550, 90), chunkTimes: [1500, 1900, 2500] } }),
    call({ startedAt: 3000, answer: usage(700, 0, 90) }),
  ];
  expect(counted({ firstWordsAt: 2000, calls }, { firstWordsAt: 3000 }, UNANSWERED)).toMatchObject({
    tokensRead: { median: 450, worst: 450, of: 1 },
    tokensWritten: { worst: 32 },
    firstWordsSeconds: { median: 2.5, worst: 3, of: 2 },
    roundSeconds: { median: 4, of: 3 },
  });
});

test("warming requests, whole or cancelled, change no count but their own", () => {
  const writer = call({ answer: usage(500, 450, 30) });
  const warming = (rest) => call({ prompt: "sea ".repeat(99), body: { max_tokens: 1 }, ...rest });
  const warmings = [
    warming({ answer: { text: "<think>", finish: "length", ...usage(40, 0, 1) } }),
    warming({ broken: "cancelled", answer: { text: "" } }),
    warming({ status: undefined, broken: "cancelled", answer: { text: "" } }),
  ];
  expect(counted({ firstWordsAt: 2000, calls: [...warmings, writer, ...warmings] })).toEqual({
    ...counted({ firstWordsAt: 2000, calls: [writer] }),
    warmingFinished: { count: 2, of: 6 },
  });
});

test("a question's passage is looked for in history and in recall, and its answer in the reply", () => {
  const recalling = { calls: [call({ prompt: RECALLING })] };
  const counts = counted(
    { probe: QUESTION },
    { probe: QUESTION, ...recalling },
    { probe: QUESTION, ...recalling, replies: [{ name: "Maren", text: "The door." }] },
    { probe: QUESTION, calls: [call({ prompt: "Ana: Who is there?" })] },
    { probe: {} },
    { probe: {}, ...recalling },
    recalling,
  );
  expect(counts).toMatchObject({
    outOfHistory: { count: 3, of: 4 },
    recalled: { count: 2, of: 4 },
    answeredRightly: { count: 1, of: 4 },
    smallTalkWithRecall: { count: 1, of: 2 },
  });
});

describe("dropped story", () => {
  const short = { calls: [call({ prompt: "Ana: Who is there?" })] };
  const trimmed = { skips: [problem("trimmed")] };
  const story = [{ ...STORY[0], summaries: [{ after: 0, text: "Someone came." }] }, STORY[1]];
  /** Only the summary of the last message is sent. */
  const spanning = (after) => ({
    story: [story[0], { ...STORY[1], summaries: [{ after, text: "Ana asked." }] }],
    calls: [call({ prompt: "Ana asked." })],
  });
  const summarised = { story, calls: [call({ prompt: "Someone came.\nAna: Who is there?" })] };
  const reading = (words, tokens) => call({ prompt: "sea ".repeat(words), answer: usage(tokens) });
  const sent = (...calls) => ({ story: [], calls });

  test.each([
    ["all of it is sent", [{}], 0],
    ["a message is missing", [short], 1],
    ["it stays missing", [short, short], 1],
    ["the Inspector says so", [{ ...short, ...trimmed }, short, short], 0],
    ["the Inspector said so a round before", [trimmed, short], 0],
    ["the Inspector spoke of an older trim", [trimmed, {}, short], 1],
    ["a summary stands in for it", [summarised], 0],
    ["the summary is not sent either", [{ ...short, story }], 1],
    ["a later chapter is sent, which does not span it", [spanning(1)], 1],
    ["an arc that spans it is sent", [spanning(0)], 0],
    ["it is only recalled", [{ calls: [call({ prompt: RECALLING })] }], 1],
    ["the server read it all", [sent(reading(100, 110))], 0],
    ["the server read half", [sent(reading(100, 50))], 1],
    ["a shorter request followed", [sent(reading(100, 50), reading(40, 50))], 0],
    ["only the next speaker's followed", [sent(reading(100, 50), reading(120, 130))], 1],
  ])("when %s", (_, rounds, times) => {
    expect(droppedStory(rounds.map(round))).toHaveLength(times);
  });
});

describe("checks", () => {
  const director = { name: "Director", tool: "direct_scene" };
  const sound = { steps: [director], calls: [call({ answer: usage(100, 90) })] };
  const silent = { ...UNANSWERED, direction: { plan: [] } };
  const refused = (type) => ({ calls: [call({ status: 400, answer: { error: { type } } })] });
  const unusable = { steps: [{ ...director, problem: problem("no_tool_call") }] };

  /** Twenty rounds, of which the first few are changed. */
  function failures(changes, protocolOnly, facts) {
    const rounds = Array.from({ length: 20 }, (_, index) => ({ ...sound, ...changes[index] }));
    const all = { total: counted(...rounds), planned: 20, logErrors: [], violations: [], ...facts };
    return checksOf(all, { protocolOnly }).flatMap(({ name, passed }) => (passed ? [] : name));
  }

  test.each([
    [[], false],
    [[silent, silent, unusable], false],
    [[silent, silent, silent, unusable, unusable, { posts: [post("<think>")] }], true],
    [[refused("exceed_context_size_error")], true],
  ])("pass within their limits (%#)", (changes, protocolOnly) => {
    expect(failures(changes, protocolOnly)).toEqual([]);
  });

  test.each([
    ["90% of rounds", [silent, silent, silent], false],
    ["named cause", [UNANSWERED], false],
    ["95% of tool calls", [unusable, unusable], false],
    ["nothing leaked", [{ posts: [post("<think>")] }], false],
    ["dropped", [{ calls: [call({ prompt: "Go on." })] }], false],
    ["was recalled", [{ probe: { ...QUESTION, passage: "The bell rings." } }], true],
    [
      "had left",
      [{ probe: QUESTION, calls: [call({ prompt: `${RECALLING}The door opens.` })] }],
      true,
    ],
    ["were recorded", [{ calls: [] }], false],
    ["template token", [{ posts: [post("<|im_end|>")] }], true],
    ["rejected", [refused("invalid_request_error")], true],
    ["cache", Array(12).fill({ calls: [call({ answer: usage(100, 3) })] }), true],
    ["was played", [], true, { planned: 21 }],
    ["stopped", [], true, { stoppedBy: "The bot exited." }],
    ["no error", [], true, { logErrors: ["An exchange failed"] }],
    ["Discord", [], true, { violations: ["[50035] too long"] }],
  ])("fail on: %s", (name, changes, protocolOnly, facts) => {
    expect(failures(changes, protocolOnly, facts)).toEqual([expect.stringContaining(name)]);
  });
});
