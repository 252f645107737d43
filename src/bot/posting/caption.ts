import { clip, oneLine } from "../../lib/text.ts";
import { literal } from "../markdown.ts";
import { forDiscord } from "./reply-markup.ts";

/** Stands in for a reply that is all hidden. Discord takes no empty post, and the buttons need one. */
const NOTHING_TO_SHOW = "-# …";

/** A reply's text under one small line with the outcomes that the table may see. */
export function captioned(reply: string, outcomes: readonly string[] = []): string {
  const shown = forDiscord(reply) || (reply.trim() && NOTHING_TO_SHOW);
  // A player could talk the model into writing such a line.
  const text = shown.replace(/^ *(?=-#\s+🎲)/gm, "\\");
  if (outcomes.length === 0) return text;
  return `-# 🎲 ${literal(clip(oneLine(outcomes.join(" · ")), 600))}\n${text}`;
}
