import type { Tree } from "../../storage/tree.ts";
import { isWritten, type Summary } from "../../story/chapters/record.ts";
import { type Message, ROOT } from "../../story/message.ts";

// Reading a branch's chapters and arcs. Each names the message before its first, so a walk back
// through them reads about one record for each, however long the story is.

/** The chapter that ends with this message. */
async function chapterOn(tree: Tree, { id, parent, chapter }: Message): Promise<Summary> {
  const place = { last: id, level: 0 };
  if (chapter?.text !== undefined) return { ...chapter, ...place };
  // A pending chapter starts where the one before it ends, whatever its lost text covered.
  const { chapterAt = ROOT } = await tree.get(parent ?? ROOT);
  return { ...chapter, ...place, after: chapterAt };
}

/** Yields a branch's summaries, newest first. If `folded`, an arc stands in for all that it covers. */
async function* summariesBack(tree: Tree, leaf: number, folded: boolean): AsyncGenerator<Summary> {
  for (let { chapterAt } = await tree.get(leaf); chapterAt !== undefined; ) {
    const message = await tree.get(chapterAt);
    const [widest] = folded ? (message.arcs?.toSorted((a, b) => a.after - b.after) ?? []) : [];
    const summary = widest ? { ...widest, last: message.id } : await chapterOn(tree, message);
    yield summary;
    ({ chapterAt } = await tree.get(summary.after));
  }
}

async function oldestFirst(newestFirst: AsyncIterable<Summary>): Promise<Summary[]> {
  const all: Summary[] = [];
  for await (const summary of newestFirst) all.push(summary);
  return all.reverse();
}

/** The arcs, and the chapters that no arc covers, of the branch that ends at `leaf`. Oldest first. */
export const summariesAt = (tree: Tree, leaf: number) =>
  oldestFirst(summariesBack(tree, leaf, true));

/** Every chapter of the branch that ends at `leaf`, oldest first. */
export const chaptersAt = (tree: Tree, leaf: number) =>
  oldestFirst(summariesBack(tree, leaf, false));

/** The last message that the branch's latest written chapter covers, or the root. */
export async function summarisedUpTo(tree: Tree, leaf: number): Promise<number> {
  for await (const summary of summariesBack(tree, leaf, true)) {
    if (isWritten(summary)) return summary.last;
  }
  return ROOT;
}
