import { expect, test } from "vitest";
import {
  cardWith,
  editing,
  gated,
  gateEntries,
  inspected,
  opens,
  openUnstreamed,
  PATCH,
  patches,
  REWRITE,
  stepPages,
} from "../../support/editing.ts";
import { filler } from "../../support/filler.ts";
import { openTable } from "../../support/table.ts";

const BUSY = "Do more than two distinct actions happen in the reply?";
const YES = "The answer to the question is yes based on the reply.";
const NO = "The answer to the question is no based on the reply.";
const history = (replies) => ({ post_processing_gate_replies: replies });

/** Every draft is "Rough." unless scripted, and every edit polishes it. */
async function withGates(fragments, rest) {
  const options = { judge: true, cast: ["Mirel"], server: "direction:false", fragments };
  const table = await openUnstreamed({ ...options, ...rest });
  table.model.otherwise(({ tool }) => (tool ? patches(["Rough", "Polished"]) : "Rough."));
  return table;
}

const situations = (judge) => judge.requests.map(({ situation }) => situation);
const reasons = async (table) => (await gateEntries(table)).map(({ reason }) => reason);

test("the Judge gets the request and the draft, with fixed criteria and no macros", async () => {
  const { ben, judge } = await withGates([gated("trim", "Does {{char}} ignore {{user}}?")], {
    cast: [{ name: "Mirel", first_mes: "Welcome." }],
  });
  judge.answers(() => 0.9);
  await ben.says("I wave at {{char}}.");

  expect(situations(judge)).toEqual(["Current request:\nI wave at {{char}}.\n\nReply:\nRough."]);
  expect(judge.requests[0].questions).toEqual([
    {
      type: "noul",
      instructions: "Does {{char}} ignore {{user}}?",
      options: [
        { name: "true", meaning: YES },
        { name: "false", meaning: NO },
      ],
    },
  ]);
});

test("0.5 runs the fragment, and less skips it without an Editor call or a cooldown", async () => {
  const table = await withGates([gated("trim", BUSY, { cooldown_turns: 3 })]);
  const { ben, judge, model, lastReply } = table;
  const entry = { fragment_id: "trim", label: "Trim", question: BUSY };

  judge.answers(() => 0.49);
  await ben.says("One.");
  expect(lastReply().content).toBe("Rough.");
  expect(model.requestsFor(PATCH)).toEqual([]);
  expect(await gateEntries(table)).toEqual([
    { ...entry, fired: 0, reason: "condition_not_met", probability: 0.49 },
  ]);
  const verdict = async () => (await stepPages(table, /Gate/))[0].text;
  expect(await verdict()).toContain(`${BUSY}\nThe Judge put yes at 49%, so the edit was skipped.`);

  judge.answers(() => 0.5);
  await ben.says("Two.");
  expect(lastReply().content).toBe("Polished.");
  expect(await gateEntries(table)).toEqual([
    { ...entry, fired: 1, reason: "condition_met", probability: 0.5 },
  ]);
  expect(await verdict()).toContain("at 50%, so the edit ran.");
  expect(await inspected(table)).toMatch(/`post_processing_gate`.*`editor_find_replace`/s);

  await ben.says("Three.");
  expect(judge.requests).toHaveLength(2);
});

test("each gate is asked alone about the draft as it stands, and an empty question is no gate", async () => {
  const { ben, judge, model } = await withGates([
    gated("before", "First?"),
    gated("polish", " "),
    gated("after", "Second?"),
  ]);
  judge.answers(() => 0);
  await ben.says("Go.");

  expect(model.requestsFor(PATCH)).toHaveLength(1);
  expect(judge.requests.map(({ questions }) => questions.length)).toEqual([1, 1]);
  expect(situations(judge).map((text) => text.split("\n").at(-1))).toEqual(["Rough.", "Polished."]);
});

test("History sends earlier replies, this exchange's among them, and no earlier request", async () => {
  const table = await withGates([gated("trim", BUSY, history(2))], {
    cast: ["Mirel", "Tobin"],
    server: "direction:true",
  });
  const { ana, ben, judge, model, plans } = table;
  judge.answers(() => 0);
  plans("Mirel").writes("First.");
  await ben.says("An old request.");
  expect(await gateEntries(table)).toMatchObject([{ previous_replies: 0 }]);

  plans("Mirel", "Tobin").writes("Second.").writes("Third.");
  ana.posts("I knock.");
  await ben.says("I wait.");
  const request = "Current request:\nAna: I knock.\nBen: I wait.";
  const both = "Previous reply:\nFirst.\n\nPrevious reply:\nSecond.";
  expect(situations(judge).slice(1)).toEqual([
    `Previous reply:\nFirst.\n\n${request}\n\nReply:\nSecond.`,
    `${both}\n\n${request}\n\nReply:\nThird.`,
  ]);
  expect((await gateEntries(table)).map((it) => it.previous_replies)).toEqual([1, 2]);

  model.writes("Third again.");
  await ben.runs("/reply regenerate");
  expect(situations(judge).at(-1)).toBe(`${both}\n\n${request}\n\nReply:\nThird again.`);

  plans("Mirel").writes("Fourth.");
  await ben.runs("/reply continue");
  expect(situations(judge).at(-1)).toBe(
    "Previous reply:\nSecond.\n\nPrevious reply:\nThird again.\n\nCurrent request:\n\n\nReply:\nFourth.",
  );
});

test("History is ten replies at most", async () => {
  const { ben, judge, model } = await withGates([gated("trim", BUSY, history(99))]);
  judge.answers(() => 0);
  for (let reply = 1; reply <= 12; reply++) {
    model.writes(`${reply}`);
    await ben.runs("/reply continue");
  }
  expect(situations(judge).at(-1).match(/\d+/g).join(" ")).toBe("2 3 4 5 6 7 8 9 10 11 12");
});

test.each([
  ["not_configured", undefined],
  ["transport_failure", (judge) => judge.fails({ status: 500, times: Infinity })],
  ["transport_failure", (judge) => judge.close()],
  ["invalid_answer", (judge) => judge.answers(() => undefined)],
  ["invalid_answer", (judge) => judge.answers(() => ({ raw: { type: "noul", noul: 1.7 } }))],
])("a gate fails open with %s", async (reason, breaks) => {
  const table = await withGates([gated("trim", BUSY)], { judge: Boolean(breaks) });
  await breaks?.(table.judge);
  await table.ben.says("Go.");

  expect(table.lastReply().content).toBe("Polished.");
  expect(await gateEntries(table)).toEqual([
    { fragment_id: "trim", label: "Trim", question: BUSY, fired: 1, reason },
  ]);
  const logged = table.logs.filter(({ msg }) => msg === "A step failed").map(({ code }) => code);
  expect(logged, "having no Judge is no failure").toEqual(breaks ? [reason] : []);
});

test("16 KiB of situation is asked about, and one byte more fails open", async () => {
  const table = await withGates([gated("trim", BUSY)], { env: { MODEL_CONTEXT: "64000" } });
  const { ben, judge, model } = table;
  const room = 16_384 - "Current request:\nGo.\n\nReply:\n".length;
  const draft = (seed) => filler("雨~", 3000, seed).padEnd(room - 6000, filler("~", room, seed));
  judge.answers(() => 0);
  model.writes(draft(1));
  await ben.says("Go.");
  expect(situations(judge).map((text) => Buffer.byteLength(text))).toEqual([16_384]);

  model.writes(`${draft(2)}a`);
  await ben.says("Go.");
  expect(judge.requests).toHaveLength(1);
  expect(model.requestsFor(PATCH)).toHaveLength(1);
  const [entry] = await gateEntries(table);
  expect(entry).toMatchObject({ fired: 1, reason: "oversized_input" });
  expect(entry).toMatchObject({ state_bytes: 16_385, state_limit: 16_384, question_limit: 8192 });
  expect(entry.question_bytes).toBe((BUSY + YES + NO).length);
  expect(entry).not.toHaveProperty("probability");
});

test("previous replies count toward the 16 KiB", async () => {
  const table = await withGates([gated("trim", BUSY, history(1))], {
    cast: [{ name: "Mirel", first_mes: "雨".repeat(5450) }],
    env: { MODEL_CONTEXT: "64000" },
  });
  await table.ben.says("Go.");
  expect(await reasons(table)).toEqual(["oversized_input"]);
});

test("History holds replies as they were edited, not as a workflow showed them", async () => {
  const { ben, judge, model, lastReply } = await withGates([gated("trim", BUSY, history(1))], {
    set: "workflow:translate language:French",
  });
  judge.answers(() => 1);
  model.calls(REWRITE, { text: "Poli." });
  await ben.says("One.");
  expect(lastReply().content).toBe("Poli.");
  await ben.says("Two.");
  expect(situations(judge)[1]).toMatch(/^Previous reply:\nPolished\.\n/);
});

test("a card's question may pass the form's cap, up to 8 KiB with its criteria, and is never cut", async () => {
  const longest = "é".repeat(4000).padEnd(8192 - 4000 - YES.length - NO.length, "?");
  const card = cardWith(
    "Mirel",
    gated("fits", longest, { label: "Fits" }),
    gated("spills", `${longest}?`, { label: "Spills" }),
  );
  const table = await withGates(undefined, { cast: [card] });
  table.judge.answers(() => 0);
  await table.ben.says("Go.");

  expect(table.judge.requests.map(({ questions }) => questions[0].instructions)).toEqual([longest]);
  expect(table.lastReply().content).toBe("Polished.");
  expect(await inspected(table)).toMatch(/Spills.*8,193 bytes.*8,192.*`oversized_input`/);
  expect((await stepPages(table, /Gate: Spills/))[0].text).toContain("Page 1 of");
});

test("the form caps a question at 2,000 characters, and History at 10", async () => {
  const { ana } = await openTable();
  const form = await ana.runs("/fragment create type:post_processing label:Trim");
  const asks = (length) =>
    form.submit({ Description: "Trim.", "Run only when": "?".repeat(length) });
  await expect(asks(2001)).rejects.toThrow(/2000/);
  const { message } = await asks(2000);
  await ana.presses(message, "More");
  expect(message.text).toContain("**History:** 0");

  const write = async (History) => (await ana.presses(message, "History")).submit({ History });
  expect((await write("11")).text).toMatch(/0 to 10/);
  await write("10");
  expect(message.text).toContain("**History:** 10");
});

test("a reply's gates share six seconds, the Editor's time is free, and the next reply starts afresh", async () => {
  const table = await withGates(
    ["slow", "stuck", "late"].map((id) => gated(id, `${id}?`)),
    { cast: ["Mirel", "Tobin"], server: "direction:true" },
  );
  const { judge, model, plans, tick, settled } = table;
  plans("Mirel", "Tobin");
  judge.answers(() => 1);
  const [slow, stuck, fresh] = [judge.holds(), judge.holds(), judge.holds()];
  const editor = model.holds(PATCH);
  await opens(table, "Go.");

  await slow.started;
  await tick(4);
  slow.release();
  await editor.started;
  await tick(20);
  editor.answer(patches());
  await stuck.started;
  expect(table.clock.waiting).toContain(2000);
  await tick(2);
  await stuck.cancelled;
  await fresh.started;
  await tick(5.9);
  fresh.release();
  await settled();

  expect(await reasons(table)).toEqual([
    ...["condition_met", "timeout", "budget_exhausted"],
    ...["condition_met", "condition_met", "condition_met"],
  ]);
  expect(judge.requests).toHaveLength(5);
  expect(model.requestsFor(PATCH)).toHaveLength(6);
});

test("a no, and an answer that is unusable, use up the six seconds as a yes does", async () => {
  const table = await withGates(["no", "garbled", "stuck"].map((id) => gated(id, `${id}?`)));
  const { judge, tick, settled } = table;
  judge.answers(({ instructions }) => (instructions === "no?" ? 0 : undefined));
  const held = [judge.holds(), judge.holds(), judge.holds()];
  await opens(table, "Go.");
  for (const gate of held.slice(0, 2)) {
    await gate.started;
    await tick(2.5);
    gate.release();
  }
  await held[2].started;
  expect(table.clock.waiting).toContain(1000);
  await tick(1);
  await settled();
  expect(await reasons(table)).toEqual(["condition_not_met", "invalid_answer", "timeout"]);
});

test("Stop cancels a pending gate, which does not fail open", async () => {
  const table = await withGates([editing("polish"), gated("trim", BUSY), editing("later")]);
  await table.ana.runs("/scene set stream:live");
  const gate = table.judge.holds();
  await opens(table, "Go.");
  await gate.started;
  await table.discord.until(() => table.lastReply()?.buttons.includes("Stop"));
  await table.ben.presses(table.lastReply(), "Stop");
  await gate.cancelled;

  expect(table.lastReply().content).toBe("Polished.");
  expect(table.model.requestsFor(PATCH)).toHaveLength(1);
  expect(await gateEntries(table)).toMatchObject([{ fired: 0, reason: "stopped" }]);
});
