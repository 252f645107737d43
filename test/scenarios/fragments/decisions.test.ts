import { expect, test } from "vitest";
import { cardWith, choice, openCourt, outcomesIn, score, yesNo } from "../../support/decisions.ts";
import { cardFile } from "../../support/table.ts";

const upload = (json) => ({ file: { name: "fragments.json", data: Buffer.from(json) } });
const WAYS = ["idle", "win", "fail"];
const LEVELS = ["Calm", "Tense", "Deadly"];

test("each resolution turns the Judge's answer into an outcome, all from one request", async () => {
  const cases = [
    [yesNo("met", { threshold: 0.7 }), 0.7, "true"],
    [yesNo("missed", { threshold: 0.7 }), 0.69, "false"],
    [yesNo("lucky"), 0.25, "true", 0.24],
    [yesNo("unlucky"), 0.25, "false", 0.25],
    [choice("likeliest", "argmax", WAYS), [0.2, 0.3, 0.5], "fail"],
    [choice("tied", "argmax", WAYS), [0.2, 0.4, 0.4], "win"],
    [choice("drawn", "weighted", WAYS), [0.5, 0.25, 0.25], "win", 0.5],
    [choice("shut", "gated", WAYS), [0.4, 0.4, 0.2], "idle"],
    [choice("open", "gated", WAYS), [0.2, 0.6, 0.2], "win", 0],
    [choice("rest", "gated", WAYS), [0.2, 0.6, 0.2], "fail", 0.76],
    [score("mode", "argmax", LEVELS), [0.45, 0.15, 0.4], "0"],
    [score("mean", "nearest", LEVELS), [0.45, 0.15, 0.4], "1"],
    [score("half", "nearest", LEVELS), [0, 0.5, 0.5], "2"],
    [score("level", "weighted", LEVELS), [0.45, 0.15, 0.4], "2", 0.61],
  ];
  const { ana, judge, draws, outcomes } = await openCourt(cases.map(([fragment]) => fragment));
  judge.answers(({ instructions }) => cases.find(([{ id }]) => instructions === `${id}?`)[1]);
  draws.push(...cases.flatMap(([, , , ...draw]) => draw));

  await ana.says("I pick the lock.");

  expect(outcomes()).toEqual(cases.map(([{ id }, , outcome]) => `${id} ${outcome}`));
  expect(draws).toEqual([]);
  expect(judge.requests).toHaveLength(1);
  expect(JSON.stringify(judge.requests[0].questions)).not.toContain("[met true]");
});

test('options named "2" and "1" keep their order, for ties and for the gate', async () => {
  const { ana, judge, restart, outcomes } = await openCourt();
  const interactive = ["argmax", "gated"].map((how) => choice(how, how, ["two", "one"]));
  const json = JSON.stringify({ interactive }).replaceAll("two", "2").replaceAll("one", "1");
  await ana.runs("/fragment import", upload(json));
  await restart();

  await ana.says("Which door?");

  expect(judge.requests[0].questions[0].options.map(({ name }) => name)).toEqual(["2", "1"]);
  expect(outcomes()).toEqual(["argmax 2", "gated 2"]);
});

test("Min confidence skips an answer below it, draws nothing, and does not keep it", async () => {
  const { ana, judge, draws, outcomes, skips } = await openCourt([
    choice("sure", "argmax", WAYS, { confidence_floor: 0.4 }),
    choice("unsure", "weighted", WAYS, { confidence_floor: 0.41 }),
    score("vague", "nearest", LEVELS, { confidence_floor: 0.41 }),
  ]);
  judge.answers(() => ({ odds: [0.2, 0.6, 0.2], confidence: 0.4 }));
  draws.push(0.5);

  await ana.says("I try.");
  expect(outcomes()).toEqual(["sure win"]);
  expect(await skips()).toEqual({ Unsure: "low_confidence", Vague: "low_confidence" });
  expect(draws).toEqual([0.5]);

  await ana.runs("/reply regenerate");
  expect(judge.requests[1].questions.map((it) => it.instructions)).toEqual(["unsure?", "vague?"]);
});

test("an answer without odds is ruled on, and a bare one passes no Min confidence", async () => {
  const cases = [
    [choice("bare", "weighted", WAYS), { choice: "fail" }],
    [choice("unsure", "argmax", WAYS), { choice: "fail", confidence: 0 }],
    [choice("upset", "weighted", WAYS), { choice: "win", confidence: 0.55 }],
    [score("level", "nearest", LEVELS), { score: 1.4 }],
    [choice("floored", "argmax", WAYS, { confidence_floor: 0.1 }), { choice: "win" }],
  ];
  const { ana, judge, draws, outcomes, skips } = await openCourt(cases.map(([it]) => it));
  judge.answers(({ instructions }) => ({
    raw: cases.find(([{ id }]) => instructions === `${id}?`)[1],
  }));
  draws.push(0, 0.86);

  await ana.says("I try.");
  expect(outcomes()).toEqual(["bare fail", "unsure fail", "upset fail", "level 1"]);
  expect(await skips()).toEqual({ Floored: "low_confidence" });
});

test("Inject chooses who reads the guidance, and it is gone by the next exchange", async () => {
  const state = (id, state_update) => ({
    id,
    field_type: "state",
    state_mode: "entries",
    state_update,
  });
  const { ana, model, draws } = await openCourt([
    yesNo("plot", { inject: "director" }),
    yesNo("prose", { inject: "writer" }),
    yesNo("usual"),
    yesNo("quiet", { outputs: { true: "", false: "Never." } }),
    state("plans", "before_writer"),
    state("facts", "after_reply"),
  ]);
  draws.push(0, 0, 0, 0);
  await ana.says("I try.");

  const [director, before, writer, after] = model.requests;
  expect(outcomesIn(director)).toEqual(["plot true", "usual true"]);
  expect(outcomesIn(before)).toEqual(["plot true", "usual true"]);
  expect(outcomesIn(writer)).toEqual(["prose true", "usual true"]);
  expect(outcomesIn(after)).toEqual([]);
  expect(director.last).toContain("## Major Decisions");
  expect(writer.last).toContain("<troupe>\n## Major Decisions");
  expect(writer.text).not.toMatch(/Quiet|It does/);

  draws.push(0.9, 0.9, 0.9, 0);
  await ana.says("Again.");
  expect(outcomesIn(model.writerRequests[1])).toEqual(["prose false", "usual false"]);
  expect(model.writerRequests[1].system).toBe(writer.system);
});

test("under individual processing, each of the Director's calls reads the guidance", async () => {
  const { ana, model } = await openCourt(
    [yesNo("plot", { inject: "director", threshold: 0 }), { id: "beat", field_type: "string" }],
    { server: "individual:true" },
  );
  await ana.says("I try.");
  expect(model.requestsFor("direct_scene").map(outcomesIn)).toEqual([["plot true"], ["plot true"]]);
});

test.each(["agent", "direction"])("with %s off, a Director decision is not asked", async (off) => {
  const { ana, judge, outcomes, skips } = await openCourt(
    [yesNo("plot", { inject: "director" }), yesNo("usual", { threshold: 0.5 })],
    { server: `${off}:false` },
  );
  await ana.says("I try.");

  expect(judge.requests[0].questions.map((it) => it.instructions)).toEqual(["usual?"]);
  expect(outcomes()).toEqual(["usual true"]);
  expect(await skips()).toEqual({ Plot: "director_off" });
});

test("a cooldown counts completed exchanges from the one that resolved", async () => {
  const { ana, judge, model, plans, wait, outcomes, skips } = await openCourt(
    [yesNo("storm", { threshold: 0.5, cooldown: 2 })],
    { cast: ["Mirel", "Brask"] },
  );
  const play = async (...speakers) => {
    plans(...speakers);
    await ana.says("On we go.");
    await wait(5);
  };

  judge.fails({ status: 500 });
  await play("Mirel");
  await play("Mirel", "Brask");
  expect(outcomes(), "a skip starts none").toEqual(["storm true"]);
  await ana.runs("/reply regenerate");
  expect(outcomes(), "it does not rest from its own exchange").toEqual(["storm true"]);

  await play("Mirel", "Brask");
  expect(await skips()).toEqual({ Storm: "resting" });
  await ana.runs("/reply regenerate");
  await play();
  model.fails({ status: 401 });
  await play("Mirel");
  await play("Brask");
  expect(await skips(), "takes, silence and failure do not count").toEqual({ Storm: "resting" });
  expect(judge.requests).toHaveLength(2);

  await play("Brask");
  expect(outcomes()).toEqual(["storm true"]);
  await ana.runs("/reply undo");
  await play("Mirel");
  expect(outcomes(), "it follows the branch").toEqual(["storm true"]);
});

test("an outcome with no guidance starts a cooldown, and an answer below Min confidence does not", async () => {
  const { ana, skips } = await openCourt([
    yesNo("quiet", { cooldown: 1, outputs: { true: "", false: "" } }),
    choice("unsure", "argmax", WAYS, { cooldown: 1, confidence_floor: 0.5 }),
  ]);
  await ana.says("I try.");
  await ana.says("Again.");
  expect(await skips()).toEqual({ Quiet: "resting", Unsure: "low_confidence" });
});

test("a card's decision runs while its character is in the scene, muted or not, and is about them", async () => {
  const temper = yesNo("temper", {
    threshold: 0.5,
    state_template: "{{char}} among {{cast}}: {{description}}",
    outputs: { true: "{{char}} snaps at {{user}}.", false: "" },
  });
  const brask = cardWith("Brask", [temper], { description: "{{char}} distrusts {{user}}." });
  const { ana, judge, model, situation } = await openCourt([], { cast: ["Mirel", brask] });

  await ana.says("Mirel, hello.");
  expect(situation()).toBe("Brask among Mirel and Brask: Brask distrusts Ana.");
  expect(model.writerRequests[0].last).toContain("Brask snaps at Ana.");

  const form = await ana.runs("/cast sheet character:Brask");
  await form.submit({ Description: "{{char}} owes {{user}} money." });
  await ana.runs("/cast mute character:Brask");
  await ana.says("Mirel, again.");
  expect(situation()).toBe("Brask among Mirel and Brask: Brask owes Ana money.");

  await ana.presses((await ana.runs("/cast remove character:Brask")).message, "Remove");
  await ana.says("Alone at last.");
  expect(judge.requests).toHaveLength(2);
});

test("a card's invalid decision is reported in each exchange, and its others run", async () => {
  const { ana, outcomes, skips, inspect } = await openCourt();
  const fragments = [yesNo("broken", { resolution: "nearest" }), yesNo("fine", { threshold: 0 })];
  await ana.runs("/character import", { file: cardFile(cardWith("Brask", fragments)) });
  await ana.runs("/cast add character:Brask");

  await ana.says("Mirel, hello.");

  expect(outcomes()).toEqual(["fine true"]);
  expect(Object.values(await skips())).toContain("invalid_definition");
  expect((await inspect()).text).toMatch(/broken.*Brask's card.*resolution/i);
});

test("the Outcome starter is off until enabled, and lets mere talk pass", async () => {
  const { ana, ben, judge, model, draws } = await openCourt();
  await ana.says("Hello.");
  expect(judge.requests).toEqual([]);

  await ana.runs("/fragment enable fragment:outcome");
  judge.answers(() => [0.7, 0.1, 0.1, 0.1]);
  await ana.says("Nice weather.");
  expect(judge.requests[0].questions[0].options[0].name).toBe("no_attempt");
  expect(model.writerRequests[1].text).not.toContain("Major Decisions");

  judge.answers(() => [0.1, 0.3, 0.3, 0.3]);
  draws.push(0, 0.99);
  ana.posts("I keep watch.");
  await ben.says("I leap the chasm.");
  const endings = judge.requests.slice(1).map((it) => it.situation.split("Mirel: Reply 2.\n\n")[1]);
  expect(endings.sort()).toEqual([
    "Who is playing:\nAna\n\nState:\nNotes: (none)\n\nNow, from Ana:\nI keep watch.",
    "Who is playing:\nBen\n\nState:\nNotes: (none)\n\nNow, from Ben:\nI leap the chasm.",
  ]);
  expect(model.writerRequests[2].last).toMatch(
    /for Ana: .* works\..*\n- Outcome, for Ben: .* fails\./,
  );
});

test("without a Judge the story goes on, and whoever enables a decision hears how to get one", async () => {
  const { ana, story, skips, restart, model } = await openCourt(undefined, { judge: false });
  const advice = /no Judge.*troupe setup.*JUDGE_KIND=chat/;

  expect((await ana.runs("/fragment enable fragment:outcome")).text).toMatch(advice);
  await ana.runs("/server set judge:off");
  expect((await ana.runs("/server test")).text).toMatch(advice);
  await ana.says("I leap.");
  expect(story().at(-1)).toBe("Mirel: Reply 1.");
  expect(await skips()).toEqual({ Outcome: "not_configured" });

  await restart({ JUDGE_KIND: "chat" });
  model.weighs({ A: 0.01, B: 0.99 });
  await ana.says("I leap again.");
  expect(model.writerRequests[1].last).toMatch(/Outcome, for Ana: .* works\./);
});
