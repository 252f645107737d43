import { lines } from "../lib/text.ts";
import { isObject } from "../models/http/json.ts";
import type { Tool } from "../models/model.ts";
import type { ModelStep } from "../story/exchange.ts";
import { type PassContext, problemOf } from "./context.ts";
import { excerpt, type Pass, skipped, startStep } from "./events.ts";
import {
  longestAnswer,
  longestText,
  tightenSchema,
  withoutCutTexts,
} from "./prompt/answer-size.ts";
import { type PromptCall, withAdvice } from "./prompt/build.ts";
import { ANSWER_TOKENS, LEAST_CALL_TOKENS } from "./prompt/layout.ts";
import { argumentLabel, type ObjectSchema, objectSchema, type Parameter } from "./prompt/schema.ts";
import { sendPrompt } from "./send.ts";

/** A tool's arguments. This is a Map because a fragment may have an id such as "constructor". */
export type ToolArguments = ReadonlyMap<string, unknown>;

interface AgentCall extends Omit<PromptCall, "asked"> {
  /** What the Inspector calls the step. */
  name: string;
  tool: string;
  /** Follows the tool's name in the task, such as "for the last reply". */
  about?: string;
  /** The arguments to ask for. Both the task and the schema are made from them. */
  parameters: readonly Parameter[];
  /** A lower cap than the schema would give, for the first try. */
  maxTokens?: number;
  /** An answer without a call stands. See `ChatRequest.askOnce`. */
  askOnce?: boolean;
  /** An answer that reached the token cap is not used, even if it can be read. */
  mustFinish?: boolean;
}

/** JSON takes more tokens for its length than prose does. */
const CHARACTERS_PER_TOKEN = 2;

const NO_CALL = { code: "no_tool_call", text: "The model answered without using its tool." };
const RAN_ON = {
  code: "ran_on",
  text: "The model's answer ran out of room, so none of it was used.",
};

/** A grammar takes keys only in its schema's order, so a call keeps to that of the listed tool. */
function inOrderOf(tool: Tool | undefined, parameters: readonly Parameter[]) {
  const keys = Object.keys(tool?.parameters.properties ?? {});
  if (!parameters.every(({ key }) => keys.includes(key))) return parameters;
  return parameters.toSorted((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key));
}

function taskFor({ tool, about }: AgentCall, parameters: readonly Parameter[]): string {
  const order = about ? `Call ${tool} ${about}` : `Call ${tool}`;
  const wanted = parameters.flatMap((it) => (it.text ? `${argumentLabel(it)}: ${it.text}` : []));
  return wanted.length > 0 ? lines(`${order}:`, ...wanted) : `${order}.`;
}

/**
 * Has the Agent call a tool. An answer that runs out of room is asked for once more with a tighter
 * schema, except an edit, which the reply can do without. A failure is recorded, not thrown.
 */
export async function* askAgent(
  context: PassContext,
  call: AgentCall,
): Pass<ToolArguments | undefined> {
  const listed = context.prefix.tools.find(({ name }) => name === call.tool);
  const parameters = inOrderOf(listed, call.parameters);
  const sections = { ...call.sections, task: taskFor(call, parameters) };
  const schema = objectSchema(parameters);
  const uncapped = { ...call, sections, maxTokens: undefined };
  let answer = yield* tryOnce(context, { ...call, sections }, schema);
  // An answer may only have needed more than the low cap, as some writing systems do. A call
  // gets one more try in all, so one that had a low cap is never asked with a tighter schema.
  if (answer === RAN_ON && call.maxTokens) answer = yield* tryOnce(context, uncapped, schema);
  else if (answer === RAN_ON && !call.extending) {
    const characters = ANSWER_TOKENS.agent(context.models.context) * CHARACTERS_PER_TOKEN;
    const tighter = tightenSchema(schema, characters);
    // A provider's own tool calls never see the tighter schema, so the task has to say it too.
    const advice = `Your last answer was too long. Give only what matters most, and keep each text under ${longestText(tighter)} characters.`;
    const again = { ...call, sections: withAdvice(sections, advice) };
    answer = yield* tryOnce(context, again, tighter);
  }
  return answer instanceof Map ? answer : undefined;
}

async function* tryOnce(
  context: PassContext,
  { name, tool, askOnce, mustFinish, ...call }: AgentCall,
  schema: ObjectSchema,
) {
  const { models, clock, signal } = context;
  if (signal.aborted) return undefined;
  const endStep = startStep(clock, name);
  const asked = call.extending ? "editor" : "agent";
  // The cap allows a token for each character, which some writing systems need.
  const maxTokens = call.maxTokens ?? Math.max(LEAST_CALL_TOKENS, longestAnswer(schema));
  const answerSchema = { ...schema, additionalProperties: false };
  const { sent, ...result } = yield* sendPrompt(context, { ...call, asked, maxTokens }, (request) =>
    models.agent.call({ ...request, answerSchema, ...(askOnce && { askOnce }) }, tool, signal),
  );
  const step = (rest: Partial<ModelStep>) =>
    ({ type: "step", step: endStep({ tool, model: models.agent.name, ...rest }), sent }) as const;
  if ("error" in result) {
    yield step({ problem: problemOf(result.error, signal) });
    return undefined;
  }

  const { usage, prose, ranOn, arguments: given } = result.answer;
  if (!given || (ranOn && mustFinish)) {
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
