import { Refusal } from "../../lib/refusal.ts";
import { lines } from "../../lib/text.ts";
import { asChatMessages, passagesOf, withGapsMarked } from "../../pipeline/prompt/history.ts";
import { typedPinLine } from "../../pipeline/prompt/pins.ts";
import { recallText } from "../../pipeline/prompt/recalled.ts";
import { asInBlock, paragraphs } from "../../pipeline/prompt/text.ts";
import { gapsOf, messageKnownTo } from "../../pipeline/witnessed.ts";
import type { Message } from "../../story/message.ts";
import { MESSAGE_HASH_LENGTH, TRACE_RETENTION } from "../../story/trace.ts";
import type { SceneViewer } from "../memory/other-scenes.ts";
import { RecallReferences } from "../memory/references.ts";
import { PIN_MARK } from "./traced-pins.ts";
import { hashesOf, TEXT_REMOVED, type TracedPrompt } from "./traces.ts";

const RECALL_CHANGED = "[More was recalled here, which has since been changed or removed.]";
const OTHERS_LEFT_OUT =
  "[More was recalled here from another scene. It has since been changed or removed, or you may not read it.]";
const PIN_GONE = "[A pin stood here, which has since been removed.]";
const OTHER_PIN_GONE =
  "[Another scene's pin stood here. It has since been removed, or you may not read it.]";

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

async function withPinsPutBack(references: RecallReferences, content: string) {
  const byMark = new Map<string, string>();
  for (const [mark, id, sceneId] of content.matchAll(PIN_MARK)) {
    const pin = await references.typedPin(Number(id), sceneId);
    byMark.set(mark, pin ? typedPinLine(pin) : sceneId ? OTHER_PIN_GONE : PIN_GONE);
  }
  return {
    text: content.replace(PIN_MARK, (mark) => byMark.get(mark) ?? ""),
    pinRemoved: [...byMark.values()].includes(PIN_GONE),
    otherPinLeftOut: [...byMark.values()].includes(OTHER_PIN_GONE),
  };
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
  const story = branch.filter(({ id }) => id >= from);
  const passages = historyIn(prompt, story);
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
    ...(prompt.tailRemoved ? [{ role: "user", content: paragraphs(open, TEXT_REMOVED) }] : tail),
  ];
  const whole = parts.map(({ role, content }) => `===== ${role} =====\n${content}\n`).join("\n");
  const { text, pinRemoved, otherPinLeftOut } = await withPinsPutBack(references, whole);
  return {
    text,
    recallChanged: recallChanged || pinRemoved,
    othersLeftOut: othersLeftOut || otherPinLeftOut,
    editedSince:
      prompt.tailRemoved ||
      opening.system.endsWith(TEXT_REMOVED) ||
      hashesOf(messages) !== prompt.digest,
  };
}
