import { unlessUnreadable } from "../../storage/records.ts";
import type { Transaction } from "../../storage/store.ts";
import { type GoneWords, goneFromLine } from "../../story/gone/words.ts";
import type { PlayerLine } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { mayHaveRead } from "../../story/whispers.ts";

/** Stands for the open round's id, which it does not have yet. No message comes after it. */
const OPEN_ROUND = Number.MAX_SAFE_INTEGER;

/**
 * What to note as gone when a post's line in the open round becomes what `arrivals` has of it. Only
 * an aside's answer can have been made from such a line, so mostly that is nothing.
 */
export async function goneFromOpenRound(
  { whispers }: Transaction,
  scene: Scene,
  postId: string,
  arrivals: readonly PlayerLine[],
): Promise<GoneWords[]> {
  const [old, edited] = [scene.arrivals, arrivals].map((all) =>
    all.find((it) => it.postId === postId),
  );
  if (!old || old === edited) return [];
  const gone = goneFromLine(OPEN_ROUND, old, edited);
  const all = (await whispers.get(scene.id).catch(unlessUnreadable)) ?? [];
  return all.some(({ aside }) => aside && mayHaveRead(aside, gone)) ? [gone] : [];
}
