import type { ChatMessage } from "./chat.ts";
import type { CacheMarker } from "./providers.ts";

interface TextPart {
  type: "text";
  text: string;
}

interface ImagePart {
  type: "image_url";
  image_url: { url: string };
}

export interface WireMessage {
  role: ChatMessage["role"];
  content: string | (TextPart | ImagePart)[];
}

/** Many chat templates refuse a history that opens with the assistant, as a greeting does. */
const OPENER = "Begin.";

/**
 * Puts messages in the one shape that every provider takes: a leading system message, then user and
 * assistant in turn. The prefix comes out the same whatever the tail is.
 */
export function wireMessages(
  prefix: readonly ChatMessage[],
  tail: readonly ChatMessage[],
  marker?: CacheMarker,
): WireMessage[] {
  const shared = prefix.filter(hasText);
  const marked = marker ? markedPlaces(shared, marker) : [];
  const turns: { role: ChatMessage["role"]; parts: TextPart[]; images: ImagePart[] }[] = [];

  for (const [place, message] of [...shared, ...tail.filter(hasText)].entries()) {
    const last = turns.at(-1);
    const opening = last === undefined || last.role === "system";
    const role = message.role === "system" && !opening ? "user" : message.role;
    if (opening && role === "assistant") {
      turns.push({ role: "user", parts: [{ type: "text", text: OPENER }], images: [] });
    }
    const joins = last?.role === role;
    const part: TextPart = {
      type: "text",
      text: (joins ? "\n\n" : "") + wellFormed(message.content),
      ...(marked.includes(place) && marker?.fields),
    };
    const images = (message.images ?? []).map(
      (url): ImagePart => ({ type: "image_url", image_url: { url } }),
    );
    if (!joins) turns.push({ role, parts: [], images: [] });
    turns.at(-1)?.parts.push(part);
    turns.at(-1)?.images.push(...images);
  }

  return turns.map(({ role, parts, images }) => ({
    role,
    content:
      marker || images.length > 0 ? [...parts, ...images] : parts.map(({ text }) => text).join(""),
  }));
}

const hasText = ({ content }: ChatMessage) => content.trim() !== "";

/** Text cut in the middle of an emoji is invalid JSON to most servers. */
export const wellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\uFFFD");

/** The end of the system text and the end of the history. The tail differs on every call. */
function markedPlaces(prefix: readonly ChatMessage[], { onAssistant }: CacheMarker): number[] {
  const history = prefix.findIndex(({ role }) => role !== "system");
  return [
    (history === -1 ? prefix.length : history) - 1,
    prefix.findLastIndex(({ role }) => onAssistant || role !== "assistant"),
  ];
}
