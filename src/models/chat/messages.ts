import type { ChatMessage } from "../model.ts";

/** Consecutive messages of one role, each with its cache marker. */
interface SameRoleRun {
  role: ChatMessage["role"];
  pieces: { message: ChatMessage; marker?: object }[];
}

/** Many chat templates refuse a history that opens with the assistant, as a greeting does. */
const OPENER: ChatMessage = { role: "user", content: "Begin." };

/**
 * Puts messages in the one shape that every provider takes: a system message, then user and
 * assistant alternating. The prefix comes out the same for any tail. `markers` go by index.
 */
export function wireMessages(
  prefix: readonly ChatMessage[],
  tail: readonly ChatMessage[],
  markers?: ReadonlyMap<number, object>,
) {
  const runs: SameRoleRun[] = [];
  for (const [place, message] of [...prefix, ...tail].entries()) {
    if (message.content.trim() === "") continue;
    const last = runs.at(-1);
    const opening = last === undefined || last.role === "system";
    const role = message.role === "system" && !opening ? "user" : message.role;
    if (opening && role === "assistant") {
      runs.push({ role: "user", pieces: [{ message: OPENER }] });
    }
    const piece = { message, marker: markers?.get(place) };
    if (last?.role === role) last.pieces.push(piece);
    else runs.push({ role, pieces: [piece] });
  }
  return runs.map(({ role, pieces }) => {
    const texts = pieces.map(({ message, marker }, index) => {
      const text = (index > 0 ? "\n\n" : "") + wellFormed(message.content);
      return { type: "text", text, ...marker };
    });
    const images = pieces
      .flatMap(({ message }) => message.images ?? [])
      .map((url) => ({ type: "image_url", image_url: { url } }));
    const inParts = markers || images.length > 0;
    return { role, content: inParts ? [...texts, ...images] : texts.map((it) => it.text).join("") };
  });
}

/** Replaces half an emoji, which most servers reject as invalid JSON. */
export const wellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\uFFFD");
