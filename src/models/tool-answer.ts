import type { Tool, ToolAnswer, Usage } from "./chat.ts";
import type { CallPiece, Chunk } from "./chunks.ts";
import { isObject, parseJson } from "./json.ts";
import { withoutReasoning } from "./think-tags.ts";

interface Call {
  index: number | undefined;
  id: string;
  name: string;
  arguments: string;
}

export interface Reading extends ToolAnswer {
  /** The model was on its way to an answer when it hit the cap: asking otherwise cannot help. */
  ranOut: boolean;
}

/** Reads a whole completion as an answer to `tool`: its call, or else JSON in its text. */
export async function readAnswer(chunks: AsyncIterable<Chunk>, tool: Tool): Promise<Reading> {
  const calls: Call[] = [];
  const usage: Usage = {};
  let content = "";
  let cutShort = false;
  for await (const chunk of chunks) {
    content += chunk.text;
    cutShort ||= chunk.finish === "length";
    Object.assign(usage, chunk.usage);
    for (const piece of chunk.calls) merge(calls, piece);
  }

  // In a bare JSON answer, a think tag can only be part of a value.
  const prose = isObject(parseJson(content)) ? content.trim() : withoutReasoning(content);
  const isWanted = ({ name }: Call) => name.replace(/^functions\./, "") === tool.name;
  const called = (cutShort ? calls.slice(0, -1) : calls)
    .filter(isWanted)
    .map((call) => asObject(call.arguments.trim() || "{}"))
    .find(Boolean);
  if (called) return { arguments: called, prose, usage, ranOut: false };

  const found = recoverArguments(prose, tool);
  const begun = calls.some(isWanted) || /^(```\w*\s*)?(\{|$)/.test(prose);
  return {
    arguments: found?.arguments,
    prose: found?.prose ?? prose,
    usage,
    ranOut: cutShort && begun,
  };
}

function merge(calls: Call[], piece: CallPiece): void {
  const index = piece.index ?? undefined;
  const id = piece.id ?? "";
  const name = piece.function?.name ?? "";
  let call = index === undefined ? calls.at(-1) : calls.findLast((each) => each.index === index);
  // Some servers send no index, and some give every call the same one.
  const isAnother = id && call?.id ? id !== call.id : index === undefined && name && call?.name;
  if (!call || isAnother) {
    call = { index, id, name, arguments: "" };
    calls.push(call);
  }
  call.id ||= id;
  call.name ||= name;
  const more = piece.function?.arguments ?? "";
  call.arguments += typeof more === "string" ? more : JSON.stringify(more);
}

/** Models sometimes encode their arguments twice, or fence them. */
function asObject(value: unknown): Record<string, unknown> | undefined {
  if (typeof value !== "string") return isObject(value) ? value : undefined;
  return asObject(parseJson(value) ?? parseJson(value.replace(/^```\w*|```$/g, "")));
}

/** Finds the tool's arguments in prose: bare, fenced, or written out as a call. The last one wins. */
export function recoverArguments(
  text: string,
  tool: Tool,
): { arguments: Record<string, unknown>; prose: string } | undefined {
  for (const [start, end] of objectSpans(text).reverse()) {
    const object = asObject(text.slice(start, end));
    if (!object) continue;
    const before = text.slice(0, start).replace(/(```\w*|<tool_call>)\s*$/, "");
    const after = text.slice(end).replace(/^\s*(```|<\/tool_call>)/, "");
    const prose = `${before.trim()}\n${after.trim()}`.trim();
    const found = argumentsIn(object, tool, prose === "");
    if (found) return { arguments: found, prose };
  }
  return undefined;
}

function argumentsIn(object: Record<string, unknown>, tool: Tool, standsAlone: boolean) {
  const { properties } = tool.parameters;
  const known = isObject(properties) ? Object.keys(properties) : [];
  const keys = Object.keys(object);
  const written = asObject(object.arguments ?? object.parameters);
  if (written && typeof object.name === "string") {
    return object.name === tool.name ? written : undefined;
  }
  if (keys.some((key) => known.includes(key)) || (standsAlone && keys.length === 0)) return object;
  return asObject(object[tool.name]);
}

/** The outermost balanced braces that open as JSON does. What an unclosed one holds is cut off. */
function objectSpans(text: string): [start: number, end: number][] {
  const spans: [number, number][] = [];
  const opening = /\{\s*["}]/y;
  let start = 0;
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (depth === 0) {
      opening.lastIndex = at;
      if (opening.test(text)) [start, depth] = [at, 1];
    } else if (quoted && character === "\\") at++;
    else if (character === '"') quoted = !quoted;
    else if (!quoted && character === "{") depth++;
    else if (!quoted && character === "}" && --depth === 0) spans.push([start, at + 1]);
  }
  return spans;
}
