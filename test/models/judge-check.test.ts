import { expect, test } from "vitest";
import { checkJudge } from "../../src/models/judge/check.ts";
import { evenOdds } from "../support/judge/index.ts";
import { chatJudge, classifier } from "./judge-setup.ts";

const failing = (pattern) => ({ ok: false, sentence: expect.stringMatching(pattern) });

test("one request asks a question of each type, and is timed", async () => {
  const { judge, client, clock } = await classifier();
  const held = judge.answers(evenOdds).holds();
  const check = checkJudge(client, { clock });
  const { questions } = await held.started;
  clock.advance(5_900);
  held.release();

  expect(await check).toEqual({
    ok: true,
    sentence: "The Judge answered a yes/no, a choice and a score question in 5.9 seconds.",
  });
  expect(questions.map(({ type }) => type)).toEqual(["noul", "choice", "score"]);
  expect(clock.waiting).toEqual([]);
});

test("estimates are called so", async () => {
  const { model, client, clock } = await chatJudge();
  model.otherwise(() => ({ A: 60, B: 40 }));
  expect(await checkJudge(client, { clock })).toEqual({
    ok: true,
    sentence: expect.stringContaining("estimated"),
  });
});

test("unusable answers are named", async () => {
  const { judge, client, clock } = await classifier();
  judge.answers(({ type }) => (type === "noul" ? 0.5 : undefined));
  expect(await checkJudge(client, { clock })).toEqual(failing(/choice and score questions/));
});

test.each([
  [{ server: { apiKey: "sk-1" }, apiKey: "sk-secret" }, /JUDGE_API_KEY/],
  [{ name: "@everyone" }, /JUDGE_NAME/],
  [{ path: "/secret" }, /no classifier API.*JUDGE_URL or JUDGE_KIND/],
])("%j gets its remedy, and is not repeated", async (config, remedy) => {
  const { client, clock } = await classifier(config);
  const check = await checkJudge(client, { clock });
  expect(check).toEqual(failing(remedy));
  expect(check.sentence).not.toMatch(/secret|everyone|127/);
});

test("six seconds are too long", async () => {
  const { judge, client, clock } = await classifier();
  const held = judge.holds();
  const check = checkJudge(client, { clock });
  await held.started;
  clock.advance(6_000);
  expect(await check).toEqual(failing(/within 6 seconds.*faster/));
  await held.cancelled;
});

test("an abort is no verdict", async () => {
  const { judge, client, clock } = await classifier();
  const [held, stop] = [judge.holds(), new AbortController()];
  const check = checkJudge(client, { clock, signal: stop.signal });
  await held.started;
  stop.abort("stopped");
  await expect(check).rejects.toBe("stopped");
});
