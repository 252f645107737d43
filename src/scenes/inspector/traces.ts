import { isDeepStrictEqual } from "node:util";
import { digest } from "../../lib/digest.ts";
import type { ChatMessage } from "../../models/model.ts";
import type { SentPrompt } from "../../pipeline/events.ts";
import { splitSystemText, withSummary } from "../../pipeline/prompt/system.ts";
import { asInBlock } from "../../pipeline/prompt/text.ts";
import { type GoneWords, mayRepeat } from "../../story/gone/words.ts";
import { referenceTo, referenceToVisits } from "../../story/memory/record.ts";
import { MESSAGE_HASH_LENGTH, type Trace } from "../../story/trace.ts";
import { withPinsNamed } from "./traced-pins.ts";

export type TracedPrompt = Trace["prompts"][number];

export const BLANK_TRACE: Trace = { openings: [], prompts: [] };

export const hashesOf = (messages: readonly ChatMessage[]) =>
  messages.map((message) => digest(message).slice(0, MESSAGE_HASH_LENGTH)).join("");

/** A request's last messages, with references in place of what was recalled. */
function tracedTail({
  request,
  recalled,
  pins = [],
}: SentPrompt): Pick<TracedPrompt, "tail" | "recall"> {
  const tail = request.tail.map(({ role, content }) => ({
    role,
    content: withPinsNamed(content, pins),
  }));
  const [first, ...rest] = tail;
  if (!first || !recalled) return { tail };
  const section = asInBlock(recalled.text);
  return {
    tail: [{ ...first, content: first.content.replace(section, "") }, ...rest],
    recall: {
      at: first.content.indexOf(section),
      passages: recalled.hits.map(referenceTo),
      visits: recalled.visits && referenceToVisits(recalled.visits),
    },
  };
}

/** The trace with one more step's prompt. `leaf` is the message that the call's history ended on. */
export function traceWithPrompt(trace: Trace, step: number, sent: SentPrompt, leaf: number): Trace {
  const { request, from } = sent;
  const [first, ...history] = request.prefix;
  const opening = { system: first?.content ?? "", tools: JSON.stringify(request.tools) };
  const last = trace.openings.at(-1);
  const same = last?.system === opening.system && last.tools === opening.tools;
  const openings = same ? trace.openings : [...trace.openings, opening];
  const prompt: TracedPrompt = {
    step,
    span: [from, leaf],
    digest: hashesOf(history),
    ...(sent.knownBy && { knownBy: sent.knownBy }),
    opening: openings.length - 1,
    ...tracedTail(sent),
  };
  return { openings, prompts: [...trace.prompts, prompt] };
}

export const TEXT_REMOVED =
  "[Removed, since it may have repeated words that were deleted or edited out.]";

/** The same object if no prompt holds anything of these words. */
export function traceWithoutWords(trace: Trace, gone: readonly GoneWords[]): Trace {
  const openings = trace.openings.map((opening, index) => {
    const { summary = "" } = splitSystemText(opening.system);
    const starts = trace.prompts.filter((it) => it.opening === index).map(({ span }) => span[0]);
    // A summary covers only what came before the prompt's history.
    const covered = gone.filter(({ message }) => starts.some((it) => message < it));
    if (summary === TEXT_REMOVED || !mayRepeat(summary, covered)) return opening;
    return { ...opening, system: withSummary(opening.system, TEXT_REMOVED) };
  });
  const prompts = trace.prompts.map((prompt) =>
    prompt.tail.some(({ content }) => mayRepeat(content, gone))
      ? { ...prompt, tail: [], recall: undefined, tailRemoved: true }
      : prompt,
  );
  return isDeepStrictEqual({ openings, prompts }, trace) ? trace : { openings, prompts };
}
