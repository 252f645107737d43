import { clip, counted, formatNumber, listOf } from "../lib/text.ts";
import { type ChatRequest, ModelError } from "../models/model.ts";
import type { PassContext } from "./context.ts";
import { type Pass, type SentPrompt, skipped } from "./events.ts";
import { dropOldest, promptRoom, tokensIn } from "./prompt/budget.ts";
import {
  buildPrompt,
  largestSection,
  type Prompt,
  type PromptCall,
  WHOLE_HISTORY,
} from "./prompt/build.ts";
import type { Passage } from "./prompt/history.ts";
import type { SectionName } from "./prompt/layout.ts";
import { shortenRound } from "./prompt/shorten-round.ts";

/** What to blame when a prompt cannot fit, by its largest section. The rest come from cards. */
const LARGEST: Partial<Record<SectionName, string>> = {
  premise: "The premise",
  summary: "The chapters",
  players: "The players' personas",
  state: "The saved state",
  lore: "The lore",
  decisions: "The decisions' guidance",
  moods: "The moods",
  directorFields: "The Director's fields",
  task: "The fragments",
};

/** How often a prompt is built again after an overflow has corrected the model's capacity. */
const REBUILDS = 3;

type Attempt<T> = (request: ChatRequest) => Pass<T> | Promise<T>;

/** `sent` is the last request that went out, if any did. */
export type SendResult<T> =
  { sent: SentPrompt; answer: T } | { sent: SentPrompt | undefined; error: unknown };

/** Builds a prompt and sends it. If the model finds it too long, trims history and tries again. */
export async function* sendPrompt<T>(
  context: PassContext,
  call: PromptCall,
  attempt: Attempt<T>,
): Pass<SendResult<T>> {
  const { prefix, models } = context;
  const first = { context: models.context, scale: models.scale, readsTools: models.readsTools };
  let prompt = buildPrompt(prefix, call, first);
  if (call.extending) {
    if (prompt.excess <= 0) return yield* tryPrompt(context, prompt, attempt);
    return overflow(undefined, "The model's context has no room left for this edit.");
  }

  // `scale` may be too high, measured on denser text. Only the server's count can correct it, so a
  // first prompt that would fit at a scale of 1 is sent.
  const doubt = Math.max(0, promptRoom({ ...first, scale: 1 }) - promptRoom(first));
  let sent: SentPrompt | undefined;
  for (let rebuilds = 0; prompt.excess <= (sent ? 0 : doubt); rebuilds++) {
    yield* keepTrim(context, prompt);
    const result = yield* tryPrompt(context, prompt, attempt);
    const error = "error" in result && result.error;
    if (!isOverflow(error)) return result;
    const next = buildPrompt(prefix, call, models, first);
    if (next.room < prompt.room && rebuilds < REBUILDS) {
      [sent, prompt] = [prompt, next];
      continue;
    }

    // What was recalled gives way before any history does.
    if (prompt.recalled)
      return yield* sendPrompt(context, { ...call, recollection: undefined }, attempt);

    // The refusal did not say how much would fit, so one last try has far less history.
    const size = tokensIn(prefix.passages);
    let passages: readonly Passage[] = dropOldest(prefix.passages, size * 0.8);
    if (error.fault === "overflow") passages = shortenRound(passages, size * 0.6);
    if (tokensIn(passages) === size) return result;
    prompt = buildPrompt({ ...prefix, passages }, { ...call, keep: WHOLE_HISTORY }, models, first);
    if (error.fault === "overflow") yield* keepTrim(context, prompt);
    const shorter = yield* tryPrompt(context, prompt, attempt);
    // The refusal may not have been about length, so the trim stays only if it helped.
    if ("answer" in shorter) yield* keepTrim(context, prompt, true);
    return shorter;
  }
  const largest = LARGEST[largestSection(prefix, call, first)] ?? "The character sheets";
  return overflow(
    sent,
    `${largest} and the latest message do not fit ${contextSize(context)}; shorten them, or ask the host to raise MODEL_CONTEXT and the size that the model's server runs with.`,
  );
}

export const isOverflow = (error: unknown): error is ModelError =>
  error instanceof ModelError && (error.fault === "overflow" || error.mayBeOverflow);

const overflow = (sent: SentPrompt | undefined, message: string) => ({
  sent,
  error: new ModelError("overflow", message),
});

const contextSize = ({ models }: PassContext) =>
  `the model's context of ${formatNumber(models.context)} tokens`;

async function* tryPrompt<T>(
  { beforeSend, snapshot }: PassContext,
  prompt: SentPrompt,
  attempt: Attempt<T>,
): Pass<SendResult<T>> {
  const member = snapshot.knownBy?.member;
  const sent = { ...prompt, knownBy: member && { id: member.id, name: member.name } };
  try {
    // Also asked here, so that a request which will not be sent does not queue first.
    beforeSend();
    const running = attempt({ ...sent.request, beforeSend });
    return { sent, answer: running instanceof Promise ? await running : yield* running };
  } catch (error) {
    return { sent, error };
  }
}

/** Reports what a prompt left out, and leaves it out of the exchange's later prompts too. */
function* keepTrim(context: PassContext, { passages, from }: Prompt, answered = false) {
  const dropped = context.prefix.passages.length - passages.length;
  context.prefix.passages = passages;
  yield* reportShortened(context, passages);
  if (dropped === 0) return;
  yield { type: "trimmed", horizon: from, answered } as const;
  const text = `${counted(dropped, "message")} had to leave the prompt, oldest first, to fit ${contextSize(context)}. Recall still reaches them, and a chapter takes them in as soon as one can be written.`;
  yield skipped("History", "trimmed", text);
}

function* reportShortened(context: PassContext, passages: readonly Passage[]) {
  const tooLong = `too long for ${contextSize(context)}`;
  const round = passages.find(({ role, shortened }) => role === "user" && shortened);
  if (round?.shortened) {
    yield { type: "roundShortened" } as const;
    const text = `It is ${tooLong}, so each player got an equal share. The posts of ${clip(listOf(round.shortened), 600)} were shortened where the prompt has […]. The story keeps them whole.`;
    yield skipped("The round", "overflow", text);
  }
  if (passages.some(({ role, shortened }) => role === "assistant" && shortened)) {
    const text = `Together they are ${tooLong}, so later calls got the start and end of each.`;
    yield skipped("This exchange's replies", "overflow", text);
  }
}
