import { clip, oneLine } from "../../lib/text.ts";
import { literal } from "../markdown.ts";
import { toDiscordMarkdown } from "./reply-markup.ts";

/** Stands in for a reply that is all hidden. Its buttons need a post, which cannot be empty. */
const NOTHING_TO_SHOW = "-# …";

/** A reply's text under one small line with the outcomes that the table may see. */
export function withOutcomeLine(reply: string, outcomes: readonly string[] = []): string {
  const shown = toDiscordMarkdown(reply) || (reply.trim() && NOTHING_TO_SHOW);
  // A player could talk the model into writing a false outcome line, so any is escaped.
  const text = shown.replace(/^ *(?=-#\s+🎲)/gm, "\\");
  if (outcomes.length === 0) return text;
  return `-# 🎲 ${literal(clip(oneLine(outcomes.join(" · ")), 600))}\n${text}`;
}
