import { readWhole } from "../models/chat/read-whole.ts";
import type { Capacity } from "../models/model.ts";
import type { ModelStep } from "../story/exchange.ts";
import { isReply } from "../story/message.ts";
import { CopyDetector } from "../story/prose/repeats.ts";
import { splitInHalf } from "../story/summaries.ts";
import { problemOf } from "./context.ts";
import { startStep } from "./events.ts";
import { prefixOf } from "./prefix.ts";
import { historyTokens } from "./prompt/budget.ts";
import { buildPrompt, historyRoom, type PromptCall, WHOLE_HISTORY } from "./prompt/build.ts";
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

const PROBLEMS = {
  loop: "The model's summary fell into a loop.",
  empty_reply: "The model wrote no summary.",
  cut_short: "The model ran out of room before the summary's end.",
  in_character: "The model wrote a character's line instead of a summary.",
  repeated_reply: "The model copied a reply instead of summarising.",
};

function problemIn(answer: Awaited<ReturnType<typeof readWhole>>, { history }: Snapshot) {
  const { text, cutShort, looped } = answer;
  if (looped) return "loop";
  if (!text) return "empty_reply";
  if (cutShort) return "cut_short";
  const replies = history.filter(isReply);
  if (replies.some(({ speaker }) => text.startsWith(`${speaker.name}:`))) return "in_character";
  return new CopyDetector(replies).copiedBy(text) ? "repeated_reply" : undefined;
}

export const summariserOf = ({ server }: Snapshot, models: Ports["models"]) =>
  server.agent ? models.agent : models.writer;

type Caller = Pick<Ports, "models" | "clock" | "signal" | "beforeSend">;

/** Asks for one summary. If it is cut short or otherwise unusable, `text` is empty. */
async function ask(snapshot: Snapshot, { clock, signal, models, beforeSend }: Caller) {
  const endStep = startStep(clock, "Summary");
  const model = summariserOf(snapshot, models);
  try {
    const { request } = buildPrompt(prefixOf(snapshot), summaryCall(snapshot, models), models);
    const answer = await readWhole(model, { ...request, beforeSend }, signal);
    const code = problemIn(answer, snapshot);
    const problem = code && { code, text: PROBLEMS[code] };
    return { text: problem ? "" : answer.text, step: endStep({ usage: answer.usage, problem }) };
  } catch (error) {
    const step = endStep({ problem: problemOf(error, signal) });
    return { text: "", step, tooLong: isOverflow(error) };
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
  // Some servers cut an overlong prompt silently, so one known to be too long is never sent.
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
