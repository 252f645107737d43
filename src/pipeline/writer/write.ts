import { EndpointError } from "../../models/http/faults.ts";
import type { ChatRequest, ModelFault } from "../../models/model.ts";
import { type CastMember, speakerOf } from "../../story/cast.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { labelBefore } from "../cleaning/clean.ts";
import { type PassContext, problemOf, STOPPED } from "../context.ts";
import type { SentPrompt } from "../events.ts";
import { type Pass, skipped } from "../events.ts";
import type { Sections } from "../prompt/build.ts";
import { withAdvice } from "../prompt/build.ts";
import { sendPrompt } from "../send.ts";
import { StreamedDraft } from "./draft.ts";
import { finishReply } from "./finish.ts";
import { EMPTY_REPLY, type Flaw, FlawFinder, isCopy } from "./flaws.ts";
import { loadImages, sendWithImages } from "./images.ts";
import type { InstructionFinder } from "./instructions.ts";
import { speakerNamesFor } from "./names.ts";

/** `flawed` means that the model works, but wrote nothing fit to post for this character. */
export type WriterFailure = { failure: string; flawed: boolean };

/** `label` is what the model put before the text, such as the speaker's name. */
type WriterResult = { text: string; label: string; sent: SentPrompt | undefined } | WriterFailure;

const TRIES = 3;
const EMPTY_TRIES = 2;

/** Failures that Retry cannot cure, since the endpoint's settings or account must change. */
const MISCONFIGURED: readonly ModelFault[] = ["unauthorized", "no_credit", "unknown_model"];

const WHOM_TO_TELL = "Tell the host, or a manager if this server has its own endpoint.";

interface SharedByTries {
  member: CastMember;
  flaws: FlawFinder;
  instructions: InstructionFinder;
  images: string[];
}

/**
 * Streams one reply, and asks again if it is not fit to post. When stopped after its first words
 * were shown, what was written so far is the reply.
 */
export async function* writeReply(
  context: PassContext,
  member: CastMember,
  sections: Sections,
  instructions: InstructionFinder,
): Pass<WriterResult> {
  yield { type: "writing", speaker: speakerOf(member) };
  const images = yield* loadImages(context);
  const shared = { member, images, flaws: new FlawFinder(context, member), instructions };
  const found: Flaw[] = [];
  for (;;) {
    const last = found.at(-1);
    const name = `Writer: ${member.name}${last ? `, try ${found.length + 1}` : ""}`;
    const advised = last ? withAdvice(sections, last.advice) : sections;
    const result = yield* tryOnce(context, shared, name, advised, found.some(isCopy));
    if (!("advice" in result)) return result;
    if (context.signal.aborted) return { failure: STOPPED.text, flawed: false };
    found.push(result);
    if (found.length === TRIES || found.filter((it) => it === EMPTY_REPLY).length === EMPTY_TRIES) {
      const causes = new Set(found.map(({ problem }) => problem.text));
      // "Wrote nothing" would be untrue beside any other cause.
      if (causes.size > 1) causes.delete(EMPTY_REPLY.problem.text);
      const failure = [...causes, `It was asked ${found.length} times.`].join(" ");
      return { failure, flawed: true };
    }
  }
}

/** One call of the Writer, which is one step in the Inspector. */
async function* tryOnce(
  context: PassContext,
  { member, flaws, instructions, images }: SharedByTries,
  name: string,
  sections: Sections,
  avoidCopying: boolean,
): Pass<WriterResult | Flaw> {
  const { snapshot, models, clock, signal } = context;
  const writer = models.writerFor(member.id);
  const who = speakerNamesFor(snapshot, member);
  const draft = new StreamedDraft(speakerOf(member), { who, flaws, instructions }, clock);
  const started = clock.now();

  const stream = (request: ChatRequest) =>
    draft.read(writer.write({ ...request, avoidCopying }, signal));
  const send = () =>
    sendPrompt(context, { asked: "writer", sections, images: [...images] }, stream);
  const { sent, ...result } = yield* sendWithImages(images, send, () => draft.raw !== "");
  const problem = "error" in result ? faultOf(result.error, signal) : undefined;

  const { usage, ...ending } = draft.ending;
  const raw = !problem || (signal.aborted && draft.shown) ? draft.raw : "";
  const { text, cuts } = finishReply(raw, who, instructions, {
    ...ending,
    cutShort: ending.cutShort && !problem && raw !== "",
  });
  const flaw = problem ? undefined : flaws.flawIn(text, cuts);
  const ms = clock.now() - started;
  yield {
    type: "step",
    step: { name, model: writer.name, ms, usage, problem: problem ?? flaw?.problem },
    sent,
  };
  for (const cut of cuts) yield skipped(name, cut.code, cut.text);

  if (flaw) {
    yield* draft.show("");
    return flaw;
  }
  if (problem && !text) return { failure: problem.text, flawed: false };
  // The draft stays in the channel while the Editor works, so it is brought up to date, with cuts
  // made.
  if (draft.shown) yield* draft.show(text);
  return { text, label: labelBefore(text, raw), sent };
}

function faultOf(error: unknown, signal: AbortSignal): StepProblem {
  const problem = problemOf(error, signal);
  const misconfigured = error instanceof EndpointError && MISCONFIGURED.includes(error.fault);
  return misconfigured ? { ...problem, text: `${problem.text} ${WHOM_TO_TELL}` } : problem;
}
