import { memo } from "../../lib/memo.ts";
import type { ChatMessage } from "../chat.ts";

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

/** Neighbours of one role, each with the cache marker that it carries. */
interface Turn {
  role: ChatMessage["role"];
  pieces: { message: ChatMessage; marker?: object | undefined }[];
}

/** Many chat templates refuse a history that opens with the assistant, as a greeting does. */
const OPENER: ChatMessage = { role: "user", content: "Begin." };

/**
 * Puts messages in the one shape that every provider takes: a leading system message, then user and
 * assistant in turn. The prefix comes out the same whatever the tail is. `markers` go by place.
 */
export function wireMessages(
  prefix: readonly ChatMessage[],
  tail: readonly ChatMessage[],
  markers?: ReadonlyMap<number, object>,
): WireMessage[] {
  const turns: Turn[] = [];
  for (const [place, message] of [...prefix, ...tail].entries()) {
    if (message.content.trim() === "") continue;
    const last = turns.at(-1);
    const opening = last === undefined || last.role === "system";
    const role = message.role === "system" && !opening ? "user" : message.role;
    if (opening && role === "assistant") {
      turns.push({ role: "user", pieces: [{ message: OPENER }] });
    }
    const piece = { message, marker: markers?.get(place) };
    if (last?.role === role) last.pieces.push(piece);
    else turns.push({ role, pieces: [piece] });
  }
  return turns.map(markers ? inParts : inPlainText);
}

function inParts({ role, pieces }: Turn): WireMessage {
  const texts = pieces.map(({ message, marker }, index): TextPart => {
    const text = (index > 0 ? "\n\n" : "") + wellFormed(message.content);
    return { type: "text", text, ...marker };
  });
  const images = pieces
    .flatMap(({ message }) => message.images ?? [])
    .map((url): ImagePart => ({ type: "image_url", image_url: { url } }));
  return { role, content: [...texts, ...images] };
}

const alone = memo(
  ({ role, content }: ChatMessage): WireMessage => ({ role, content: wellFormed(content) }),
);

/** A turn of the history comes out as the same object in every call, and so is encoded only once. */
function inPlainText(turn: Turn): WireMessage {
  const { role, pieces } = turn;
  if (pieces.some(({ message }) => message.images?.length)) return inParts(turn);
  const first = pieces[0]?.message;
  if (pieces.length === 1 && first?.role === role) return alone(first);
  return { role, content: pieces.map(({ message }) => wellFormed(message.content)).join("\n\n") };
}

/** Text cut in the middle of an emoji is invalid JSON to most servers. */
export const wellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\uFFFD");
