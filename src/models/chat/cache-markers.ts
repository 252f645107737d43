import type { ChatMessage, ChatRequest } from "../model.ts";

export type BodyFields = Record<string, unknown>;

/** The fields that tell a provider where to cache, for those that need telling. */
export interface CacheMarker {
  /** For the text parts that end the system text and the history. */
  fields: BodyFields;
  /** For the end of a task that later calls extend at once. Absent where it would harm. */
  briefly?: BodyFields;
  /** False where the provider ignores a marker on the assistant's text. */
  onAssistant: boolean;
  /** How long the provider keeps what `fields` mark, if that is over the usual five minutes. */
  minutes?: number;
}

/**
 * The marker to send, given which fields are `allowed`, and those of its fields that the endpoint may
 * refuse, narrowest first. One that refuses only Claude's `ttl` still caches for five minutes.
 */
export function markerToSend(wanted: CacheMarker | undefined, allowed: (field: string) => boolean) {
  const marking = Object.keys(wanted?.fields ?? {});
  if (!wanted || !marking.every(allowed)) return { marking: [], refusable: [] };
  const { fields, briefly = fields, onAssistant } = wanted;
  if (briefly === fields) return { marker: wanted, marking, refusable: marking };
  if (allowed("ttl")) return { marker: wanted, marking, refusable: ["ttl", ...marking] };
  const marker: CacheMarker = { fields: briefly, briefly, onAssistant };
  return { marker, marking, refusable: marking };
}

/**
 * The marker fields by message index: at most four, which is Claude's limit.
 * A provider may look for a cached prefix only at a marker, so the point where the previous call's
 * history ended is marked again. `earlier` is the length of that call's prefix, if known.
 */
export function placeMarkers(
  { prefix, extended }: ChatRequest,
  { fields, briefly, onAssistant }: CacheMarker,
  earlier = Infinity,
): Map<number, BodyFields> {
  const takesMarker = ({ role }: ChatMessage) => onAssistant || role !== "assistant";
  const endOf = (length: number) => prefix.slice(0, length).findLastIndex(takesMarker);
  const oneReplyBack = Math.max(0, prefix.length - 2);
  const places = [
    prefix.findLastIndex(({ role }) => role === "system"),
    endOf(earlier < prefix.length ? earlier : oneReplyBack),
    endOf(prefix.length),
  ];
  const markers = new Map(places.map((place) => [place, fields]));
  return extended && briefly ? markers.set(prefix.length, briefly) : markers;
}
