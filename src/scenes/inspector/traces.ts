import { isDeepStrictEqual } from "node:util";
import { digest } from "../../lib/digest.ts";
import { Refusal } from "../../lib/refusal.ts";
import { lines } from "../../lib/text.ts";
import type { ChatMessage } from "../../models/model.ts";
import type { SentPrompt } from "../../pipeline/events.ts";
import { asChatMessages, passagesOf, withGapsMarked } from "../../pipeline/prompt/history.ts";
import { recallText } from "../../pipeline/prompt/recalled.ts";
import { splitSystemText, withSummary } from "../../pipeline/prompt/system.ts";
import { asInBlock, paragraphs } from "../../pipeline/prompt/text.ts";
import { gapsOf, messageKnownTo } from "../../pipeline/witnessed.ts";
import { type GoneWords, mayRepeat } from "../../story/gone/words.ts";
import { referenceTo, referenceToVisits } from "../../story/memory/record.ts";
import type { Message } from "../../story/message.ts";
import { MESSAGE_HASH_LENGTH, TRACE_RETENTION, type Trace } from "../../story/trace.ts";
import type { SceneViewer } from "../memory/other-scenes.ts";
import { RecallReferences } from "../memory/references.ts";
import { withPinsNamed, withPinsPutBack } from "./traced-pins.ts";

type TracedPrompt = Trace["prompts"][number];

export const BLANK_TRACE: Trace = { openings: [], prompts: [] };

const RECALL_CHANGED = "[More was recalled here, which has since been changed or removed.]";
const OTHERS_LEFT_OUT =
  "[More was recalled here from another scene. It has since been changed or removed, or you may not read it.]";

const hashesOf = (messages: readonly ChatMessage[]) =>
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

/** How many passages, or references to them, are the scene's own, and how many are other scenes'. */
function countsOf<P extends { from?: unknown }>(
  passages: readonly P[],
  visits?: { scenes: P[][]; ending: P[] },
) {
  const all = [...passages, ...(visits?.scenes.flat() ?? []), ...(visits?.ending ?? [])];
  const others = all.filter(({ from }) => from).length;
  return { own: all.length - others, others };
}

/** The tail with what was recalled put back, as far as that still reads as it did. */
async function wholeTail(references: RecallReferences, { tail, recall }: TracedPrompt) {
  const [first, ...rest] = tail;
  if (!first || !recall) return { tail, recallChanged: false, othersLeftOut: false };
  const passages = await references.passages(recall.passages);
  const visits = recall.visits && (await references.visits(recall.visits));
  const [then, now] = [countsOf(recall.passages, recall.visits), countsOf(passages, visits)];
  const [recallChanged, othersLeftOut] = [now.own < then.own, now.others < then.others];
  const section = lines(
    asInBlock(recallText(passages, visits)),
    recallChanged && RECALL_CHANGED,
    othersLeftOut && OTHERS_LEFT_OUT,
  );
  const content = first.content.slice(0, recall.at) + section + first.content.slice(recall.at);
  return { tail: [{ ...first, content }, ...rest], recallChanged, othersLeftOut };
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

const REMOVED = "[Removed, since it may have repeated words that were deleted or edited out.]";

/** The same object if no prompt holds anything of these words. */
export function traceWithoutWords(trace: Trace, gone: readonly GoneWords[]): Trace {
  const openings = trace.openings.map((opening, index) => {
    const { summary = "" } = splitSystemText(opening.system);
    const starts = trace.prompts.filter((it) => it.opening === index).map(({ span }) => span[0]);
    // A summary covers only what came before the prompt's history.
    const covered = gone.filter(({ message }) => starts.some((it) => message < it));
    if (summary === REMOVED || !mayRepeat(summary, covered)) return opening;
    return { ...opening, system: withSummary(opening.system, REMOVED) };
  });
  const prompts = trace.prompts.map((prompt) =>
    prompt.tail.some(({ content }) => mayRepeat(content, gone))
      ? { ...prompt, tail: [], recall: undefined, tailRemoved: true }
      : prompt,
  );
  return isDeepStrictEqual({ openings, prompts }, trace) ? trace : { openings, prompts };
}

/** These messages as a prompt had them. */
function historyIn({ knownBy }: TracedPrompt, story: readonly Message[]) {
  if (!knownBy) return passagesOf(story);
  const known = story.map((it) => messageKnownTo(knownBy, it));
  return withGapsMarked(passagesOf(known), knownBy.name, gapsOf(knownBy, story));
}

/** A step's prompt as text, put together again from the trace and the tree. */
export async function promptOf(viewer: SceneViewer, exchange: number, step: number) {
  const [{ store }, sceneId] = [viewer, viewer.scene.id];
  const trace = await store.traces.get([sceneId, exchange]);
  const prompt = trace?.prompts.find((it) => it.step === step);
  const opening = prompt && trace?.openings[prompt.opening];
  if (!prompt || !opening) {
    throw new Refusal(
      `No prompt is kept for that step. A scene keeps those of its last ${TRACE_RETENTION} exchanges, but not a summary's, nor any from before it became a checkpoint.`,
    );
  }
  const [from, leaf] = prompt.span;
  const branch = await store.tree(sceneId).branchBackTo(leaf, ({ id }) => id <= from);
  const passages = historyIn(
    prompt,
    branch.filter(({ id }) => id >= from),
  );
  // Each reply is two chat messages. A later speaker had the latest replies in the last message.
  const repliesInPrefix = prompt.digest.length / MESSAGE_HASH_LENGTH / 2;
  const replies = passages.filter(({ role }) => role === "assistant").length - repliesInPrefix;
  const { messages, open } = asChatMessages(passages, replies);
  const references = new RecallReferences(viewer);
  const { tail, recallChanged, othersLeftOut } = await wholeTail(references, prompt);
  const parts = [
    { role: "tools", content: opening.tools },
    { role: "system", content: opening.system },
    ...messages,
    ...(prompt.tailRemoved ? [{ role: "user", content: paragraphs(open, REMOVED) }] : tail),
  ];
  const whole = parts.map(({ role, content }) => `===== ${role} =====\n${content}\n`).join("\n");
  const { text, pinRemoved, otherPinLeftOut } = await withPinsPutBack(references, whole);
  return {
    text,
    recallChanged: recallChanged || pinRemoved,
    othersLeftOut: othersLeftOut || otherPinLeftOut,
    editedSince:
      prompt.tailRemoved ||
      opening.system.endsWith(REMOVED) ||
      hashesOf(messages) !== prompt.digest,
  };
}
