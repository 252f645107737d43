import { memo } from "../../story/memo.ts";
import type { Message } from "../../story/message.ts";
import { type Passage, passagesOf } from "./history.ts";

/** What a chat template and the turn between two replies add to a passage. */
const PASSAGE_OVERHEAD = 16;

/** A trim costs the prompt cache, so it frees this much of the room at once. */
const TRIM_SHARE = 0.4;

/** There is no tokenizer for an unknown model. This errs high for English and near for CJK. */
export function estimateTokens(text: string): number {
  const beyondAscii = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / 3.5 + beyondAscii / 2.5);
}

export const replyTokens = (context: number): number => Math.min(1200, Math.floor(context / 4));

const sizeOf = memo((passage: Passage) => estimateTokens(passage.text) + PASSAGE_OVERHEAD);

export const tokensIn = (passages: readonly Passage[]): number =>
  passages.reduce((sum, passage) => sum + sizeOf(passage), 0);

/** The passages that stay when history must fit `room` tokens. The last one always does. */
export function fit(passages: readonly Passage[], room: number): readonly Passage[] {
  let size = tokensIn(passages);
  if (size <= room) return passages;
  let dropped = 0;
  for (const passage of passages.slice(0, -1)) {
    if (size <= room * (1 - TRIM_SHARE)) break;
    size -= sizeOf(passage);
    dropped++;
  }
  return passages.slice(dropped);
}

export const tokensOfOne = memo((message: Message) => tokensOf([message]));

export const tokensOf = (messages: readonly Message[]): number => tokensIn(passagesOf(messages));

/** A passage without as many of its first lines as must go for it to fit. */
export function lastLines(passage: Passage, room: number): Passage | undefined {
  const lines = passage.text.split("\n");
  let size = PASSAGE_OVERHEAD;
  const over = lines.findLastIndex((line) => {
    size += estimateTokens(line) + 1;
    return size > room;
  });
  const text = lines.slice(over + 1).join("\n");
  return text ? { ...passage, text } : undefined;
}
