import { lines } from "../../lib/text.ts";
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

/** The highest `maxLength` anywhere in a schema. */
function longestIn(schema: unknown): number {
  if (!isObject(schema)) return 0;
  const own = typeof schema.maxLength === "number" ? schema.maxLength : 0;
  return Math.max(own, ...Object.values(schema).map(longestIn));
}

/** Whether the listed tool has room for every key that a call asks for, and requires the same. */
export function toolSaysEnough(
  { parameters: listed }: Tool,
  { answerSchema }: ChatRequest,
): boolean {
  const { properties = {}, required = [] } = answerSchema ?? {};
  return (
    Object.entries(properties).every(
      ([key, asked]) =>
        Object.hasOwn(listed.properties, key) &&
        longestIn(asked) <= longestIn(listed.properties[key]),
    ) && required.every((key) => listed.required?.includes(key))
  );
}

/** Ways differ only in the last message and outside the prompt, so the cached prefix holds. */
export function toolCallFor(request: ChatRequest, tool: Tool, way: ToolWay, readsTools: boolean) {
  const { name, description } = tool;
  const parameters = request.answerSchema ?? tool.parameters;
  const withTools = readsTools && sendsTools(way);
  const ask = (instruction?: string, fields = {}) => ({ request, withTools, fields, instruction });
  const isNamed = request.tail.at(-1)?.content.includes(name);
  const schema = `Its JSON Schema: ${JSON.stringify(parameters)}`;
  const enough = toolSaysEnough(tool, request);
  const call = lines(`Answer by calling \`${name}\`.`, !enough && schema);
  const json = `Answer with only one JSON object: the arguments of \`${name}\`.`;
  const explained = `${json} ${description}\n${schema}`;
  const response_format = {
    type: "json_schema",
    json_schema: { name, schema: forGrammar(parameters) },
  };

  switch (way) {
    case "named":
      return ask(isNamed && enough ? undefined : call, {
        tool_choice: { type: "function", function: { name } },
      });
    case "required":
    case "auto":
      return ask(call, { tool_choice: way });
    case "omitted":
      return ask(call);
    case "schema":
      // A server that is sent no tools enforces the schema, so its model needs only a word.
      if (!readsTools) return ask(isNamed ? "In JSON." : json, { response_format });
      return ask(json, { tool_choice: "none", response_format });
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
