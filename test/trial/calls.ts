import { Ajv } from "ajv";
import { readRequest } from "../support/model/request.ts";
import { memo } from "./memo.ts";
import { parseJson } from "./wire.ts";

/** What a recorded request was for: "check", "warming", "judge", "tool", "summary" or "writer". */
export const kindOf = memo(({ body }) => {
  const { way, tool, system, last, messages } = readRequest(body);
  const cap = body.max_tokens ?? body.max_completion_tokens;
  if (messages.length <= 2 && last.startsWith("Say hello")) return "check";
  if (cap === 1 && !body.logprobs) return "warming";
  if (["letter", "odds"].includes(tool) || system.includes("<situation>")) return "judge";
  if (way) return "tool";
  return /\bwrite a summary\b/i.test(last) ? "summary" : "writer";
});

export const ofKind = (calls, ...kinds) => calls.filter((call) => kinds.includes(kindOf(call)));

export const isWarming = (call) => kindOf(call) === "warming";

/** The calls that carry the story, and so share a prefix. */
export const storyCalls = (calls) => ofKind(calls, "tool", "writer", "summary");

export const wasAccepted = ({ status }) => status === 200;

/** Whether the answer is a JSON object that meets the schema which was sent, with no repair. */
export const hasUsableArguments = memo(({ body, answer }) => {
  const { tool } = readRequest(body);
  const schema =
    body.response_format?.json_schema?.schema ??
    body.tools?.find((it) => it.function.name === tool)?.function.parameters ??
    {};
  const given = parseJson(answer.arguments || answer.text);
  return new Ajv({ strict: false }).validate({ ...schema, type: "object" }, given);
});
