import { describe, expect, test } from "vitest";
import { judgeRoutes } from "../../src/models/http/address.ts";
import { questionBytes, requestBytes } from "../../src/models/judge/classifier-wire.ts";
import { createJudge } from "../../src/models/judge/client.ts";
import { FakeClock } from "../support/clock.ts";
import { evenOdds } from "../support/judge/index.ts";
import { choice, choiceOf, classifier, score, situation, yesNo } from "./judge-setup.ts";
import { never } from "./setup.ts";

const near = (odds) => odds.map((chance) => expect.closeTo(chance, 6));

test("three kinds of question go in one request and come back in order", async () => {
  const { judge, ask } = await classifier({ server: { apiKey: "sk-1" }, apiKey: "sk-1" });
  judge.answers(
    ({ type }) => ({ noul: 0.22, choice: [0.1, 0.7, 0.2], score: [0.1, 0.6, 0.3] })[type],
  );

  expect(await ask([yesNo, choice, score])).toEqual({
    answers: [
      { odds: near([0.22, 0.78]) },
      { odds: near([0.1, 0.7, 0.2]), confidence: 0.55 },
      { odds: near([0.1, 0.6, 0.3]), confidence: 0.4, score: 1.2 },
    ],
    usage: { prompt: 5, completion: 3 },
  });
  expect(judge.requests).toMatchObject([{ situation, questions: [yesNo, choice, score] }]);
});

test("options keep their authored order, whatever they are named", async () => {
  const { judge, answerTo } = await classifier();
  const odd = choiceOf("2", "1", "__proto__", 'a":\\');
  judge.answers(() => [0.4, 0.3, 0.2, 0.1]);
  expect((await answerTo(odd)).odds).toEqual(near([0.4, 0.3, 0.2, 0.1]));
  expect(judge.requests[0].questions).toEqual([odd]);
});

test("blank meanings and half an emoji are sent as a classifier takes them", async () => {
  const { judge, client } = await classifier();
  const meaning = (question, ...meanings) => ({
    ...question,
    options: question.options.map(({ name }, place) => ({ name, meaning: meanings[place] ?? "" })),
  });
  judge.answers(evenOdds);
  await client.ask(
    "\ud83d",
    [meaning(yesNo), meaning(yesNo, "Seen"), meaning(choice, "\ud83d")],
    never,
  );
  expect(judge.requests[0].questions.map(({ options }) => options.map((o) => o.meaning))).toEqual([
    [null, null],
    ["Seen", "No"],
    ["\ufffd", null, null],
  ]);
});

test("sizes are counted in UTF-8 bytes", () => {
  expect(questionBytes({ ...yesNo, instructions: "é🎲" })).toBe(6 + "NoticedUnnoticed".length);
  expect(questionBytes(choiceOf("a", "b"))).toBe("Result?aIt is abIt is b".length);
  const json = '{"type":"score","instructions":"Danger?","criteria":["low","mid","high"]}';
  expect(requestBytes("é\n", [score, score])).toBe(3 + 2 * (json.length + 64));
});

test("identity follows kind, address and model, and not the key", () => {
  const config = { kind: "systemone", url: "http://127.0.0.1:1", name: "jev" };
  const identities = [
    {},
    { apiKey: "sk-1" },
    { kind: "chat" },
    { name: "b" },
    { url: "http://127.0.0.1:2" },
  ].map((change) => createJudge({ ...config, ...change }, { clock: new FakeClock() }).identity);
  expect(identities.map((identity) => identities.indexOf(identity))).toEqual([0, 0, 2, 3, 4]);
});

describe("an answer", () => {
  const picked = {
    choice: "win",
    confidence: 0.5,
    probabilities: { idle: 0.1, win: 0.7, fail: 0.2 },
  };
  const scored = {
    score: 1.2,
    confidence: 0.4,
    legend: { 0: "low", 1: "mid", 2: "high" },
    probabilities: { 0: 0.1, 1: 0.6, 2: 0.3 },
  };
  const withOdds = (probabilities) => ({ ...picked, probabilities });

  test.each([
    ["null", yesNo, null],
    ["over 1", yesNo, { noul: 1.01 }],
    ["a number in quotes", yesNo, { noul: "0.5" }],
    ["of another type", yesNo, { type: "choice", ...picked }],
    ["odds in a list", choice, withOdds([0.1, 0.7, 0.2])],
    ["a bare name that is no option", choice, { choice: "flee" }],
    ["a bare score over the top level", score, { score: 3 }],
    ["an option short", choice, withOdds({ idle: 0.3, win: 0.7 })],
    ["an option over", choice, withOdds({ ...picked.probabilities, flee: 0 })],
    ["negative", choice, withOdds({ idle: -0.1, win: 0.9, fail: 0.2 })],
    ["0.03 short of 1", choice, withOdds({ idle: 0.1, win: 0.67, fail: 0.2 })],
    ["over 1 in confidence", choice, { ...picked, confidence: 1.2 }],
    ["no option", choice, { ...picked, choice: "flee" }],
    ["over the top level", score, { ...scored, score: 2.01 }],
    ["under the lowest level", score, { ...scored, score: -0.01 }],
    ["short of a full legend", score, { ...scored, legend: { 0: "low" } }],
  ])("that is %s costs only its own question", async (_, question, raw) => {
    const { judge, ask } = await classifier();
    judge.answers(({ instructions }) => (instructions === "Sound?" ? 0.5 : { raw }));
    const { answers } = await ask([question, { ...yesNo, instructions: "Sound?" }]);
    expect(answers).toEqual([undefined, { odds: [0.5, 0.5] }]);
  });

  test.each([
    [choice, picked],
    [score, scored],
  ])("may lack its type, or say more", async (question, raw) => {
    const { judge, answerTo } = await classifier();
    judge.answers(() => ({ raw: { ...raw, provider: "x" } }));
    expect(await answerTo(question)).toMatchObject({ confidence: raw.confidence });
  });

  const derived = (odds, confidence) => ({ odds: near(odds), confidence, estimated: true });
  test.each([
    [
      "a choice's confidence",
      choice,
      { ...picked, confidence: null },
      { odds: near([0.1, 0.7, 0.2]), confidence: expect.closeTo(0.55) },
    ],
    [
      "a score's confidence and legend",
      score,
      { score: 1.2, probabilities: scored.probabilities },
      { odds: near([0.1, 0.6, 0.3]), confidence: expect.closeTo(0.4), score: 1.2 },
    ],
    [
      "a choice's odds",
      choice,
      { choice: "win", confidence: 0.55 },
      derived([0.15, 0.7, 0.15], 0.55),
    ],
    [
      "a score's odds",
      score,
      { score: 1.2, confidence: 0.4 },
      { ...derived([0, 0.8, 0.2], 0.4), score: 1.2 },
    ],
    ["all but the choice", choice, { choice: "fail" }, derived([0, 0, 1], 0)],
    ["all but the score", score, { score: 2 }, { ...derived([0, 0, 1], 0), score: 2 }],
  ])("may leave out %s", async (_, question, raw, expected) => {
    const { judge, answerTo } = await classifier();
    judge.answers(() => ({ raw }));
    expect(await answerTo(question)).toEqual(expected);
  });

  test("that is left out is undefined", async () => {
    const { judge, ask } = await classifier();
    judge.answers(() => undefined);
    expect((await ask([yesNo])).answers).toEqual([undefined]);
  });

  test.each([0.49, 0.51])("of %d twice is renormalised", async (chance) => {
    const { judge, answerTo } = await classifier();
    judge.answers(() => [chance, chance]);
    expect((await answerTo(choiceOf("a", "b"))).odds).toEqual([0.5, 0.5]);
  });
});

describe("the route", () => {
  test.each([
    ["https://api.typesafe.ai/v1/", "/v1/systemone", "/alpha/decisions"],
    ["https://openrouter.ai", "/api/v1/systemone", "/api/alpha/decisions"],
    ["https://openrouter.ai/api/v1/chat/completions", "/api/v1/systemone", "/api/alpha/decisions"],
    ["http://127.0.0.1:8080/my/decisions/", "/my/decisions"],
    ["http://127.0.0.1:8080/systemone?key=1", "/systemone?key=1"],
  ])("of %s is first %s", (address, ...paths) => {
    expect(judgeRoutes(address).map((url) => url.pathname + url.search)).toEqual(paths);
  });

  test("is remembered once found", async () => {
    const { judge, ask } = await classifier({ server: { route: "/alpha/decisions" }, path: "/v1" });
    judge.answers(evenOdds);
    await ask([yesNo]);
    await ask([yesNo]);
    expect(judge.paths).toEqual(["/v1/systemone", "/alpha/decisions", "/alpha/decisions"]);
  });

  test("is not searched for when it was given", async () => {
    const { judge, ask } = await classifier({ path: "/decisions" });
    await expect(ask([yesNo])).rejects.toThrow("no classifier API");
    expect(judge.paths).toEqual(["/decisions"]);
  });
});

test.each([
  [400, { detail: { error_type: "max_tokens_exceeded", message: situation } }, "overflow"],
  [402, { error: { code: 402, message: situation } }, "no_credit"],
  [404, { error: { message: "No endpoints found" } }, "unknown_model"],
  [422, { detail: [{ loc: ["body"], msg: situation }] }, "rejected"],
  [429, undefined, "rate_limited"],
  [501, undefined, "rejected"],
  [529, undefined, "server_error"],
  [200, { error: { code: 429 } }, "rate_limited"],
  [200, "<html>", "bad_response"],
  [200, { answers: [] }, "bad_response"],
  [200, { answers: {}, padding: "x".repeat(2 ** 20) }, "bad_response"],
])("HTTP %i (case %#) throws in our own words, without a retry", async (status, body, fault) => {
  const { judge, ask } = await classifier();
  judge.fails({ status, body });
  const error = await ask([yesNo]).catch((error) => error);
  expect(error).toMatchObject({ name: "ModelError", fault });
  expect(error.message).not.toContain("Ren");
  expect(judge.requests).toHaveLength(1);
});

test("an abort throws its reason and cancels the request", async () => {
  const { judge, ask } = await classifier();
  const [held, stop] = [judge.holds(), new AbortController()];
  const asked = ask([yesNo], stop.signal);
  await held.started;
  stop.abort("stopped");
  await expect(asked).rejects.toBe("stopped");
  await held.cancelled;
});

describe("the scripted Judge", () => {
  const names = (count) => Array.from({ length: count }, (_, place) => `o${place}`);
  const long = (bytes) => ({ ...yesNo, instructions: "x".repeat(bytes - 16) });

  test.each([
    ["2 to 255", [choiceOf("a")]],
    ["2 to 255", [choiceOf(...names(256))]],
    ["distinct", [choiceOf("a", "b", "a")]],
    ["2 to 10", [{ ...choiceOf(...names(11)), type: "score" }]],
    ["instructions", [{ ...yesNo, instructions: "" }]],
    ["8 KiB", [long(8193)]],
    ["1 to 32", Array(33).fill(yesNo)],
    ["64 KiB", Array(8).fill(long(8192))],
    ["16 KiB", [yesNo], "é".repeat(8193)],
    ["Unscripted", [long(8192), choiceOf(...names(255))], "é".repeat(8192)],
  ])("objects: %s", async (rule, questions, state = situation) => {
    const { judge, client } = await classifier();
    await expect(client.ask(state, questions, never)).rejects.toMatchObject({ status: 422 });
    await expect(judge.close()).rejects.toThrow(rule);
  });

  test("answers a held request on release", async () => {
    const { judge, answerTo } = await classifier();
    const held = judge.holds();
    const answer = answerTo(score);
    await judge.until(() => judge.requests.length === 1);
    judge.answers(() => ({ odds: [0, 0.5, 0.5], confidence: 0.123, score: 1.499 }));
    held.release();
    expect(await answer).toEqual({ odds: [0, 0.5, 0.5], confidence: 0.12, score: 1.5 });
  });
});
