import type { ChatMessage, ChatRequest } from "./model.ts";

export const IMAGE_TOKENS = 800;

/**
 * A guess at a text's tokens, which errs high for English. There is no tokenizer for an unknown
 * model, so `Capacity.scale` corrects it from the counts that the server reports.
 */
export function estimateTokens(text: string): number {
  const beyondAscii = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / 3.5 + beyondAscii / 2.5);
}

const estimateMessage = ({ content, images = [] }: ChatMessage) =>
  estimateTokens(content) + images.length * IMAGE_TOKENS;

export function estimatePrompt({ prefix, tail, tools }: ChatRequest): number {
  const start = tools.length > 0 ? estimateTokens(JSON.stringify(tools)) : 0;
  return [...prefix, ...tail].reduce((sum, message) => sum + estimateMessage(message), start);
}

/** A word, the punctuation after one, or three characters of a script that has no spaces. */
const PIECE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,3}|[\p{L}\p{M}\p{N}'’]+|(?<=\p{L})[.,!?;:]/gu;

/** Tokenizers do not join words, so each `PIECE` is at least a token. 0.95 and 4 are margins. */
function fewestIn({ content }: ChatMessage): number {
  let pieces = 0;
  while (PIECE.test(content)) pieces++;
  return 0.95 * Math.min(pieces, content.length / 4);
}

/** The fewest tokens that any tokenizer makes of these messages. */
export const fewestTokens = (messages: readonly ChatMessage[]): number =>
  messages.reduce((sum, message) => sum + fewestIn(message), 0);
