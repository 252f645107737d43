import { expect, test } from "vitest";
import { cardWith, choice, openCourt, score, yesNo } from "../../support/decisions.ts";
import { fragmentFile } from "../../support/table.ts";

const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const sure = (id, keys) => yesNo(id, { threshold: 0, ...keys });
const failuresIn = (logs) => logs.filter(({ msg }) => msg === "A step failed");
const apart = (n) => sure(`d${n}`, { state_template: `${n}: {{last_message}}` });

test("an exchange's decisions have six seconds, before the Director", async () => {
  const court = await openCourt(many(6, apart));
  const { judge, model, begins, tick, settled, story, skips } = court;
  const held = many(6, () => judge.holds());
  await begins("I try.");
  await held[5].started;

  await tick(5.999);
  expect(model.requests).toEqual([]);
  await tick(0.002);
  await Promise.all(held.map(({ cancelled }) => cancelled));
  await settled();
  expect(story().at(-1)).toBe("Mirel: Reply 1.");
  expect(Object.values(await skips())).toEqual(Array(6).fill("timeout"));
});

test("every batch is asked at once, so a slow Judge rules on the last of many players too", async () => {
  const court = await openCourt([{ ...sure("leap"), scope: "player" }]);
  const { judge, join, begins, tick, settled, outcomes } = court;
  const held = many(7, () => judge.holds());
  for (const n of [1, 2, 3, 4, 5, 6]) join(`Player ${n}`).posts(`I leap ${n} feet.`);
  await begins("I leap.");
  await tick(2);
  await held[6].started;

  await tick(5.999);
  for (const { release } of held) release();
  await settled();
  expect(outcomes()).toEqual(Array(7).fill("leap true"));
});

test("a chat Judge is asked 32 at once, has twenty seconds, and its answers by then stand", async () => {
  const { ben, model, begins, tick, settled, outcomes } = await openCourt(
    many(17, (n) => ({ ...sure(`d${n}`), scope: "player" })),
    { judge: false, env: { JUDGE_KIND: "chat" } },
  );
  const held = many(33, () => model.holds("letter"));
  ben.posts("Me too.");
  await begins("I try.");
  await tick(2);
  await held[31].started;
  const [, answered] = /Question: (\w+)/.exec(model.requests[0].last);

  await tick(19.999);
  held[0].weigh({ A: 0.5, B: 0.5 });
  await held[32].started;
  await tick(0.002);
  await settled();
  expect(outcomes()).toEqual([`${answered} true`]);
});

test("Stop cancels the Judge's request, and nothing is written", async () => {
  const { ana, judge, model, logs, begins, outcomes } = await openCourt([
    sure("lock", { cooldown: 3 }),
  ]);
  const held = judge.holds();
  await begins("I try.");
  await held.started;

  await ana.runs("/reply stop");
  await held.cancelled;
  expect(model.requests).toEqual([]);
  expect(failuresIn(logs)).toEqual([]);

  await ana.runs("/reply continue");
  expect(outcomes()).toEqual(["lock true"]);
});

test("a restart while the Judge thinks asks again, and reports no skip", async () => {
  const { judge, begins, restart, outcomes, skips } = await openCourt([sure("lock")]);
  const held = judge.holds();
  await begins("I try.");
  await held.started;

  await restart();

  expect(outcomes()).toEqual(["lock true"]);
  expect(await skips()).toEqual({});
});

test("a failing, nonsensical or dead Judge is asked once, and the story goes on", async () => {
  const key = "judge-key-0123456789";
  const { ana, judge, logs, story, skips, inspect } = await openCourt([sure("lock")], {
    env: { JUDGE_API_KEY: key },
  });
  const failures = [
    { status: 401, body: { detail: `Bad key ${key}` } },
    { status: 429 },
    { status: 529 },
    { status: 200, body: "Hello" },
    { status: 200, body: { model: "no answers" } },
  ];
  for (const failure of [...failures, "dead"]) {
    await (failure === "dead" ? judge.close() : judge.fails(failure));
    await ana.says("I try.");
    expect(await skips()).toEqual({ Lock: "transport_failure" });
    const { text } = await inspect();
    expect(text).toMatch(/- Lock: .*Judge/);
    expect(text).not.toContain(key);
  }
  expect(judge.requests).toHaveLength(failures.length);
  expect(story().at(-1)).toBe("Mirel: Reply 6.");
  expect(JSON.stringify(logs)).not.toContain(key);
  const warning = {
    level: "warn",
    code: "transport_failure",
    reason: expect.stringMatching(/Judge/),
  };
  expect(failuresIn(logs)).toMatchObject(Array(6).fill(warning));
});

test("one bad answer skips one decision, and only that is asked again", async () => {
  const { ana, judge, outcomes, skips } = await openCourt([
    sure("missing"),
    sure("good"),
    sure("wild"),
    choice("short", "argmax", ["a", "b"]),
  ]);
  const answers = {
    "good?": 0.5,
    "wild?": { raw: { type: "noul", noul: 7 } },
    "short?": [0.5, 0.4],
  };
  judge.answers(({ instructions }) => answers[instructions]);
  await ana.says("I try.");

  expect(outcomes()).toEqual(["good true"]);
  const code = "invalid_answer";
  expect(await skips()).toEqual({ Missing: code, Wild: code, Short: code });
  await ana.runs("/reply regenerate");
  expect(judge.requests[1].questions).toHaveLength(3);
});

test("an exchange asks 32 decisions at most and 8 of a card, in requests within 64 KiB", async () => {
  const card = cardWith(
    "Mirel",
    many(9, (n) => sure(`card${n}`)),
  );
  const { ana, judge, outcomes, skips } = await openCourt([], { cast: [card] });
  await ana.says("I try.");
  expect(outcomes()).toHaveLength(8);
  expect(await skips()).toEqual({ Card8: "budget_exhausted" });

  const wordy = many(25, (n) => sure(`d${n}`, { instructions: "?".repeat(4000) }));
  await ana.runs("/fragment import", { file: fragmentFile(wordy) });
  await ana.says("I try.");
  expect(outcomes()).toHaveLength(32);
  expect(await skips()).toEqual({ Card7: "budget_exhausted", Card8: "budget_exhausted" });
  expect(judge.requests).toHaveLength(3);
});

test("the Inspector shows the situation, the odds, the draw and the outcome, as plain text", async () => {
  const { ben, judge, draws, channel, inspect, details } = await openCourt([
    yesNo("lock"),
    score("risk", "nearest", ["Calm", "Tense", "Deadly"]),
  ]);
  judge.answers(({ type }) => (type === "noul" ? 0.3 : [0.1, 0.6, 0.3]));
  draws.push(0.75);
  await ben.says("I **pick** it.");

  expect((await inspect()).text).toContain("Lock: **No** (70%)");
  const text = await details();
  expect(text).toContain("`███░░░░░░░  30%` Yes\n`███████░░░  70%` **No** ◀");
  expect(text).toContain("drew 0.750");
  expect(text).toContain("score 1.20 · confidence 0.40");
  expect(text).toContain("lock false]");
  expect(text).toContain("I \\*\\*pick\\*\\* it.");
  expect((await ben.runs("/inspect")).text).not.toContain("Lock");
  expect(channel.messages.map((message) => message.text).join()).not.toContain("Lock");
});

test("the Inspector pages through all 255 options of a choice", async () => {
  const names = many(255, (n) => `way-${n}`);
  const label = "L".repeat(200);
  const { ana, judge, outcomes, details } = await openCourt([
    choice("way", "argmax", names, { label }),
  ]);
  judge.answers(() => many(255, (n) => Number(n === 254)));
  await ana.says("Which way?");

  expect(outcomes()).toEqual(["way way-254"]);
  const text = await details();
  expect([...text.matchAll(/%` \**(way-\d+)/g)].map(([, name]) => name)).toEqual(names);
  expect(text).toContain("**way-254** ◀");
  expect(text).toContain("Which way?");
});

test("a chat Judge without logprobs gives odds that are marked as estimates", async () => {
  const { ana, model, draws, outcomes, inspect, details } = await openCourt([yesNo("lock")], {
    judge: false,
    env: { JUDGE_KIND: "chat" },
  });
  model.answersInProse("letter", "A").calls("odds", { A: 80, B: 20 });
  draws.push(0.79);
  await ana.says("I try.");

  expect(outcomes()).toEqual(["lock true"]);
  expect((await inspect()).text).toContain("(80%, estimated)");
  expect(await details()).toContain("estimate");
});

test("/server test sends no story text, and says what is wrong", async () => {
  const { ana, ben, judge } = await openCourt();
  await ana.says("The password is swordfish.");

  expect((await ana.runs("/server test")).text).toContain("The Judge answered");
  expect(JSON.stringify(judge.requests)).not.toMatch(/swordfish|Mirel|Ana|Reply/);
  judge.fails({ status: 401 });
  expect((await ana.runs("/server test")).text).toMatch(/JUDGE\\?_API\\?_KEY/);
  await ben.runs("/server test");
  expect(judge.requests).toHaveLength(2);
});

test("/fragment test rules on sample text or the scene's last round, and changes nothing", async () => {
  const storm = sure("storm", {
    cooldown: 5,
    state_template: "{{recent_history}}|{{last_message}}",
  });
  const { ana, model, story, outcomes, situation } = await openCourt([storm]);

  const sample = await ana.runs("/fragment test fragment:storm", { text: "I whistle." });
  expect(sample.text).toMatch(/\*\*Yes\*\* ◀.*storm true.*I whistle\./s);
  expect(model.requests).toEqual([]);
  expect(story()).toEqual([]);

  await ana.says("I set sail.");
  expect(outcomes()).toEqual(["storm true"]);
  await ana.says("I row.");
  await ana.runs("/fragment test fragment:storm");
  expect(situation()).toBe("Ana: I set sail.\n\nMirel: Reply 1.|I row.");
});
