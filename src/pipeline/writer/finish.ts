import { clip, oneLine } from "../../lib/text.ts";
import type { Ending } from "../../models/chat.ts";
import type { Problem } from "../../story/exchange.ts";
import { withoutLoop } from "../../story/prose/loops.ts";
import { cleanReply } from "../cleaning/clean.ts";
import { endCleanly } from "../cleaning/cut-short.ts";
import { closeFence } from "../cleaning/fences.ts";
import type { SpeakerNames } from "../cleaning/labels.ts";
import type { InstructionFinder } from "./instructions.ts";

const QUOTE_LENGTH = 160;

const quote = (text: string) => `“${clip(oneLine(text), QUOTE_LENGTH)}”`;

/** The reply that the model's whole answer makes, and each cut that was made to it. */
export function finishReply(
  raw: string,
  who: SpeakerNames,
  instructions: InstructionFinder,
  { cutShort, calledTool, thoughtInProse }: Partial<Ending> = {},
): { text: string; cuts: Problem[] } {
  const { kept, copied } = instructions.before(raw, true);
  const firstRound = withoutLoop(kept);
  const { text, cut, removed } = cleanReply(firstRound ?? kept, who, true);
  if (text.lastIndexOf("<!--") > text.lastIndexOf("-->")) removed.push(HIDDEN_END);
  if (thoughtInProse) removed.push(THOUGHT);
  if (calledTool) removed.push(CALL);
  if (cut) return { text, cuts: removed };
  if (copied && firstRound === undefined)
    return { text: closeFence(text), cuts: [...removed, copiedOut(copied)] };
  if (firstRound === undefined && !cutShort) return { text, cuts: removed };

  const ended = endCleanly(text);
  const dropped = text.slice(sharedLength(text, ended));
  const ending =
    firstRound === undefined ? outOfRoom(dropped) : looped(dropped + raw.slice(firstRound.length));
  return { text: ended, cuts: [...removed, ending] };
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

const HIDDEN_END: Problem = {
  code: "unclosed_comment",
  text: "The model opened an HTML comment and never closed it, so the table sees nothing after it.",
};

const THOUGHT: Problem = {
  code: "reasoning_in_reply",
  text: "The model opened a reasoning tag in mid-reply, so what followed it was left out, up to its closing tag if it had one.",
};

const CALL: Problem = {
  code: "stray_call",
  text: "The model began a tool call, so the reply ends before it.",
};

const copiedOut = (copied: string): Problem => ({
  code: "copied_instructions",
  text: `The model went on to copy its instructions, so this was cut: ${quote(copied)}`,
});

const looped = (dropped: string): Problem => ({
  code: "loop",
  text: `The model fell into a loop, so it was stopped and this was cut: ${quote(dropped)}`,
});

const outOfRoom = (dropped: string): Problem => ({
  code: "cut_short",
  text: dropped.trim()
    ? `The model ran out of room, so its unfinished end was cut: ${quote(dropped)}`
    : "The model ran out of room, so the reply ends early. Nothing that it wrote was cut.",
});
