import type { StepProblem } from "../../story/exchange.ts";
import type { Reply } from "../../story/message.ts";
import { CopyDetector } from "../../story/prose/repeats.ts";
import { flawInSummary } from "../../story/prose/summary-flaws.ts";

/** What a model was asked to summarise: the texts as it read them, and who spoke in them. */
export interface SummarySource {
  texts: readonly string[];
  names: readonly string[];
  replies: readonly Reply[];
}

interface SummaryAnswer {
  text: string;
  cutShort: boolean;
  looped: boolean;
}

const PROBLEMS = {
  loop: "The model's summary fell into a loop.",
  empty_reply: "The model wrote no summary.",
  cut_short: "The model stopped before the summary's end.",
  repeated_reply: "The model copied a reply instead of summarising.",
  in_character: "The model wrote a character's line instead of a summary.",
  refusal: "The model refused to summarise.",
  stub: "The model's answer was too short to be a summary.",
  unrelated: "The model's answer was not about the story.",
};

function codeFor({ text, cutShort, looped }: SummaryAnswer, source: SummarySource) {
  if (looped) return "loop";
  if (!text) return "empty_reply";
  if (cutShort) return "cut_short";
  if (new CopyDetector(source.replies).copiedBy(text)) return "repeated_reply";
  return flawInSummary(text, { text: source.texts.join("\n"), names: source.names });
}

/** Why an answer is no summary, if it is none. */
export function problemInSummary(
  answer: SummaryAnswer,
  source: SummarySource,
): StepProblem | undefined {
  const code = codeFor(answer, source);
  return code && { code, text: PROBLEMS[code] };
}
