import { expect, test } from "vitest";
import {
  draftIn,
  editing,
  expectToExtend,
  FEEDBACK,
  feedback,
  gated,
  inspected,
  opens,
  openUnstreamed,
  PATCH,
  patches,
  REWRITE,
} from "../../support/editing.ts";
import { filler } from "../../support/filler.ts";
import { isSummary } from "../../support/state.ts";

const JUDGE = "the Judge";
const WRITER = "the Writer";

/** One reply's calls in order: who is asked, a mark of the task, the answer, and the text after it. */
function callsOf(name, verb) {
  const first = `${name} ${verb} in the rain, barely above a whisper. Nobody on the long quay turns to look.`;
  const audited = first.replace("barely above a whisper", "softly");
  const [short, dry, trimmed, polished, translated] = [
    `${name} ${verb} in the rain, softly.`,
    `${name} ${verb} in the dark, softly.`,
    `${name} ${verb} in the dark.`,
    `${name} ${verb} in the gloom.`,
    `${name}, en français.`,
  ];
  return [
    [WRITER, `write ${name}'s reply`, first, first],
    [PATCH, "banned wording", patches(["barely above a whisper", "softly"]), audited],
    [REWRITE, "Shorten it", { text: short }, short],
    [JUDGE, '"rain"', undefined, short],
    [PATCH, 'returning to "rain"', patches(["rain", "dark"]), dry],
    [JUDGE, "Any adverbs?", undefined, dry],
    [PATCH, "Apply trim.", patches([", softly", ""]), trimmed],
    [PATCH, "Apply polish.", patches(["dark", "gloom"]), polished],
    [FEEDBACK, "Give moves.", { moves: "Listen" }, polished],
    [REWRITE, "into French", { text: translated }, translated],
  ].map(([asked, task, answer, text]) => ({ name, asked, task, answer, text }));
}

const CALLS = [...callsOf("Mirel", "hums"), ...callsOf("Tobin", "swears")];

/** A scene whose narration has been rainy for three replies, with every pass now on. */
async function withEveryPass() {
  const table = await openUnstreamed({
    judge: true,
    cast: ["Mirel", "Tobin"],
    server: "agent:false",
    set: "language:French",
    fragments: [
      gated("trim", "Any adverbs?"),
      editing("polish"),
      feedback("moves"),
      { id: "trust", field_type: "state", description: "Their trust." },
    ],
  });
  for (const text of ["The rain fills the gutters.", "He hears the rain.", "Cold rain falls."]) {
    table.model.writes(text);
    await table.ana.runs("/cast speak character:Mirel");
  }
  await table.ana.runs(
    "/server set agent:true auditor:true length-guard:true word-limit:10 fixation:true feedback:true",
  );
  table.judge.answers(() => 0.9);
  return table;
}

/** Holds the call, so that a test sees it arrive before it is answered. */
function hold({ model, judge }, { asked, answer }) {
  if (asked === JUDGE) return judge.holds();
  if (asked !== WRITER) {
    const call = model.holds(asked);
    return { ...call, release: () => call.answer(answer) };
  }
  const stream = model.streams();
  const release = () => {
    stream.send(answer);
    stream.end();
  };
  return { ...stream, release };
}

const callsMade = ({ model, judge }) => model.requests.length + judge.requests.length;

/** Opens an exchange and answers each call but the last, checking that they come one at a time. */
async function playUpTo(table, calls) {
  const before = callsMade(table);
  table.plans("Mirel", "Tobin");
  const held = calls.map((call) => hold(table, call));
  const requests = [];
  await opens(table, "I listen.");
  for (const [at, { task }] of calls.entries()) {
    held[at - 1]?.release();
    const request = await held[at].started;
    expect(request.last ?? request.questions[0].instructions).toContain(task);
    expect(callsMade(table) - before).toBe(at + 2);
    requests.push(request);
  }
  return { requests, pending: held.at(-1) };
}

test("every pass runs in order for each speaker, and each Editor request extends the Writer's", async () => {
  const table = await withEveryPass();
  table.model.calls("update_state", {});
  const { requests, pending } = await playUpTo(table, CALLS);
  pending.release();
  await table.settled();

  for (const [at, { asked, name }] of CALLS.entries()) {
    const draft = CALLS[at - 1]?.text;
    if (asked === JUDGE) expect(requests[at].situation.split("Reply:\n").at(-1)).toBe(draft);
    if (asked === FEEDBACK) expect(draftIn(requests[at])).toBe(`${name}: ${draft}`);
    if (asked !== PATCH && asked !== REWRITE) continue;
    expect(draftIn(requests[at])).toBe(draft);
    expectToExtend(requests[at], requests[CALLS.findIndex((call) => call.name === name)]);
  }
  expect(table.story().slice(-2)).toEqual([
    "Mirel: Mirel, en français.",
    "Tobin: Tobin, en français.",
  ]);
  const update = table.model.requests.at(-1);
  expect(update.tool).toBe("update_state");
  expect(update.text).toMatch(/Mirel hums in the gloom\..*Tobin swears in the gloom\./s);
  expect(update.text).not.toMatch(/français|Listen/);
  expect(await inspected(table)).not.toContain("Skipped or failed");
});

test("Stop at each step keeps the edits before it, and starts nothing later", async () => {
  const table = await withEveryPass();
  for (let done = 0; done < CALLS.length; done++) {
    const { pending } = await playUpTo(table, CALLS.slice(0, done + 1));
    const made = callsMade(table);
    await table.tick(2);
    await table.ben.runs("/reply stop");
    await pending.cancelled;

    const kept = new Map(CALLS.slice(0, done).map(({ name, text }) => [name, `${name}: ${text}`]));
    const story = table.story();
    expect(story.slice(story.lastIndexOf("Ben: I listen.") + 1)).toEqual([...kept.values()]);
    expect(callsMade(table)).toBe(made);
    await table.ana.runs("/reply undo");
  }
});

test("as the context fills, every edit still fits and extends the Writer's request", async () => {
  const context = 4096;
  const table = await openUnstreamed({
    env: { MODEL_CONTEXT: String(context) },
    cast: ["Mirel"],
    server: "direction:false feedback:true",
    set: "language:French",
    fragments: [editing("trim", { description: "Cut what drags. ".repeat(60) }), feedback("moves")],
  });
  const { ben, model } = table;
  const draft = () => filler("The ferry ~~~~~~ on. ", 70, model.requests.length).trim();
  // Summaries come back empty, so that nothing but trimming makes room.
  model.otherwise(({ tool, last }) => {
    if (tool) return { patches: [], text: "Le bac." };
    return last.includes("Mirel's reply") ? draft() : "";
  });
  for (let round = 1; round <= 12; round++) {
    const before = model.requests.length;
    await ben.says(`Round ${round}.`);
    const [writers, ...later] = model.requests.slice(before).filter((it) => !isSummary(it));
    expect(later.map(({ tool }) => tool)).toEqual([PATCH, FEEDBACK, REWRITE]);
    expectToExtend(later[0], writers);
    expectToExtend(later[2], writers);
  }

  expect(model.requestsFor(PATCH).at(-1).text).not.toContain("Round 1.");
  for (const request of model.requests) {
    const { text, body } = request;
    const tokens = (text + JSON.stringify(body.tools ?? "")).length / 4;
    expect(tokens + body.max_tokens).toBeLessThanOrEqual(context);
    if (!isSummary(request)) expect(body.max_tokens).toBeGreaterThan(draft().length / 4);
  }
});

test("an edit too large for any context is reported, and the reply is posted", async () => {
  const table = await openUnstreamed({
    env: { MODEL_CONTEXT: "4096" },
    cast: ["Mirel"],
    server: "direction:false",
    fragments: [editing("trim", { description: "Cut what drags. ".repeat(1000) })],
  });
  table.model.writes("She nods.");
  await table.ben.says("Well?");
  expect(table.lastReply().content).toBe("She nods.");
  expect(await inspected(table)).toMatch(/Trim.*`overflow`/);
});
