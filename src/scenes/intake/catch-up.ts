import type { Logger } from "pino";
import { UnreadableRecord } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import { hasPost } from "../../story/message.ts";
import { isNewerPost } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import type { ChannelSync } from "../ports.ts";
import type { ChannelEvent } from "./channel-event.ts";
import type { ReadHistory } from "./channel-history.ts";
import { missedRevisions } from "./missed-revisions.ts";
import { passOverGap } from "./restored.ts";

/** The most posts that are read back in one channel. Of more, the newest are kept. */
export const CATCH_UP_LIMIT = 500;

/** The scene's mark, if it has one. Null if it cannot be read: the scene then skips its catch-up. */
async function markOf(store: Store, { id, run }: Scene): Promise<string | undefined | null> {
  try {
    const mark = await store.marks.get(id);
    return mark?.run === run ? mark.postId : undefined;
  } catch (error) {
    if (error instanceof UnreadableRecord) return null;
    throw error;
  }
}

/** Moves the scene's mark: the post up to which all in its channel has been taken in. */
export async function markReadUpTo(store: Store, scene: Scene, postId: string): Promise<void> {
  const mark = await markOf(store, scene);
  if (mark === null || (mark !== undefined && !isNewerPost(postId, mark))) return;
  await store.marks.set(scene.id, { run: scene.run, postId });
}

/** The posts after the mark, and those of the open round. */
function rangeAfter(mark: string, scene: Scene, inUse: boolean) {
  const open = scene.arrivals.filter(hasPost);
  const after = open
    .map(({ postId }) => String(BigInt(postId) - 1n))
    .reduce((earliest, id) => (isNewerPost(earliest, id) ? id : earliest), mark);
  // An edit or a deletion leaves a channel looking quiet.
  const evenIfQuiet = open.length > 0 || (inUse && scene.lastExchange > 0);
  return { after, limit: CATCH_UP_LIMIT, evenIfQuiet };
}

/**
 * What has happened in a scene's channel since its mark, and to its latest lines. `upTo` is the newest
 * post that was read, whoever made it. What a restore has undone is left out. A channel that looks
 * quiet is `skipped`, unless it is `inUse`.
 */
export async function missedEvents(
  services: { store: Store; channelSync: ChannelSync; readHistory: ReadHistory; log: Logger },
  scene: Scene,
  inUse: boolean,
): Promise<{ events: ChannelEvent[]; upTo?: string | undefined; skipped?: boolean } | "deleted"> {
  const { store, readHistory, log } = services;
  const mark = await markOf(store, scene);
  const history = mark
    ? await readHistory(scene.channelId, rangeAfter(mark, scene, inUse))
    : undefined;
  if (history === "deleted") return history;
  const readable = history === "forbidden" ? undefined : history;
  const since = await passOverGap(services, scene, mark ?? "0", readable);
  if (!readable) return { events: [] };

  const { posts, whole } = readable;
  if (!whole) {
    log.warn({ scene: scene.id }, `Only a channel's last ${CATCH_UP_LIMIT} posts were caught up.`);
  }
  const revisions = await missedRevisions(store, scene, readable, mark ?? "0");
  const news = posts.flatMap(({ id, arrival }): ChannelEvent[] =>
    arrival && isNewerPost(id, since) ? [{ type: "written", ...arrival }] : [],
  );
  const events = [...revisions, ...news].map((event) => ({ ...event, late: true }));
  return { events, upTo: posts.at(-1)?.id, skipped: !readable.earlier && scene.lastExchange > 0 };
}
