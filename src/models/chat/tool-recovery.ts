import { asObject } from "../http/json.ts";
import type { Tool } from "../model.ts";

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
  const known = Object.keys(tool.parameters.properties);
  const keys = Object.keys(object);
  const written = asObject(object.arguments ?? object.parameters);
  if (written && typeof object.name === "string") {
    return object.name === tool.name ? written : undefined;
  }
  if (keys.some((key) => known.includes(key)) || (standsAlone && keys.length === 0)) return object;
  return asObject(object[tool.name]);
}

/**
 * The spans of the outermost JSON-like objects. An unclosed one yields nothing. A regular
 * expression for JSON's strings would overflow the stack on a huge answer.
 */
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
