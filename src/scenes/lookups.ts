import type { Store } from "../storage/store.ts";
import { hasPost, isImported, isReply, type PlayerLine, type Reply } from "../story/message.ts";
import { isNewerPost } from "../story/rounds.ts";
import type { Scene } from "../story/scene.ts";

// Small reads of a scene's records. Commands use these, since they never call the store.

export const sceneById = (store: Store, id: string) => store.scenes.get(id);

export const exchangeById = (store: Store, scene: Scene, id: number | string) =>
  store.exchanges.get([scene.id, id]);

export const traceById = (store: Store, scene: Scene, exchange: number | string) =>
  store.traces.get([scene.id, exchange]);

export const messageById = (store: Store, scene: Scene, id: number) =>
  store.tree(scene.id).find(id);

export const whispersIn = async (store: Store, scene: Scene) =>
  (await store.whispers.get(scene.id)) ?? [];

/** The message that a Discord post is part of, and its scene. Undefined for a post that is no story. */
export async function messageOfPost(store: Store, postId: string) {
  const place = await store.posts.get(postId);
  if (!place) return undefined;
  return { sceneId: place.sceneId, message: await store.tree(place.sceneId).get(place.message) };
}

/** The post that shows a message of the active branch, or one `line` of it, if that is known. */
export async function postOfMessage(store: Store, scene: Scene, id: number, line?: PlayerLine) {
  if (!line) {
    const copy = await store.replyPosts.get([scene.id, id]);
    const channelId = copy?.channelId ?? (copy?.run === scene.run ? scene.channelId : undefined);
    const postId = copy?.posts[0]?.id;
    return channelId && postId ? { channelId, postId } : undefined;
  }
  // A line does not record its channel, which may have been another before the scene was last opened.
  const posted = await store.postedStates.get(scene.id);
  const isHere = posted?.run === scene.run && id > posted.lastBeforeRun;
  const { postId } = line;
  return isHere && hasPost(line) && !isImported(line)
    ? { channelId: scene.channelId, postId }
    : undefined;
}

/** If a post shows a reply that is still being written, the id of the message that it follows. */
export async function messageAboveDraft(store: Store, channelId: string, postId: string) {
  const posted = await store.postedStates.get((await store.channels.get(channelId)) ?? "");
  if (!posted) return undefined;
  const known = posted.spare.some(({ posts }) => posts.some(({ id }) => id === postId));
  const unconfirmed = posted.unconfirmed?.digests && isNewerPost(postId, posted.lastPostId);
  return known || unconfirmed ? posted.shown : undefined;
}

/** The replies among the active branch's last `count` messages, newest first. */
export async function recentReplies(store: Store, scene: Scene, count: number): Promise<Reply[]> {
  const branch = await store.tree(scene.id).branchBackTo(scene.head, (_, seen) => seen === count);
  return branch.filter(isReply).reverse();
}

/** The feedback on a reply and its exchange's earlier ones, since only the last has a Notes button. */
export async function notesOn(store: Store, scene: Scene, id: number) {
  const tree = store.tree(scene.id);
  const replies = (await tree.find(id)) ? await tree.repliesUpTo(id) : [];
  return replies.flatMap(({ speaker, feedback = [] }) =>
    feedback.map(({ heading, text }) => ({
      heading: replies.length > 1 ? `${heading}, after ${speaker.name}` : heading,
      text,
    })),
  );
}
