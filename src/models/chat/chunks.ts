import { createParser } from "eventsource-parser";
import { z } from "zod";
import { brokenOffFault, embeddedFault, filterFault, protocolFault } from "../http/faults.ts";
import { isObject, tryParseJson } from "../http/json.ts";
import type { Usage } from "../model.ts";
import {
  type ReportedUsage,
  reportedUsageSchema,
  timingsSchema,
  usageIn,
} from "./reported-usage.ts";

const callSchema = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
});

const partSchema = z.object({ type: z.string().optional(), text: z.string().nullish() });

const messageSchema = z.looseObject({
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
});

const tokenSchema = z.object({
  token: z.string(),
  // llama.cpp writes the logarithm of zero as null.
  top_logprobs: z.array(z.object({ token: z.string(), logprob: z.number().nullable() })).catch([]),
});

const choiceSchema = z.object({
  logprobs: z
    .object({ content: z.array(tokenSchema) })
    .optional()
    .catch(undefined),
  delta: messageSchema.nullish(),
  message: messageSchema.nullish(),
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
});

const chunkSchema = z.object({
  choices: z.array(choiceSchema).nullish(),
  usage: reportedUsageSchema.optional().catch(undefined),
  timings: timingsSchema,
  provider: z.string().max(100).optional().catch(undefined),
});

export type CallPiece = z.infer<typeof callSchema>;
export type TokenOdds = z.infer<typeof tokenSchema>;

/** One step of a completion, the same for every provider. Reasoning fields are left behind. */
export interface Chunk {
  text: string;
  calls: CallPiece[];
  /** Empty unless logprobs were asked for and given. */
  tokens: TokenOdds[];
  /** Whether the model produced anything, reasoning included. */
  progress: boolean;
  /** Whether the chunk shows reasoning outside the text, in a field or a count. */
  reasoned: boolean;
  /** "other" is an end that the model did not choose, for a reason that we do not know. */
  finish: "stop" | "length" | "other" | undefined;
  /** Only the counts that this chunk reports. */
  usage: Usage;
  /** Whom a router passed the request to. */
  upstream?: string;
}

/**
 * Reads a completion, whether it comes as server-sent events or as one JSON document.
 * Events that end without `[DONE]` throw; a caller that has seen a finish reason may overlook that.
 */
export async function* readChunks(body: AsyncIterable<string>): AsyncGenerator<Chunk> {
  const events: { data: string; event?: string }[] = [];
  const parser = createParser({
    onEvent: (event) => events.push(event),
    // Older llama.cpp builds report errors in a field of their own.
    onError: ({ field, value = "" }) =>
      field === "error" && events.push({ event: field, data: value }),
  });
  let form: ReturnType<typeof formOf>;
  let document = "";

  for await (const text of withLastEventClosed(body)) {
    form ??= formOf(text);
    if (form === "document") document += text;
    else parser.feed(text);
    for (const { event, data } of events.splice(0)) {
      if (data.trim() === "[DONE]") return;
      const json = tryParseJson(data);
      if (event === "error") throw embeddedFault(errorIn(json) ?? json ?? data);
      if (json === undefined && data.trimStart().startsWith("{")) throw brokenOffFault();
      if (json && typeof json === "object") yield readChunk(json);
    }
  }

  if (form !== "document") throw brokenOffFault();
  const chunk = readChunk(tryParseJson(document));
  if (!chunk.progress && !chunk.finish) throw protocolFault();
  yield chunk;
}

/** Tells events from JSON by the first character, as content types are often wrong. */
function formOf(text: string) {
  const first = text.trimStart()[0];
  if (first === undefined) return undefined;
  return /[a-z:]/.test(first) ? "events" : "document";
}

async function* withLastEventClosed(body: AsyncIterable<string>) {
  yield* body;
  yield "\n\n";
}

function errorIn(json: unknown): unknown {
  const body = Array.isArray(json) ? json[0] : json;
  if (!isObject(body)) return undefined;
  return body.object === "error" ? body : body.error || undefined;
}

function readChunk(json: unknown): Chunk {
  const error = errorIn(json);
  if (error) throw embeddedFault(error);
  const parsed = chunkSchema.safeParse(json);
  if (!parsed.success) throw protocolFault();

  const choice = parsed.data.choices?.[0];
  const message = choice?.delta ?? choice?.message ?? {};
  if (choice?.error || choice?.finish_reason === "error") throw embeddedFault(choice.error);
  if (FILTERED.test(choice?.finish_reason ?? "") || message.refusal) throw filterFault();

  const { content } = message;
  const calls = message.tool_calls ?? [];
  const reasoning =
    [message.reasoning_content, message.reasoning, message.reasoning_details].some(isFilled) ||
    (Array.isArray(content) && content.some(({ type }) => type === "thinking"));

  return {
    text: Array.isArray(content) ? content.map(storyIn).join("") : (content ?? ""),
    calls,
    tokens: choice?.logprobs?.content ?? [],
    progress: Boolean(content?.length || calls.length || reasoning),
    reasoned: reasoning || countsReasoning(parsed.data.usage),
    finish: finishOf(choice?.finish_reason),
    usage: usageIn(parsed.data.usage, parsed.data.timings),
    upstream: parsed.data.provider,
  };
}

const isFilled = (value: unknown) =>
  (typeof value === "string" || Array.isArray(value)) && value.length > 0;

const FILTERED = /^(content_filter|safety|recitation|refusal|prohibited_content|blocklist)/i;
const CHOSEN_END =
  /^(stop(_sequence)?|eos(_token)?|end(_turn)?|complete|tool_(calls?|use)|function_call)$/i;
const OUT_OF_ROOM = /length|max_(output_)?tokens|context/i;

function finishOf(reason: string | null | undefined): Chunk["finish"] {
  if (!reason) return undefined;
  if (CHOSEN_END.test(reason)) return "stop";
  return OUT_OF_ROOM.test(reason) ? "length" : "other";
}

/** Gemini leaves reasoning out of the completion's count, but not out of the total. */
function countsReasoning(usage: ReportedUsage = {}): boolean {
  const { total_tokens = 0, prompt_tokens = Infinity, completion_tokens = 0 } = usage;
  const unaccounted = total_tokens - prompt_tokens - completion_tokens;
  return (usage.completion_tokens_details?.reasoning_tokens ?? unaccounted) > 0;
}

function storyIn({ type = "text", text }: z.infer<typeof partSchema>): string {
  return type === "text" ? (text ?? "") : "";
}
