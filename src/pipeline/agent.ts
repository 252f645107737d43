import { clip, oneLine } from "../lib/text.ts";
import type { ChatRequest } from "../models/chat.ts";
import { isObject } from "../models/http/json.ts";
import type { Problem, Step } from "../story/exchange.ts";
import { type Pass, type Sent, skipped } from "./events.ts";
import {
  longestAnswer,
  longestText,
  tightenSchema,
  withoutCutTexts,
} from "./prompt/answer-size.ts";
import { replyTokens } from "./prompt/budget.ts";
import type { ObjectSchema } from "./prompt/schema.ts";
import type { Framing } from "./prompt/script.ts";
import { withAdvice } from "./prompt/text.ts";
import { type PassContext, problemOf } from "./work.ts";

/** A tool's arguments. A map, since a fragment may have an id such as "constructor". */
export type ToolArguments = ReadonlyMap<string, unknown>;

interface AgentCall extends Pick<Framing, "after"> {
  /** What the Inspector calls the step. */
  name: string;
  tool: string;
  task: string;
  /** The arguments that the task asks for. */
  schema: ObjectSchema;
  /** The Writer's request and the draft, for a call that follows on from them. */
  extending?: Sent & { draft: string };
}

/** A model that no grammar holds may go over the bounds, or say a few words first. */
const LEAST_CAP = 400;
/** JSON takes more tokens for its length than prose does. */
const CHARACTERS_PER_TOKEN = 2;

const NO_CALL = { code: "no_tool_call", text: "The model answered without using its tool." };
const RAN_ON = {
  code: "ran_on",
  text: "The model's answer ran out of room, so none of it was used.",
};

/**
 * Has the Agent call a tool. An answer that runs on is asked for once more, within bounds that fit
 * its cap, unless it is an edit: the reply stands without that. A failure is recorded as a step and
 * never ends the exchange.
 */
export async function* askAgent(
  context: PassContext,
  call: AgentCall,
): Pass<ToolArguments | undefined> {
  let answer = yield* askOnce(context, call);
  if (answer === RAN_ON && !call.extending) {
    const characters = replyTokens(context.models.context) * CHARACTERS_PER_TOKEN;
    const schema = tightenSchema(call.schema, characters);
    // A provider's own tool calls never see the tighter schema, so the task has to say it too.
    const advice = `Your last answer was too long. Give only what matters most, and keep each text under ${longestText(schema)} characters.`;
    answer = yield* askOnce(context, { ...call, schema, task: withAdvice(call.task, advice) });
  }
  return answer instanceof Map ? answer : undefined;
}

async function* askOnce(
  { script, models, clock, signal }: PassContext,
  { name, tool, task, schema, after, extending }: AgentCall,
): Pass<Map<string, unknown> | Problem | undefined> {
  if (signal.aborted) return undefined;
  const started = clock.now();
  const step = (rest: Partial<Step>) =>
    ({
      type: "step",
      step: { name, tool, model: models.agent.name, ms: clock.now() - started, ...rest },
      sent: script.sent,
    }) as const;
  const ask = (request: ChatRequest) => {
    // In some scripts each character is a token.
    const maxTokens = Math.min(request.maxTokens, Math.max(LEAST_CAP, longestAnswer(schema)));
    const answerSchema = { ...schema, additionalProperties: false };
    return models.agent.call({ ...request, maxTokens, answerSchema }, tool, signal);
  };

  try {
    const { usage, prose, ranOn, ...call } = extending
      ? await ask(script.extend(extending, task))
      : yield* script.send(task, ask, { after });
    if (!call.arguments) {
      const problem = ranOn ? RAN_ON : NO_CALL;
      yield step({ usage, answer: prose, problem });
      return problem;
    }
    yield step({ usage, answer: JSON.stringify(call.arguments) });
    const cutOff: string[] = [];
    const whole = withoutCutTexts(call.arguments, schema, cutOff);
    for (const text of cutOff) {
      const subject = `${name}, “${clip(oneLine(text), 40)}”`;
      yield skipped(subject, "too_long", "It ran on to its limit, so it was left out.");
    }
    return new Map(isObject(whole) ? Object.entries(whole) : []);
  } catch (error) {
    yield step({ problem: problemOf(error, signal) });
    return undefined;
  }
}
