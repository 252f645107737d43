import type { ChatRequest, Tool } from "../model.ts";
import { placeMarkers } from "./cache-markers.ts";
import type { Dialect } from "./dialects.ts";
import { wireMessages } from "./messages.ts";

export interface ChatCall {
  request: ChatRequest;
  withTools: boolean;
  /** Fields that are always sent, such as `tool_choice` and `response_format`. */
  fields?: Record<string, unknown>;
  /** Fields that are left out once the endpoint has refused them by name. */
  optionalFields?: Record<string, unknown>;
  unstreamed?: boolean;
  /** Only the answer's first tokens are used, so it gets no room to reason in. */
  brief?: boolean;
  /** The caller already holds a slot in the server's queue. */
  holdsSlot?: boolean;
  /** Added to the last message. */
  instruction?: string | undefined;
}

/** The request as the model reads it: with the instruction, and only the tools sent. */
export const asSent = ({ request, withTools, instruction }: ChatCall): ChatRequest => ({
  ...request,
  tools: withTools ? request.tools : [],
  tail: instruction ? [...request.tail, { role: "user", content: instruction }] : request.tail,
});

interface RequestBody {
  body: string;
  /** The fields sent that the request could do without. */
  optional: string[];
  /** The optional fields that are cache markers. */
  marking: string[];
}

/**
 * Builds the body in a fixed key order, leaving out the fields that the endpoint has refused.
 * `earlier` is the length of the prefix that the endpoint was last sent for this scene.
 */
export function requestBody(
  model: string,
  ask: ChatCall,
  dialect: Dialect,
  refused: ReadonlySet<string>,
  earlier?: number,
): RequestBody {
  const { request, withTools, fields, optionalFields, unstreamed } = ask;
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
    ...(request.avoidCopying && dialect.againstCopying),
    ...request.samplers,
    ...optionalFields,
    ...dialect.fields,
  }).filter(([field]) => allowed(field));

  const marking = marker ? markerFields : [];
  return {
    body: JSON.stringify({
      model,
      ...(withTools && { tools: request.tools.map(wireTool) }),
      ...fields,
      ...Object.fromEntries(extras),
      messages: wireMessages(
        request.prefix,
        asSent(ask).tail,
        marker && placeMarkers(request, marker, earlier),
      ),
    }),
    optional: [...marking, ...extras.map(([field]) => field).reverse()],
    marking,
  };
}

function wireTool({ name, description, parameters }: Tool) {
  return { type: "function", function: { name, description, parameters } };
}
