import { onTestFinished } from "vitest";
import { createJudge } from "../../src/models/judge/client.ts";
import { FakeClock } from "../support/clock.ts";
import { startJudge } from "../support/judge/index.ts";
import { startModel } from "../support/model/index.ts";
import { never } from "./setup.ts";

const question = (type, instructions, pairs) => ({
  type,
  instructions,
  options: pairs.map(([name, meaning]) => ({ name, meaning })),
});

export const situation = "Ren picks the lock.";
export const yesNo = question(
  "noul",
  "Is Ren seen?",
  Object.entries({ true: "Noticed", false: "Unnoticed" }),
);
export const choiceOf = (...names) =>
  question(
    "choice",
    "Result?",
    names.map((name) => [name, `It is ${name}`]),
  );
export const choice = choiceOf("idle", "win", "fail");
export const score = question("score", "Danger?", Object.entries(["low", "mid", "high"]));

function clientOn(server, config) {
  onTestFinished(() => server.close());
  const clock = new FakeClock();
  const client = createJudge({ url: server.url, name: server.name, ...config }, { clock });
  const ask = (questions, signal = never) => client.ask(situation, questions, signal);
  return { clock, client, ask, answerTo: async (question) => (await ask([question])).answers[0] };
}

/** A client on a strict local classifier. `path` is added to its address. */
export async function classifier({ server, path = "", ...config } = {}) {
  const judge = await startJudge(server);
  return { judge, ...clientOn(judge, { kind: "systemone", url: judge.url + path, ...config }) };
}

export async function chatJudge(config) {
  const model = await startModel();
  return { model, ...clientOn(model, { kind: "chat", ...config }) };
}
