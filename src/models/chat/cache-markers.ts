import type { ChatMessage, ChatRequest } from "../chat.ts";

type Fields = Record<string, unknown>;

/** How a provider that caches only where it is told to wants to be told. */
export interface CacheMarker {
  /** For the text parts that end the system text and the history. */
  fields: Fields;
  /** For the end of a task that calls will extend within moments. Absent where that would harm. */
  briefly?: Fields | undefined;
  /** False where a marker on the assistant's text counts for nothing. */
  onAssistant: boolean;
}

/**
 * The fields for each marked message, by its place in the prefix and tail. There are at most four,
 * which is all that Claude takes. A lone marker on the last message would never hit: it always differs.
 *
 * A new end of history has no entry yet, and a provider may look for one only at a marker, so the
 * end of the call before is marked again. `earlier` is the length of that call's prefix, if known.
 */
export function placeMarkers(
  { prefix, extended }: ChatRequest,
  { fields, briefly, onAssistant }: CacheMarker,
  earlier = Infinity,
): Map<number, Fields> {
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
