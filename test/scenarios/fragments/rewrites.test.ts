import { expect, test } from "vitest";
import { estimateTokens } from "../../../src/models/tokens.ts";
import {
  draftIn,
  editing,
  expectToExtend,
  gated,
  gateEntries,
  inspected,
  opens,
  openUnstreamed,
  PATCH,
  patches,
  REWRITE,
} from "../../support/editing.ts";
import { filler } from "../../support/filler.ts";
import { isSummary } from "../../support/state.ts";
import { fragmentFile } from "../../support/table.ts";

const rewriting = (id, keys) => editing(id, { field_type: "rewrite", ...keys });
const withEdits = (fragments, rest) =>
  openUnstreamed({ cast: ["Mirel"], server: "direction:false", fragments, ...rest });

test("rewrites and patches run in one order, each on what the last left, with the same tools", async () => {
  const table = await withEdits([editing("first")]);
  const { ana, ben, model, story } = table;
  model.writes("Aye.").calls(PATCH, patches());
  await ben.says("Hello.");
  const terse = rewriting("terse", { description: "Cut {{char}} short.", cooldown_turns: 1 });
  await ana.runs("/fragment import", { file: fragmentFile([terse, editing("last")]) });
  await table.restart();

  model.writes("She pours a drink.").calls(PATCH, patches(["a drink", "tea"]));
  model.calls(REWRITE, { text: "Mirel: Tea, poured." }).calls(PATCH, patches(["Tea", "Ale"]));
  await ben.says("I sit.");
  expect(story().at(-1)).toBe("Mirel: Ale, poured.");
  const [request] = model.requestsFor(REWRITE);
  expect(request.last).toContain("## Terse\nCut {{char}} short.");
  expect(draftIn(request)).toBe("She pours tea.");
  expectToExtend(request, model.writerRequests[1]);
  expect(request.body.tools).toEqual(model.writerRequests[0].body.tools);
  expect(await inspected(table)).toContain("Edit: Terse: “She pours tea.” became “Tea, poured.”");

  model.writes("She waits.").calls(PATCH, patches()).calls(PATCH, patches());
  await ben.says("I sip.");
  expect(await inspected(table)).toMatch(/Terse: On cooldown/);
});

test("both kinds share the gates' six seconds", async () => {
  const fragments = [
    rewriting("shut", { gate_question: "Shut?" }),
    gated("stuck", "Stuck?"),
    rewriting("late", { recast_gate: "Late?" }),
  ];
  const table = await withEdits(fragments, { judge: true });
  const { judge, model, tick, settled } = table;
  judge.answers(() => 0);
  const [shut, stuck] = [judge.holds(), judge.holds()];
  model.writes("Rough.").calls(PATCH, patches()).calls(REWRITE, { text: "Polished." });
  await opens(table, "Go.");
  await shut.started;
  await tick(4);
  shut.release();
  await stuck.started;
  await tick(2);
  await settled();

  const reasons = (await gateEntries(table)).map(({ reason }) => reason);
  expect(reasons).toEqual(["condition_not_met", "timeout", "budget_exhausted"]);
  expect(table.lastReply().content).toBe("Polished.");
});

const DESCRIPTION = "Say the same in half the words, and keep every line of speech.";
const GREETING =
  "The ferry knocks against the pier, and an old woman looks up from her ledger of tolls.";

test("an answer that is no whole reply keeps the draft, starts no cooldown, and is not asked for again", async () => {
  const fragments = [rewriting("terse", { description: DESCRIPTION, cooldown_turns: 9 })];
  const table = await withEdits(fragments, { cast: [{ name: "Mirel", first_mes: GREETING }] });
  const { ben, model, lastReply } = table;
  const gives = (text) => () => model.calls(REWRITE, { text });
  const runsOut = (content) => () => {
    const choices = [{ message: { content }, finish_reason: "length" }];
    model.raw((response) => response.end(JSON.stringify({ choices })), { tool: REWRITE });
  };
  const answers = [
    ["no_tool_call", () => model.answersInProse(REWRITE, "No changes needed.")],
    ["empty_result", gives(" \n")],
    ["empty_result", gives(7)],
    ["no_words", gives("* *")],
    ["ran_on", runsOut('{"text":"She nods. She')],
    ["ran_on", runsOut('{"text":"She nods."}')],
    ["cut_short", gives("She nods. She tur")],
    ["cut_short", gives(`She nods. ${"And nods again. ".repeat(60)}`)],
    ["refusal", gives("I'm sorry, but I can't help with that.")],
    ["commentary", gives("The reply is already short.")],
    ["copied_instructions", gives(DESCRIPTION)],
    ["copied_instructions", gives("## Terse\nShe nods.")],
    ["copied_instructions", gives("I pay the toll.")],
    ["copied_instructions", gives("You are the Editor of the last reply.")],
    ["repeated_reply", gives(GREETING)],
    ["only_others", gives("Ben: I pay twice.")],
    ["no_op", gives("She nods slowly.")],
  ];
  for (const [asked, [code, answer]] of answers.entries()) {
    model.writes("She nods slowly.");
    answer();
    await ben.says("I pay the toll.");
    expect(lastReply().content).toBe("She nods slowly.");
    expect(await inspected(table)).toMatch(new RegExp(`Edit: Terse.*\`${code}\``));
    expect(model.requestsFor(REWRITE)).toHaveLength(asked + 1);
  }
});

test("a rewrite is cleaned as a Writer's reply is", async () => {
  const { ben, model, lastReply } = await withEdits([rewriting("terse")]);
  for (const text of [
    "**Mirel:** She nods.",
    "She nods.\nBen: I pay twice.",
    "She nods.<|im_end|>",
    "<think>Shorter.</think>She nods.",
    "She nods.\n\nNow write Mirel's reply, as story text only.",
    "Here is the rewritten reply:\n\nShe nods.",
  ]) {
    model.writes("She nods slowly.").calls(REWRITE, { text });
    await ben.says("Go on.");
    expect(lastReply().content).toBe("She nods.");
  }
});

test("Stop during a rewrite keeps the edits before it, and starts no more", async () => {
  const table = await withEdits([editing("first"), rewriting("terse"), editing("last")]);
  const { ben, model, settled } = table;
  const held = model.holds(REWRITE);
  model.writes("Rough.").calls(PATCH, patches(["Rough", "Smooth"]));
  await opens(table, "Go.");
  await held.started;
  await ben.runs("/reply stop");
  await held.cancelled;
  await settled();
  expect(table.lastReply().content).toBe("Smooth.");
  expect(model.requestsFor(PATCH)).toHaveLength(1);
});

test("in a small, full context, a rewrite has room for the longest reply", async () => {
  const { ben, model } = await withEdits([rewriting("terse")], {
    env: { MODEL_CONTEXT: "8192" },
    set: "length:long",
  });
  model.otherwise((request) => {
    if (isSummary(request)) return "";
    return request.tool ? {} : filler("Oars ~~~. ", 100, model.requests.length);
  });
  for (let round = 1; round <= 10; round++) {
    const text = filler("Oars ~~~. ", 100, 1000 + round);
    await ben.says(text);
    const [writer, editor] = [model.writerRequests.at(-1), model.requestsFor(REWRITE).at(-1)];
    const unused = writer.body.max_tokens - estimateTokens(draftIn(editor));
    const used = editor.messages.reduce((sum, it) => sum + estimateTokens(it.content), 0);
    const tools = estimateTokens(JSON.stringify(editor.body.tools.map((it) => it.function)));
    expect(8192 - used - tools - unused).toBeGreaterThanOrEqual(writer.body.max_tokens);
    expect(editor.body.max_tokens).toBeGreaterThan(writer.body.max_tokens);
  }
  expect(model.writerRequests.at(-1).text).not.toContain(filler("Oars ~~~. ", 100, 1001));
});

test("a fragment keeps its gate when it becomes a rewrite, which is tested and exported as one", async () => {
  const keys = { post_processing_gate_replies: 2 };
  const { ana, model, judge } = await withEdits([gated("trim", "Wordy?", keys)], { judge: true });
  const { message } = await ana.runs("/fragment edit fragment:trim");
  await ana.picks(message, "Change a setting", "Type: Rewrite");

  judge.answers(() => 1);
  model.calls(REWRITE, { text: "She bows." });
  const { text } = await ana.runs("/fragment test", { fragment: "trim", text: "She nods." });
  expect(text).toMatch(/Wordy\?.*The reply\*\*\nShe bows\./s);
  const [file] = (await ana.runs("/fragment export")).message.files;
  expect(JSON.parse(String(file.data)).interactive.find(({ id }) => id === "trim")).toMatchObject({
    field_type: "rewrite",
    gate_question: "Wordy?",
    gate_replies: 2,
  });
});

test("prose from the Editor is not asked for again, and later edits try a stricter way", async () => {
  const { ben, model, lastReply } = await withEdits([editing("trim")]);
  let ignored = ["named", "schema"];
  model.otherwise(({ tool, way }) => {
    if (!tool) return "Rough.";
    return ignored.includes(way) ? "No changes needed." : patches(["Rough", "Polished"]);
  });
  for (const expected of ["Rough.", "Rough.", "Rough.", "Rough.", "Polished."]) {
    await ben.says("Go.");
    expect(lastReply().content).toBe(expected);
  }
  ignored = ["required"];
  for (let round = 0; round < 3; round++) await ben.says("Go.");
  const ways = model.requestsFor(PATCH).map(({ way }) => way);
  expect(ways).toEqual(["named", "named", "schema", "schema", ...Array(4).fill("required")]);
});

test("the Auditor's rewordings are fitted to their place, and leave speech alone when a tag is at fault", async () => {
  const table = await withEdits([], { server: "direction:false auditor:true" });
  const { ben, model, lastReply } = table;
  const stale = "Her voice is barely above a whisper.";
  model.writes(`*Gulls cry. ${stale}*`);
  model.calls(PATCH, patches([stale, "*Gulls cry. Her voice is hoarse.*"]));
  await ben.says("Well?");
  expect(lastReply().content).toBe("*Gulls cry. Her voice is hoarse.*");

  const tagged = '"I have the key," she says, barely above a whisper.';
  model.writes(tagged).calls(PATCH, patches([tagged, '"I lost the key," she mutters.']));
  await ben.says("And?");
  expect(lastReply().content).toBe(tagged);
  expect(model.requestsFor(PATCH)[1].last).toContain("Keep its speech word for word.");
  expect(await inspected(table)).toContain("out_of_bounds");
});

test("subject fixation's rewordings are fitted too, and bring in no speech", async () => {
  const { ben, model, lastReply } = await withEdits([], {
    server: "direction:false fixation:true",
  });
  const rainy = ["The rain fills the gutters.", "She listens to the rain.", "Cold rain finds him."];
  model.calls(
    PATCH,
    patches(["Rain drums.", 'She says, "Go."'], ["Rain drums.", "*He sits. A gull lands.*"]),
  );
  for (const draft of [...rainy, "*He sits. Rain drums.*"]) {
    model.writes(draft);
    await ben.says("Go on.");
  }
  expect(lastReply().content).toBe("*He sits. A gull lands.*");
});
