import { readWhole } from "../models/chat/read-whole.ts";
import type { Capacity } from "../models/model.ts";
import type { ModelStep, StepProblem } from "../story/exchange.ts";
import { isReply } from "../story/message.ts";
import { CopyDetector } from "../story/prose/repeats.ts";
import { splitInHalf } from "../story/summaries.ts";
import { problemOf } from "./context.ts";
import { prefixOf } from "./prefix.ts";
import { historyTokens } from "./prompt/budget.ts";
import type { PromptCall } from "./prompt/build.ts";
import { buildPrompt, historyRoom, WHOLE_HISTORY } from "./prompt/build.ts";
import { summaryWords } from "./prompt/layout.ts";
import { paragraphs } from "./prompt/text.ts";
import { isOverflow } from "./send.ts";
import type { Ports, Snapshot } from "./snapshot.ts";

/** History of this few tokens is never split: if it does not fit, something else is too long. */
const SMALLEST_PART = 200;

/** The estimated tokens of history that one summary's call can hold. */
export const roomToSummarise = (snapshot: Snapshot, capacity: Capacity): number =>
  historyRoom(prefixOf(snapshot), summaryCall(snapshot, capacity), capacity);

function summaryCall(snapshot: Snapshot, { context }: Capacity): PromptCall {
  const task = paragraphs(
    "Stop the roleplay and write a summary of the story, for someone who must go on with it from your summary alone.",
    snapshot.summary !== "" &&
      'It replaces "The story so far", so keep all from there that still matters.',
    "Give, in order: what happened and who did it; what was learnt, promised or left open; how people stand with each other; where everyone is now.",
    `Use names and the past tense, in the story's own language. Leave out what only a character sheet says. At most ${summaryWords(context)} words. Call no tool.`,
  );
  return { asked: "summary", sections: { task }, keep: WHOLE_HISTORY };
}

const EMPTY = { code: "empty_reply", text: "The model wrote no summary." };
const CUT_SHORT = {
  code: "cut_short",
  text: "The model ran out of room before the summary's end.",
};
const LOOPED = { code: "loop", text: "The model's summary fell into a loop." };
const IN_CHARACTER = {
  code: "in_character",
  text: "The model wrote a character's line instead of a summary.",
};
const COPIED = { code: "repeated_reply", text: "The model copied a reply instead of summarising." };

function problemWith(
  summary: string,
  cutShort: boolean,
  { history }: Snapshot,
): StepProblem | undefined {
  if (!summary) return EMPTY;
  if (cutShort) return CUT_SHORT;
  const replies = history.filter(isReply);
  if (replies.some(({ speaker }) => summary.startsWith(`${speaker.name}:`))) return IN_CHARACTER;
  return new CopyDetector(replies).copiedBy(summary) ? COPIED : undefined;
}

type Caller = Pick<Ports, "models" | "clock" | "signal">;

/** Makes one call. If the summary is cut short or otherwise unusable, `text` is empty. */
async function ask(
  snapshot: Snapshot,
  ports: Caller,
): Promise<{ text: string; step: ModelStep; tooLong?: boolean }> {
  const { clock, signal, models } = ports;
  const started = clock.now();
  const result = (text: string, rest: Partial<ModelStep>) => ({
    text,
    step: { name: "Summary", ms: clock.now() - started, ...rest },
  });
  try {
    const { request } = buildPrompt(prefixOf(snapshot), summaryCall(snapshot, models), models);
    const { text, cutShort, looped, usage } = await readWhole(
      snapshot.server.agent ? models.agent : models.writer,
      request,
      signal,
    );
    const problem = looped ? LOOPED : problemWith(text, cutShort, snapshot);
    return problem ? result("", { usage, problem }) : result(text, { usage });
  } catch (error) {
    return { ...result("", { problem: problemOf(error, signal) }), tooLong: isOverflow(error) };
  }
}

/** Summarises a snapshot's summary and history, in parts if they overflow. Empty `text` is failure. */
export async function summarise(
  snapshot: Snapshot,
  ports: Caller,
): Promise<{ text: string; steps: ModelStep[] }> {
  const size = historyTokens(snapshot.history);
  const divisible = size > SMALLEST_PART;
  const steps: ModelStep[] = [];
  // Some servers cut an overlong prompt silently, so one that is known to be too long is never
  // sent.
  if (!divisible || size <= roomToSummarise(snapshot, ports.models)) {
    const { text, step, tooLong } = await ask(snapshot, ports);
    steps.push(step);
    if (!divisible || !tooLong) return { text, steps };
  }
  let text = snapshot.summary;
  for (const history of splitInHalf(snapshot.history).filter((half) => historyTokens(half) > 0)) {
    const part = await summarise({ ...snapshot, summary: text, history }, ports);
    steps.push(...part.steps);
    text = part.text;
    if (!text) break;
  }
  return { text, steps };
}
