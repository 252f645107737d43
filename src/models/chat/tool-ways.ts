import type { ChatRequest, Tool } from "../chat.ts";
import { isObject } from "../http/json.ts";
import type { Ask } from "./request-body.ts";

/** The ways of asking for one tool, best first. The last two are for endpoints without tools. */
export const WAYS = [
  "named",
  "required",
  "auto",
  "omitted",
  "schema",
  "bare_schema",
  "plain",
] as const;

export type Way = (typeof WAYS)[number];

export const sendsTools = (way: Way) => way !== "bare_schema" && way !== "plain";

/** A schema works whether or not the model is shown the tools. */
export const needsTools = (way: Way) => sendsTools(way) && way !== "schema";

/** Only the last message and fields outside the prompt differ, so the cached prefix holds. */
export function askFor(request: ChatRequest, tool: Tool, way: Way, readsTools = true): Ask {
  const { name, description } = tool;
  const parameters = request.answerSchema ?? tool.parameters;
  const ask = (instruction: string | undefined, fields: Record<string, unknown> = {}): Ask => ({
    request,
    withTools: readsTools && sendsTools(way),
    fields,
    instruction,
  });
  const call = `Answer by calling \`${name}\`.`;
  const json = `Answer with only one JSON object: the arguments of \`${name}\`.`;
  const explained = `${json} ${description}\nIts JSON Schema: ${JSON.stringify(parameters)}`;
  const response_format = {
    type: "json_schema",
    json_schema: { name, schema: forGrammar(parameters) },
  };

  switch (way) {
    case "named":
      return ask(request.tail.at(-1)?.content.includes(name) ? undefined : call, {
        tool_choice: { type: "function", function: { name } },
      });
    case "required":
    case "auto":
      return ask(call, { tool_choice: way });
    case "omitted":
      return ask(call);
    case "schema":
      return ask(json, { ...(readsTools && { tool_choice: "none" }), response_format });
    case "bare_schema":
      return ask(explained, { response_format });
    case "plain":
      return ask(explained);
  }
}

/** Leaves out the two constraints that make llama.cpp drop its whole grammar without a word. */
function forGrammar(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(forGrammar);
  if (!isObject(schema)) return schema;
  const breaks = (key: string, value: unknown) =>
    (key === "maxLength" && typeof value === "number" && value >= 2000) ||
    (key === "pattern" && typeof value === "string" && /\\[dws]/i.test(value));
  return Object.fromEntries(
    Object.entries(schema)
      .filter(([key, value]) => !breaks(key, value))
      .map(([key, value]) => [key, forGrammar(value)]),
  );
}
