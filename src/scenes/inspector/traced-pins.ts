import { type PromptPin, typedPinLine } from "../../pipeline/prompt/pins.ts";

// A trace names a typed pin and never copies it. The mark uses Troupe's own tag, which nobody's text can hold.

export const PIN_MARK = /<troupe pin=(\d+)(?: scene=([^>]+))?>/g;

const markOf = ({ pin, from }: PromptPin) =>
  `<troupe pin=${pin.id}${from ? ` scene=${from.sceneId}` : ""}>`;

export function withPinsNamed(content: string, pins: readonly PromptPin[]): string {
  // Two pins may read alike, and one may start like another, so each takes one whole line.
  const left = pins
    .filter(({ noRoom }) => !noRoom)
    .map((it) => ({ mark: markOf(it), line: typedPinLine(it) }));
  const named = content.split("\n").map((line) => {
    const index = left.findIndex((it) => it.line === line);
    return index === -1 ? line : left.splice(index, 1)[0]?.mark;
  });
  return named.join("\n");
}
