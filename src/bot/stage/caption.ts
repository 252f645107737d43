import { clip, oneLine } from "../../story/text.ts";
import { literal } from "../markdown.ts";

/** A reply's text under one small line with the outcomes that the table may see. */
export function captioned(reply: string, outcomes: readonly string[] = []): string {
  // A player could talk the model into writing such a line.
  const text = reply.replace(/^ *(?=-#\s+🎲)/gm, "\\");
  if (outcomes.length === 0) return text;
  return `-# 🎲 ${literal(clip(oneLine(outcomes.join(" · ")), 600))}\n${text}`;
}
