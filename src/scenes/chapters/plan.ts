import type { Capacity } from "../../models/model.ts";
import { roomForHistory } from "../../pipeline/history-room.ts";
import { historyTokens, summariesWithin } from "../../pipeline/prompt/budget.ts";
import { HISTORY_SHARES, leastToSummarise } from "../../pipeline/prompt/layout.ts";
import type { Snapshot } from "../../pipeline/snapshot.ts";
import type { Tree } from "../../storage/tree.ts";
import { nextToFold } from "../../story/chapters/arcs.ts";
import { isOwed, isWritten, type Summary } from "../../story/chapters/record.ts";
import { groupByExchange } from "../../story/chapters/stretches.ts";
import { isImported, isRound, type Message, ROOT } from "../../story/message.ts";
import { countFitting, sinceLastChapter } from "./stretch.ts";
import type { SummaryJob } from "./write.ts";

// Which chapter or arc to write next.

const chapterEnding = (old: readonly Message[][]): SummaryJob | undefined => {
  const last = old.at(-1)?.at(-1);
  return last && { kind: "chapter", last: last.id };
};

/** The exchanges since the last chapter, and how many of the latest should stay word for word. */
export async function measureHistory(tree: Tree, snapshot: Snapshot, capacity: Capacity) {
  const leaf = snapshot.recent.at(-1)?.id ?? ROOT;
  const exchanges = groupByExchange(await sinceLastChapter(tree, leaf, capacity.context));
  const room = roomForHistory(snapshot, capacity);
  const first = snapshot.history[0]?.id ?? ROOT;
  /** How many are neither summarised nor whole in the prompt. */
  const trimmed = exchanges.filter((exchange) => exchange.some(({ id }) => id < first)).length;
  const kept = countFitting(exchanges.slice(trimmed), room * HISTORY_SHARES.afterSummary);
  return { exchanges, room, trimmed, kept };
}

/** A new chapter, once history has filled its room, or of what has been trimmed from it. */
export async function dueChapter(tree: Tree, snapshot: Snapshot, capacity: Capacity) {
  const { exchanges, room, trimmed, kept } = await measureHistory(tree, snapshot, capacity);
  const old = exchanges.slice(0, -kept);
  const full =
    historyTokens(exchanges.slice(trimmed).flat()) >= room &&
    historyTokens(old.flat()) >= leastToSummarise(capacity.context);
  return chapterEnding(full ? old : old.slice(0, trimmed));
}

/** Whether the story before the round was imported, so that no prompt of this scene has held it. */
function followsImport({ history }: Snapshot): boolean {
  const [, previous] = history.filter(isRound).reverse();
  return previous?.lines.some(isImported) ?? false;
}

/**
 * The chapter that takes in the start of a history which no longer fits. Only the exchange that is
 * underway has to stay, with any rounds that it answers besides its own.
 */
export async function neededChapter(
  tree: Tree,
  snapshot: Snapshot,
  capacity: Capacity,
  retries: boolean,
): Promise<SummaryJob | undefined> {
  if (followsImport(snapshot)) return undefined;
  const pending = snapshot.history.slice(0, -1).find(({ id, chapterAt }) => chapterAt === id);
  if (pending) {
    const isResting = pending.chapter?.onRequest || (pending.chapter?.failures && !retries);
    return isResting ? undefined : { kind: "chapter", last: pending.id };
  }
  const { exchanges, kept } = await measureHistory(tree, snapshot, capacity);
  const answered = exchanges.slice(0, -1).findLastIndex((it) => !it.every(isRound)) + 1;
  const old = exchanges.slice(0, Math.min(answered, Math.max(1, exchanges.length - kept)));
  return chapterEnding(old);
}

/** The newest pending chapter that has not been tried. With `retries`, else the one that has failed least. */
export function owedChapter(summaries: readonly Summary[], retries: boolean) {
  const owed = summaries.filter((it) => isOwed(it) && (retries || !it.failures)).reverse();
  const [next] = owed.sort((a, b) => (a.failures ?? 0) - (b.failures ?? 0));
  return next && ({ kind: "chapter", last: next.last } satisfies SummaryJob);
}

/** An arc, if the summaries take more than `room` tokens and some can be folded. */
export function dueArc(summaries: readonly Summary[], room: number) {
  const written = summaries.filter(isWritten);
  const folds = summariesWithin(written, room).length < written.length ? nextToFold(summaries) : [];
  return folds.length > 0 ? ({ kind: "arc", folds } satisfies SummaryJob) : undefined;
}
