import type { Transaction } from "../../storage/store.ts";
import { isRound, type PlayerLine } from "../../story/message.ts";
import { inPostedOrder } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { indexPosts, messageWith, withAddressee } from "../exchange/begin.ts";
import { withLine } from "../players.ts";

// Putting players' lines into the story, and changing them there.

/** The closed round that a player's post went into. */
async function roundWith(tx: Transaction, scene: Scene, postId: string) {
  const message = await messageWith(tx, scene, postId);
  return message && isRound(message) ? message : undefined;
}

/** Puts a line in the closed round that held one of these posts, or else in the open round. */
export async function placeLine(
  tx: Transaction,
  scene: Scene,
  line: PlayerLine,
  postIds: readonly (string | undefined)[],
): Promise<Scene> {
  for (const postId of postIds) {
    const round = postId && (await roundWith(tx, scene, postId));
    if (!round) continue;
    const placed = await withAddressee(tx, scene, line);
    await tx.tree.put({ ...round, lines: inPostedOrder([...round.lines, placed]) });
    await indexPosts(tx, scene.id, [line], round.id);
    return scene;
  }
  return withLine(scene, line);
}

export async function holdsPost(tx: Transaction, scene: Scene, postId: string): Promise<boolean> {
  const waiting = scene.arrivals.some((line) => line.postId === postId);
  return waiting || (await roundWith(tx, scene, postId)) !== undefined;
}

/** Puts what `change` returns in place of a post's line, in the open round or in the tree. */
export async function changeLineOfPost(
  tx: Transaction,
  scene: Scene,
  postId: string,
  change: (line: PlayerLine) => PlayerLine[],
) {
  const changed = (lines: readonly PlayerLine[]) =>
    lines.flatMap((line) => (line.postId === postId ? change(line) : line));
  if (scene.arrivals.some((line) => line.postId === postId)) {
    return { ...scene, arrivals: changed(scene.arrivals) };
  }
  const round = await roundWith(tx, scene, postId);
  if (round) {
    const lines = changed(round.lines);
    const gone = round.lines
      .filter((line) => !lines.some((it) => it.postId === line.postId))
      .map(({ postId, originalId, authorId, name }) => ({ postId, originalId, authorId, name }));
    await tx.tree.put({ ...round, lines, withdrawn: [...(round.withdrawn ?? []), ...gone] });
  }
  return scene;
}
