import type { Tool } from "../model.ts";
import { placeMarkers } from "./cache-markers.ts";
import { asSent, type ChatCall } from "./chat-call.ts";
import type { Dialect } from "./dialects.ts";
import { wireMessages } from "./messages.ts";
import type { Profile } from "./profile.ts";

export type BuiltRequest = ReturnType<typeof buildRequest>;

/**
 * Builds the body in a fixed key order, without the fields that are refused or `dropped`. Of the
 * fields sent, `optional` are those it could do without, and `marking` are its cache markers.
 */
export function buildRequest(profile: Profile, ask: ChatCall, dialect: Dialect, dropped: string[]) {
  const { request, withTools, fields, unstreamed } = ask;
  const { endpoint, reasoning, size } = profile;
  const sent = asSent(ask);
  const withRoom = sent.maxTokens + (ask.brief ? 0 : reasoning.roomIn(size.tokens));
  const maxTokens = Math.max(sent.maxTokens, Math.min(withRoom, size.leftAfter(sent)));

  const allowed = (field: string) => !profile.refusedFields.has(field) && !dropped.includes(field);
  const markerFields = Object.keys(dialect.marker?.fields ?? {});
  const marker = markerFields.every(allowed) ? dialect.marker : undefined;
  const cap = dialect.capFields.find(allowed);
  const extras = Object.entries({
    stream: !unstreamed,
    ...(!unstreamed && allowed("stream") && { stream_options: { include_usage: true } }),
    ...(cap && { [cap]: maxTokens }),
    // A server that cannot force one tool by name may otherwise go on calling until the cap.
    ...(fields?.tool_choice === "required" && { parallel_tool_calls: false }),
    ...(request.avoidCopying && dialect.againstCopying),
    ...request.samplers,
    ...ask.optionalFields,
    ...reasoning.fieldsFor(dialect),
    ...dialect.fields,
  }).filter(([field]) => allowed(field));

  const earlier = profile.markedPrefixes.get(request.cacheKey);
  const markers = marker && placeMarkers(request, marker, earlier);
  const body = JSON.stringify({
    model: endpoint.name,
    ...(withTools && { tools: request.tools.map(wireTool) }),
    ...fields,
    ...Object.fromEntries(extras),
    messages: wireMessages(request.prefix, sent.tail, markers),
  });
  const marking = marker ? markerFields : [];
  const optional = [...marking, ...extras.map(([field]) => field).reverse()];
  return { body, optional, marking, dialect, maxTokens };
}

function wireTool({ name, description, parameters }: Tool) {
  return { type: "function", function: { name, description, parameters } };
}
