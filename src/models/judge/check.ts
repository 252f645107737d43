import { listOf } from "../../lib/text.ts";
import { type CheckOptions, type ModelCheck, remediesFor } from "../check.ts";
import { ProxyError } from "../http/proxy.ts";
import { Deadlines } from "../http/request.ts";
import { ModelError } from "../model.ts";
import type { Judge, Judgement, JudgeQuestion } from "./types.ts";

const SITUATION = "A traveller knocks at an inn in heavy rain. The innkeeper smiles and opens up.";

function question(type: JudgeQuestion["type"], instructions: string, meanings: object) {
  const options = Object.entries(meanings).map(([name, meaning]) => ({ name, meaning }));
  return { type, instructions, options };
}

const QUESTIONS = [
  question("noul", "Is the traveller let in?", {
    true: "The traveller is let in",
    false: "The traveller is turned away",
  }),
  question("choice", "What is the weather like?", {
    dry: "Nothing is falling",
    rain: "It is raining",
    snow: "It is snowing",
  }),
  question("score", "How friendly is the innkeeper?", ["Hostile", "Indifferent", "Welcoming"]),
];

const KINDS = { noul: "yes/no", choice: "choice", score: "score" };

const REMEDIES = {
  ...remediesFor("JUDGE"),
  unreachable: "start its server, or correct JUDGE_URL or JUDGE_KIND",
  timeout: "try again once its model has loaded, or choose a faster one",
  unauthorized: "set or correct JUDGE_API_KEY",
  overflow: "restart its server with a larger context or batch size",
  rejected: "check that JUDGE_KIND fits the model: systemone for a classifier, otherwise chat",
  bad_response: "correct JUDGE_URL or JUDGE_KIND",
};

/**
 * Asks one question of each type about a made-up situation. Throws the signal's reason. Members
 * can see the result, so it names no address or model.
 */
export async function checkJudge(
  judge: Judge,
  { clock, signal = new AbortController().signal }: CheckOptions,
): Promise<ModelCheck> {
  const deadlines = new Deadlines(clock, signal);
  let leave: (() => void) | undefined;
  try {
    leave = await judge.waitForSlot?.(signal);
    deadlines.limit(judge.pace.waitMs, "did not answer within");
    const began = clock.now();
    return summarise(await judge.ask(SITUATION, QUESTIONS, deadlines.signal), clock.now() - began);
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof ModelError)) throw error;
    const remedy = error instanceof ProxyError ? "check JUDGE_PROXY" : REMEDIES[error.fault];
    return { ok: false, sentence: `The Judge cannot be used, because ${error.clause}: ${remedy}.` };
  } finally {
    deadlines.close();
    leave?.();
  }
}

function summarise({ answers }: Judgement, ms: number): ModelCheck {
  const missed = QUESTIONS.filter((_, place) => !answers[place]).map(({ type }) => KINDS[type]);
  if (missed.length > 0) {
    const which = `${listOf(missed)} question${missed.length > 1 ? "s" : ""}`;
    const sentence = `The Judge gave no usable answer to the ${which}: try again, or choose another model.`;
    return { ok: false, sentence };
  }
  const estimated = answers.some((answer) => answer?.estimated);
  const aside = estimated ? ", with estimated odds" : "";
  return {
    ok: true,
    sentence: `The Judge answered a yes/no, a choice and a score question in ${(ms / 1000).toFixed(1)} seconds${aside}.`,
  };
}
