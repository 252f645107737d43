import { isObject } from "../models/http/json.ts";
import type { ModelStep, StepProblem } from "../story/exchange.ts";
import { type PassContext, problemOf } from "./context.ts";
import type { ExchangeEvent } from "./events.ts";
import { excerpt, type Pass, skipped } from "./events.ts";
import {
  longestAnswer,
  longestText,
  tightenSchema,
  withoutCutTexts,
} from "./prompt/answer-size.ts";
import type { PromptCall } from "./prompt/build.ts";
import { withAdvice } from "./prompt/build.ts";
import { ANSWER_TOKENS } from "./prompt/layout.ts";
import type { ObjectSchema } from "./prompt/schema.ts";
import { sendPrompt } from "./send.ts";

/** A tool's arguments. This is a Map because a fragment may have an id such as "constructor". */
export type ToolArguments = ReadonlyMap<string, unknown>;

interface AgentCall extends Omit<PromptCall, "asked"> {
  /** What the Inspector calls the step. */
  name: string;
  tool: string;

  /** The arguments that the task asks for. */
  schema: ObjectSchema;
}

/** The lowest token cap. A model without a grammar may exceed the schema, or say a few words first. */
const LEAST_CAP = 400;
/** JSON takes more tokens for its length than prose does. */
const CHARACTERS_PER_TOKEN = 2;

const NO_CALL = { code: "no_tool_call", text: "The model answered without using its tool." };
const RAN_ON = {
  code: "ran_on",
  text: "The model's answer ran out of room, so none of it was used.",
};

/**
 * Has the Agent call a tool. An answer that runs out of room is asked for once more with a tighter
 * schema, except an edit, which the reply can do without. A failure is recorded as a step, not
 * thrown.
 */
export async function* askAgent(
  context: PassContext,
  call: AgentCall,
): Pass<ToolArguments | undefined> {
  let answer = yield* askOnce(context, call);
  if (answer === RAN_ON && !call.extending) {
    const characters = ANSWER_TOKENS.agent(context.models.context) * CHARACTERS_PER_TOKEN;
    const schema = tightenSchema(call.schema, characters);
    // A provider's own tool calls never see the tighter schema, so the task has to say it too.
    const advice = `Your last answer was too long. Give only what matters most, and keep each text under ${longestText(schema)} characters.`;
    const sections = withAdvice(call.sections, advice);
    answer = yield* askOnce(context, { ...call, schema, sections });
  }
  return answer instanceof Map ? answer : undefined;
}

async function* askOnce(
  context: PassContext,
  { name, tool, schema, ...call }: AgentCall,
): Pass<Map<string, unknown> | StepProblem | undefined> {
  const { models, clock, signal } = context;
  if (signal.aborted) return undefined;
  const started = clock.now();
  const asked = call.extending ? "editor" : "agent";
  const result = yield* sendPrompt(context, { ...call, asked }, (request) => {
    // In some writing systems each character is a token.
    const maxTokens = Math.min(request.maxTokens, Math.max(LEAST_CAP, longestAnswer(schema)));
    const answerSchema = { ...schema, additionalProperties: false };
    return models.agent.call({ ...request, maxTokens, answerSchema }, tool, signal);
  });
  const step = (rest: Partial<ModelStep>): ExchangeEvent => ({
    type: "step",
    step: { name, tool, model: models.agent.name, ms: clock.now() - started, ...rest },
    sent: result.sent,
  });
  if ("error" in result) {
    yield step({ problem: problemOf(result.error, signal) });
    return undefined;
  }

  const { usage, prose, ranOn, arguments: given } = result.answer;
  if (!given) {
    const problem = ranOn ? RAN_ON : NO_CALL;
    yield step({ usage, answer: prose, problem });
    return problem;
  }
  yield step({ usage, answer: JSON.stringify(given) });
  const cutOff: string[] = [];
  const whole = withoutCutTexts(given, schema, cutOff);
  for (const text of cutOff) {
    const subject = `${name}, ${excerpt(text, 40)}`;
    yield skipped(subject, "too_long", "It ran on to its limit, so it was left out.");
  }
  return new Map(isObject(whole) ? Object.entries(whole) : []);
}
