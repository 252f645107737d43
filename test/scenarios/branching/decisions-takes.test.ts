import { expect, test } from "vitest";
import { choice, openCourt, outcomesIn, score, yesNo } from "../../support/decisions.ts";
import { fragmentFile } from "../../support/table.ts";

const lock = yesNo("lock");
const pair = { cast: ["Mirel", "Brask"] };
const [SUCCEED, FAIL] = [0, 0.99];

test("a regeneration reuses the answer, also after a restart, and only draws are made anew", async () => {
  const ways = ["idle", "win", "fail"];
  const { ana, judge, draws, restart, outcomes, details } = await openCourt([
    lock,
    choice("odds", "weighted", ways),
    choice("gate", "gated", ways),
    yesNo("bar", { threshold: 0.5 }),
    choice("best", "argmax", ways),
    score("near", "nearest", ways),
  ]);
  const steady = ["bar true", "best win", "near 1"];
  judge.answers(({ type }) => (type === "noul" ? 0.5 : [0.2, 0.5, 0.3]));
  draws.push(0, 0, 0);
  await ana.says("I pick the lock.");
  expect(outcomes()).toEqual(["lock true", "odds idle", "gate win", ...steady]);
  expect(await details()).not.toContain("reused");

  await restart();
  draws.push(FAIL, FAIL, FAIL);
  await ana.runs("/reply regenerate");
  expect(outcomes()).toEqual(["lock false", "odds fail", "gate fail", ...steady]);
  expect(judge.requests).toHaveLength(1);
  expect((await details()).match(/reused/g)).toHaveLength(6);

  await ana.says("I pick the lock.");
  expect(judge.requests, "a new exchange asks for itself").toHaveLength(2);
});

test("a changed message, question or Judge is asked anew, and changed guidance is not", async () => {
  const { ana, judge, model, draws, settled, restart, situation } = await openCourt([lock]);
  const redefine = async (keys) => {
    await ana.runs("/fragment import", { file: fragmentFile([yesNo("lock", keys)]) });
    await ana.runs("/reply regenerate");
  };
  const message = await ana.says("I pick the lock.");

  draws.push(SUCCEED);
  await redefine({ outputs: { true: "It clicks.", false: "" } });
  expect(model.writerRequests[1].last).toContain("It clicks.");
  expect(judge.requests).toHaveLength(1);

  await redefine({ instructions: "Does it open?" });
  expect(judge.requests).toHaveLength(2);
  await redefine({ instructions: "Does it open?", criteria: { true: "Wide", false: "No" } });
  expect(judge.requests).toHaveLength(3);

  ana.edit(message, "I kick the door.");
  await settled();
  await ana.runs("/reply regenerate");
  expect(situation()).toBe("I kick the door.");

  judge.name = "another-judge";
  await restart({ JUDGE_NAME: judge.name });
  await ana.runs("/reply regenerate");
  expect(judge.requests).toHaveLength(5);
});

test("speakers share one result, which a later one keeps and the first draws again", async () => {
  const { ana, judge, model, plans, draws, channel, outcomes, details } = await openCourt(
    [lock],
    pair,
  );
  plans("Mirel", "Brask");
  draws.push(FAIL, SUCCEED);
  await ana.says("I pick the lock.");
  expect(model.writerRequests.map(outcomesIn)).toEqual([["lock false"], ["lock false"]]);

  await ana.runs("/reply regenerate");
  expect(outcomes()).toEqual(["lock false"]);
  expect(await details()).toContain("outcome was kept");

  const first = channel.messages.find(({ content }) => content === "Reply 1.");
  await ana.runsOn(first, "Regenerate");
  expect(outcomes()).toEqual(["lock true"]);
  expect(judge.requests).toHaveLength(1);
});

test("Retry after a failed Writer keeps the outcome", async () => {
  const { ana, judge, model, draws, channel, outcomes, story } = await openCourt([lock]);
  model.fails({ status: 401 });
  draws.push(FAIL, SUCCEED);
  await ana.says("I pick the lock.");

  await ana.presses(channel.messages.at(-1), "Retry");

  expect(story().at(-1)).toBe("Mirel: Reply 2.");
  expect(outcomes()).toEqual(["lock false"]);
  expect(judge.requests).toHaveLength(1);
});

test("a restart in mid-exchange keeps the outcome", async () => {
  const { judge, model, draws, begins, restart, outcomes } = await openCourt([lock]);
  const director = model.holds("direct_scene");
  draws.push(FAIL, SUCCEED);
  await begins("I pick the lock.");
  await director.started;

  await restart();

  expect(outcomes()).toEqual(["lock false"]);
  expect(judge.requests).toHaveLength(1);
});

test("whoever is given the floor picks up the unanswered round, and only that", async () => {
  const { ana, judge, plans, situation, skips } = await openCourt([lock], pair);
  plans();
  await ana.says("I try the window.");
  await ana.runs("/cast speak character:Brask");
  expect(await skips()).toEqual({});
  expect(judge.requests).toHaveLength(1);

  await ana.runs("/scene set replies:manual");
  await ana.says("I pick the lock.");
  expect(judge.requests).toHaveLength(1);
  await ana.runs("/cast speak character:Brask");
  expect(situation()).toBe("I pick the lock.");

  await ana.runs("/cast speak character:Mirel");
  expect(await skips()).toEqual({ Lock: "empty_input" });
});

/** Fair dice, with a failure to come first and nothing but success after it. */
async function fairCourt(options) {
  const court = await openCourt([lock], { set: "fair-dice:true", ...options });
  court.draws.push(FAIL, ...Array(9).fill(SUCCEED));
  return court;
}

test("under fair dice no new take of a round rerolls it, and the next round is its own", async () => {
  const { ana, ben, model, settled, restart, outcomes, details } = await fairCourt();
  const message = await ben.says("I pick the lock.");

  await ben.runs("/reply regenerate");
  expect(await details()).toContain("outcome was kept");
  await restart();
  ben.edit(message, "I pick the lock, carefully.");
  await settled();
  await ben.runs("/reply regenerate");
  await ben.runs("/reply take number:1");
  await ben.runs("/reply regenerate");
  await ana.runs("/reply rewrite instruction:Shorter");
  await ana.runs("/reply edit text:Click.");
  await ben.runs("/reply regenerate");
  expect(model.writerRequests.flatMap(outcomesIn)).toEqual(Array(6).fill("lock false"));

  await ben.says("I try the other door.");
  expect(outcomes()).toEqual(["lock true"]);
});

test("under fair dice a replay does not reroll", async () => {
  const { ana, model } = await fairCourt();
  await ana.says("I pick the lock.");
  await ana.runs("/reply replay");
  expect(model.writerRequests.map(outcomesIn)).toEqual([["lock false"], ["lock false"]]);
});

test("under fair dice a take that had no ruling is no way back to the dice", async () => {
  const { ben, judge, model } = await fairCourt();
  judge.fails({ status: 529 });
  await ben.says("I pick the lock.");
  await ben.runs("/reply regenerate");

  await ben.runs("/reply take number:1");
  await ben.runs("/reply regenerate");

  expect(model.writerRequests.map(outcomesIn)).toEqual([[], ["lock false"], ["lock false"]]);
});

test.each(["/reply continue", "/reply regenerate", "/cast speak character:Mirel", "/reply replay"])(
  "under fair dice, Stop and then %s does not reroll",
  async (command) => {
    const { ana, model, begins, outcomes } = await fairCourt();
    const director = model.holds("direct_scene");
    await begins("I pick the lock.");
    await director.started;
    await ana.runs("/reply stop");

    await ana.runs(command);

    expect(outcomes()).toEqual(["lock false"]);
  },
);

test("under fair dice the outcome that met with silence holds for whoever speaks", async () => {
  const { ana, plans, outcomes } = await fairCourt(pair);
  plans();
  await ana.says("I pick the lock.");
  await ana.runs("/cast speak character:Brask");
  expect(outcomes()).toEqual(["lock false"]);
});
