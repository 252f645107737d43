import { readWhole } from "../models/read-whole.ts";
import type { Step } from "../story/exchange.ts";
import { halves } from "../story/summaries.ts";
import { tokensOf } from "./prompt/budget.ts";
import { Script } from "./prompt/script.ts";
import { instructions } from "./prompt/text.ts";
import type { Ports, Snapshot } from "./snapshot.ts";
import { problemOf } from "./work.ts";

/** If so few tokens of history do not fit, something else is too long and cutting will not help. */
const SMALLEST_PART = 200;

const summaryTask = (snapshot: Snapshot, context: number) =>
  instructions(
    "Stop the roleplay and write a summary of the story, for someone who must go on with it from your summary alone.",
    snapshot.summary !== "" &&
      'It replaces "The story so far", so keep all from there that still matters.',
    "Give, in order: what happened and who did it; what was learnt, promised or left open; how people stand with each other; where everyone is now.",
    `Use names and the past tense, in the story's own language. Leave out what only a character sheet says. At most ${Math.min(600, Math.floor(context / 25))} words. Call no tool.`,
  );

type Caller = Pick<Ports, "models" | "clock" | "signal">;

/** One call. A summary that is not whole is none: `text` is empty. */
async function ask(snapshot: Snapshot, ports: Caller): Promise<{ text: string; step: Step }> {
  const { clock, signal, models } = ports;
  const started = clock.now();
  const result = (text: string, rest: Partial<Step>) => ({
    text,
    step: { name: "Summary", ms: clock.now() - started, ...rest },
  });
  try {
    const request = new Script(snapshot, models.context).request(
      summaryTask(snapshot, models.context),
    );
    const { text, cutShort, usage } = await readWhole(
      snapshot.server.agent ? models.agent : models.writer,
      request,
      signal,
    );
    if (text && !cutShort) return result(text, { usage });
    const problem = text
      ? { code: "cut_short", text: "The model ran out of room before the summary's end." }
      : { code: "empty_reply", text: "The model wrote no summary." };
    return result("", { usage, problem });
  } catch (error) {
    return result("", { problem: problemOf(error, signal) });
  }
}

/** Summarises a snapshot's summary and history, in parts if they overflow. Empty `text` is failure. */
export async function summarise(
  snapshot: Snapshot,
  ports: Caller,
): Promise<{ text: string; steps: Step[] }> {
  const { context } = ports.models;
  const size = tokensOf(snapshot.history);
  const divisible = size > SMALLEST_PART;
  const steps: Step[] = [];
  // Some servers cut an overlong prompt without a word, so one known to be is never sent.
  if (!divisible || size <= new Script(snapshot, context).room(summaryTask(snapshot, context))) {
    const { text, step } = await ask(snapshot, ports);
    steps.push(step);
    if (!divisible || step.problem?.code !== "overflow") return { text, steps };
  }
  let text = snapshot.summary;
  for (const history of halves(snapshot.history).filter((half) => tokensOf(half) > 0)) {
    const part = await summarise({ ...snapshot, summary: text, history }, ports);
    steps.push(...part.steps);
    text = part.text;
    if (!text) break;
  }
  return { text, steps };
}
