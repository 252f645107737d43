import type { ChatRequest, Tool } from "./chat.ts";
import type { EndpointError } from "./faults.ts";
import { wireMessages } from "./messages.ts";
import type { Dialect } from "./providers.ts";

/** One way of putting a request to the model. */
export interface Ask {
  request: ChatRequest;
  withTools: boolean;
  /** Such as `tool_choice` and `response_format`. */
  fields?: Record<string, unknown>;
  /** Fields that are left out once the endpoint has refused them by name. */
  wishes?: Record<string, unknown>;
  /** Asks for the answer in one piece. */
  unstreamed?: boolean;
  /** Added to the last message. */
  instruction?: string | undefined;
}

export interface Wire {
  body: Record<string, unknown>;
  /** The fields sent that the request could do without. */
  optional: string[];
}

/** Builds the body in a fixed key order, leaving out the fields that the endpoint has refused. */
export function requestBody(
  model: string,
  { request, withTools, fields, wishes, unstreamed, instruction = "" }: Ask,
  dialect: Dialect,
  refused: ReadonlySet<string>,
): Wire {
  const allowed = (field: string) => !refused.has(field);
  const markerFields = Object.keys(dialect.marker?.fields ?? {});
  const marker = markerFields.every(allowed) ? dialect.marker : undefined;
  const cap = dialect.capFields.find(allowed);
  const extras = Object.entries({
    stream: !unstreamed,
    ...(!unstreamed && allowed("stream") && { stream_options: { include_usage: true } }),
    ...(cap && { [cap]: request.maxTokens }),
    // A server that cannot force one tool by name may otherwise go on calling until the cap.
    ...(fields?.tool_choice === "required" && { parallel_tool_calls: false }),
    ...request.samplers,
    ...wishes,
    ...dialect.fields,
  }).filter(([field]) => allowed(field));

  const tail = [...request.tail, { role: "user", content: instruction } as const];
  return {
    body: {
      model,
      messages: wireMessages(request.prefix, tail, marker),
      ...(withTools && { tools: request.tools.map(wireTool) }),
      ...fields,
      ...Object.fromEntries(extras),
    },
    optional: [...(marker ? markerFields : []), ...extras.map(([field]) => field).reverse()],
  };
}

function wireTool({ name, description, parameters }: Tool) {
  return { type: "function", function: { name, description, parameters } };
}

/** Fields that a complaint may speak of by other words than their name. */
const SPOKEN_OF: Record<string, RegExp> = {
  reasoning: /reasoning|thinking/i,
  reasoning_effort: /reasoning|thinking/i,
  chat_template_kwargs: /chat_template_kwargs|enable_thinking/i,
  cache_control: /cache_control|cached ?content|caching/i,
  stream_options: /stream_options|include_usage/i,
  stream: /\bstream(ing)?\b/i,
};

const CAP_FIELDS = ["max_tokens", "max_completion_tokens"];
const UNKNOWN_FIELD = /unsupported|not supported|unknown|unrecognized|extra|not permitted|instead/i;

/** What to leave out of the next try, and whether that holds for later requests too. */
export function fieldsToDrop(
  error: EndpointError,
  optional: readonly string[],
): { fields: string[]; lasting: boolean } | undefined {
  if (error.fault !== "rejected") return undefined;
  const field = optional.find((name) =>
    error.mentions(SPOKEN_OF[name] ?? new RegExp(`\\b${name}\\b`, "i")),
  );
  if (field === undefined) return undefined;
  // The cap's value is at fault, not its name: this once, the endpoint's own limit will do.
  if (CAP_FIELDS.includes(field) && !error.mentions(UNKNOWN_FIELD)) {
    return { fields: CAP_FIELDS, lasting: false };
  }
  return { fields: [field], lasting: true };
}
