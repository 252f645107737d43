import { asObject, isObject, tryParseJson } from "../http/json.ts";
import type { Tool, ToolAnswer, Usage } from "../model.ts";
import type { CallPiece, Chunk } from "./chunks.ts";
import { withoutReasoning } from "./think-filter.ts";
import { recoverArguments } from "./tool-recovery.ts";

interface Call {
  index: number | undefined;
  id: string;
  name: string;
  arguments: string;
}

/** Reads a whole completion as an answer to `tool`: its call, or else JSON in its text. */
export async function readAnswer(chunks: AsyncIterable<Chunk>, tool: Tool): Promise<ToolAnswer> {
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
  const prose = isObject(tryParseJson(content)) ? content.trim() : withoutReasoning(content);
  const isWanted = ({ name }: Call) => name.replace(/^functions\./, "") === tool.name;
  const called = (cutShort ? calls.slice(0, -1) : calls)
    .filter(isWanted)
    .map((call) => asObject(call.arguments.trim() || "{}"))
    .find(Boolean);
  if (called) return { arguments: called, prose, usage, ranOn: false };

  const found = recoverArguments(prose, tool) ?? { arguments: undefined, prose };
  const begun = calls.some(isWanted) || /^(```\w*\s*)?(\{|$)/.test(prose);
  return { ...found, usage, ranOn: cutShort && begun };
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
