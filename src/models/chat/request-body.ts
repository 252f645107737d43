import { memo } from "../../lib/memo.ts";
import type { ChatRequest, Tool } from "../chat.ts";
import type { Dialect } from "../http/providers.ts";
import { placeMarkers } from "./cache-markers.ts";
import { type WireMessage, wireMessages } from "./messages.ts";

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
  /** Only its first tokens are of use, so it is given no room to reason in. */
  brief?: boolean;
  /** The caller already holds a place in the server's queue. */
  hasTurn?: boolean;
  /** Added to the last message. */
  instruction?: string | undefined;
}

/** The request with all that the model is sent, and nothing else. */
export const asSent = ({ request, withTools, instruction }: Ask): ChatRequest => ({
  ...request,
  tools: withTools ? request.tools : [],
  tail: instruction ? [...request.tail, { role: "user", content: instruction }] : request.tail,
});

export interface Wire {
  body: { messages: WireMessage[] } & Record<string, unknown>;
  /** The fields sent that the request could do without. */
  optional: string[];
  /** Those of them that are cache markers. */
  marking: string[];
}

/**
 * Builds the body in a fixed key order, leaving out the fields that the endpoint has refused.
 * `earlier` is the length of the prefix that the endpoint was last sent for this scene.
 */
export function requestBody(
  model: string,
  ask: Ask,
  dialect: Dialect,
  refused: ReadonlySet<string>,
  earlier?: number,
): Wire {
  const { request, withTools, fields, wishes, unstreamed } = ask;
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
    ...wishes,
    ...dialect.fields,
  }).filter(([field]) => allowed(field));

  const marking = marker ? markerFields : [];
  return {
    body: {
      model,
      messages: wireMessages(
        request.prefix,
        asSent(ask).tail,
        marker && placeMarkers(request, marker, earlier),
      ),
      ...(withTools && { tools: request.tools.map(wireTool) }),
      ...fields,
      ...Object.fromEntries(extras),
    },
    optional: [...marking, ...extras.map(([field]) => field).reverse()],
    marking,
  };
}

const COMMA = Buffer.from(",");
const encoded = memo((message: WireMessage) => Buffer.from(JSON.stringify(message)));

/** The body as JSON. Nearly all of it is history, which an earlier call has already encoded. */
export function encodeBody({ messages, ...rest }: Wire["body"]): Buffer {
  const pieces: Buffer[] = [Buffer.from(`${JSON.stringify(rest).slice(0, -1)},"messages":[`)];
  for (const message of messages) {
    if (pieces.length > 1) pieces.push(COMMA);
    pieces.push(encoded(message));
  }
  return Buffer.concat([...pieces, Buffer.from("]}")]);
}

function wireTool({ name, description, parameters }: Tool) {
  return { type: "function", function: { name, description, parameters } };
}
