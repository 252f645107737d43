import { type PromptPin, typedPinLine } from "../../pipeline/prompt/pins.ts";
import type { RecallReferences } from "../memory/references.ts";

// A trace names a typed pin and never copies it. The mark uses Troupe's own tag, which nobody's text can hold.

const MARK = /<troupe pin=(\d+)(?: scene=([^>]+))?>/g;

const PIN_GONE = "[A pin stood here, which has since been removed.]";
const OTHER_PIN_GONE =
  "[Another scene's pin stood here. It has since been removed, or you may not read it.]";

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

export async function withPinsPutBack(references: RecallReferences, content: string) {
  const lines = new Map<string, string>();
  for (const [mark, id, sceneId] of content.matchAll(MARK)) {
    const pin = await references.typedPin(Number(id), sceneId);
    lines.set(mark, pin ? typedPinLine(pin) : sceneId ? OTHER_PIN_GONE : PIN_GONE);
  }
  return {
    text: content.replace(MARK, (mark) => lines.get(mark) ?? ""),
    pinRemoved: [...lines.values()].includes(PIN_GONE),
    otherPinLeftOut: [...lines.values()].includes(OTHER_PIN_GONE),
  };
}
