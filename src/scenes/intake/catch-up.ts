import { UnreadableRecord } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import { isAfter } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import type { Playhouse } from "../playhouse.ts";
import { type Arrival, receive } from "./arrivals.ts";
import { Proxies } from "./proxies.ts";
import { takeInDeletion, takeInEdit } from "./revisions.ts";

/** The most posts that are read back in one channel. Of more, the newest are kept. */
export const CATCH_UP_LIMIT = 500;

/** A channel's posts as they stand now, oldest first. Only those that people wrote have an arrival. */
export interface Backlog {
  posts: { id: string; arrival: Arrival | undefined; editedAt: number | undefined }[];
  /** False if the limit cut older ones off. */
  whole: boolean;
}

export type ReadHistory = (
  channelId: string,
  /** With `holdsPosts`, some are known to be there, so it is read however quiet the channel looks. */
  range: { after: string; limit: number; holdsPosts: boolean },
) => Promise<Backlog | "deleted" | "forbidden">;

/** Something that happened in a channel. Taking it in twice does no harm. */
export interface Happening {
  /** Set for a new message. */
  arrival?: Arrival;
  takeIn(house: Playhouse): Promise<void>;
}

export const written = (arrival: Arrival): Happening => ({
  arrival,
  takeIn: (house) => receive(house, arrival),
});

export const edited = (edit: Arrival): Happening => ({
  takeIn: (house) => takeInEdit(house, edit),
});

export const deleted = (channelId: string, postId: string): Happening => ({
  takeIn: (house) => takeInDeletion(house, channelId, postId),
});

/**
 * Without the memory of the last few seconds, which would take a second try for a repeated event,
 * and pair a proxy bot's copy with whatever was caught up beside it.
 */
export const belated = (happening: Happening): Happening => ({
  ...happening,
  takeIn: (house) => happening.takeIn({ ...house, proxies: new Proxies(house.proxies.lookUp) }),
});

/** Null for a mark that cannot be read, which costs the scene its catch-up and nothing else. */
async function markOf(store: Store, { id, run }: Scene): Promise<string | undefined | null> {
  try {
    const mark = await store.marks.get(id);
    return mark?.run === run ? mark.postId : undefined;
  } catch (error) {
    if (error instanceof UnreadableRecord) return null;
    throw error;
  }
}

/** Notes that all in the scene's channel up to this post has been dealt with. */
export async function moveMark(store: Store, scene: Scene, postId: string): Promise<void> {
  const mark = await markOf(store, scene);
  if (mark === null || (mark !== undefined && !isAfter(postId, mark))) return;
  await store.marks.set(scene.id, { run: scene.run, postId });
}

interface Missed {
  happenings: Happening[];
  /** The newest post that was read, whoever made it. */
  upTo?: string | undefined;
}

/** What has happened in a scene's channel since its mark, and to its open round. */
export async function missedIn(
  { store, readHistory, log }: Playhouse,
  scene: Scene,
): Promise<Missed | "deleted"> {
  const mark = await markOf(store, scene);
  if (!mark) return { happenings: [] };
  const open = scene.arrivals.filter(({ roll }) => !roll);
  const after = open
    .map(({ postId }) => String(BigInt(postId) - 1n))
    .reduce((earliest, id) => (isAfter(earliest, id) ? id : earliest), mark);
  const range = { after, limit: CATCH_UP_LIMIT, holdsPosts: open.length > 0 };
  const backlog = await readHistory(scene.channelId, range);
  if (backlog === "deleted") return backlog;
  if (backlog === "forbidden") return { happenings: [] };

  const { posts, whole } = backlog;
  if (!whole) {
    log.warn({ scene: scene.id }, `Only a channel's last ${CATCH_UP_LIMIT} posts were caught up.`);
  }
  const revisions = open.flatMap(({ postId, editedAt = 0 }) => {
    const post = posts.find(({ id }) => id === postId);
    if (!post) {
      const wasRead = whole || posts.some(({ id }) => isAfter(postId, id));
      return wasRead ? [deleted(scene.channelId, postId)] : [];
    }
    const at = post.editedAt ?? 0;
    return post.arrival && at > editedAt ? [edited({ ...post.arrival, at })] : [];
  });
  const news = posts.flatMap(({ id, arrival }) =>
    arrival && isAfter(id, mark) ? [written(arrival)] : [],
  );
  return { happenings: [...revisions, ...news].map(belated), upTo: posts.at(-1)?.id };
}
