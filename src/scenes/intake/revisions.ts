import type { Line } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { sceneIn } from "../lifecycle.ts";
import type { Playhouse } from "../playhouse.ts";
import { type Arrival, isStory, settle } from "./arrivals.ts";
import { changeLine } from "./lines.ts";
import type { Post, RecentPosts } from "./proxies.ts";

// A player's edit or deletion reaches the story on every branch. Nothing is written anew for it.

/** `note` tells the recent posts what happened, given the post's line as it was. */
async function revise(
  { store, rounds, proxies, clock }: Playhouse,
  { channelId, postId }: Pick<Arrival, "channelId" | "postId">,
  change: (line: Line) => Line[],
  note: (recent: RecentPosts, scene: Scene, line: Line | undefined) => unknown,
): Promise<void> {
  const open = await sceneIn(store, channelId);
  // Posts that are not in the index yet take the same steps as their arrival did, and keep their order.
  const sceneId = open?.id ?? (await store.posts.get(postId))?.sceneId;
  if (sceneId === undefined) return;
  const changing = async (id: string) => {
    await store.changeScene(id, async (now) => {
      let old: Line | undefined;
      const changed = await changeLine(store, now, postId, (line) => {
        old = line;
        return change(line);
      });
      const recent = proxies.recentIn(id, clock.now());
      await note(recent, changed, old);
      return settle(store, changed, recent);
    });
    await rounds.review(id);
  };
  await changing(sceneId);
  // It may belong to a scene that this channel held before.
  const earlier = (await store.posts.get(postId))?.sceneId;
  if (earlier !== undefined && earlier !== sceneId) await changing(earlier);
}

/** `at` is the time of the edit. */
export function takeInEdit(house: Playhouse, edit: Arrival): Promise<void> {
  const { postId, authorId, text, attachments, at } = edit;
  const change = (line: Line) => {
    // Events may come out of order, and an older edit must not undo a newer.
    if (at < (line.editedAt ?? 0)) return [line];
    const files = attachments.length > 0 ? attachments : undefined;
    return isStory(edit) ? [{ ...line, text, attachments: files, editedAt: at }] : [];
  };
  // Editing proxy tags into a message has PluralKit copy it after all.
  return revise(house, edit, change, async (recent, scene, line) => {
    if (edit.proxy) return;
    const seenAt = house.clock.now();
    const known = recent.get(postId);
    const inPlay = line !== undefined || scene.status === "playing";
    if (known) Object.assign(known, { text, attachments, seenAt });
    else recent.add({ ...edit, at: line?.at ?? seenAt, seenAt, inPlay, credit: { authorId } });
    await house.rounds.awaitProxy(scene, seenAt);
  });
}

/** The message that a line came from, as far as the line tells. */
function originalOf(line: Line, channelId: string, seenAt: number): Post {
  const { authorId, name, text, attachments = [], at, replyToPostId } = line;
  return {
    ...{ channelId, authorId, displayName: name, text, attachments, at, replyToPostId, seenAt },
    postId: line.originalId ?? line.postId,
    proxy: undefined,
    inPlay: true,
  };
}

export function takeInDeletion(house: Playhouse, channelId: string, postId: string): Promise<void> {
  const at = house.clock.now();
  // A copy may yet take its place: a slow one, or PluralKit's repost under another member's name.
  const awaitCopy = async (recent: RecentPosts, scene: Scene, line: Line | undefined) => {
    recent.markDeleted(postId, at);
    if (!line) return;
    const original = originalOf(line, channelId, at);
    const known = recent.get(original.postId);
    if (known) known.seenAt = at;
    else recent.add(original);
    recent.markDeleted(original.postId, at);
    await house.rounds.awaitProxy(scene, at);
  };
  return revise(house, { channelId, postId }, () => [], awaitCopy);
}
