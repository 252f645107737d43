import { isObject } from "../http/json.ts";
import type { ChatRequest, Tool } from "../model.ts";

/**
 * The ways of asking for one tool, best first:
 * - named, required, auto, omitted: the tools, with that `tool_choice`;
 * - schema: a `response_format`, with the tools only so that the cache holds;
 * - bare_schema: a `response_format` and no tools;
 * - plain: only an instruction to write JSON.
 */
export const TOOL_WAYS = [
  "named",
  "required",
  "auto",
  "omitted",
  "schema",
  "bare_schema",
  "plain",
] as const;

export type ToolWay = (typeof TOOL_WAYS)[number];

export const sendsTools = (way: ToolWay) => way !== "bare_schema" && way !== "plain";

export const needsTools = (way: ToolWay) => sendsTools(way) && way !== "schema";

/** Ways differ only in the last message and outside the prompt, so the cached prefix holds. */
export function toolCallFor(request: ChatRequest, tool: Tool, way: ToolWay, readsTools: boolean) {
  const { name, description } = tool;
  const parameters = request.answerSchema ?? tool.parameters;
  const withTools = readsTools && sendsTools(way);
  const ask = (instruction?: string, fields = {}) => ({ request, withTools, fields, instruction });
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

/** Leaves out the two constraints that make llama.cpp silently drop its whole grammar. */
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
