import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import { hasPost, isImported, isRound, type PlayerLine } from "../../story/message.ts";
import { isNewerPost } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import type { ChannelEvent } from "./channel-event.ts";
import type { ChannelHistory } from "./channel-history.ts";

/** The most messages that are compared with the channel, which is more than one page of it shows. */
const MESSAGE_LIMIT = 200;

/** The latest lines on any branch that were posted in the channel that the scene has now. */
async function closedLines(store: Store, scene: Scene): Promise<PlayerLine[]> {
  const posted = await store.postedStates.get(scene.id);
  if (posted?.run !== scene.run) return [];
  const last = Math.max(posted.lastBeforeRun, scene.lastMessage - MESSAGE_LIMIT);
  const lines: PlayerLine[] = [];
  for await (const message of store.tree(scene.id).everything(scene)) {
    if (message.id <= last) break;
    if (isRound(message)) lines.push(...message.lines);
  }
  return lines;
}

/** The edits and deletions that a channel's history shows, and that its scene does not have yet. */
export async function missedRevisions(
  store: Store,
  scene: Scene,
  { posts, earlier }: ChannelHistory,
  mark: string,
): Promise<ChannelEvent[]> {
  if (!earlier) return [];
  const read = new Map([...earlier.posts, ...posts].map((post) => [post.id, post]));
  // A line that has joined a closed round since the history was read is missing from it too.
  const newest = posts.at(-1)?.id ?? mark;
  const closed = (await closedLines(store, scene).catch(unlessUnreadable)) ?? [];
  const lines = [...closed.filter(({ postId }) => !isNewerPost(postId, newest)), ...scene.arrivals];
  return lines
    .filter((line) => hasPost(line) && !isImported(line))
    .flatMap(({ postId, editedAt = 0 }): ChannelEvent[] => {
      const post = read.get(postId);
      if (!post) {
        const wasRead = isNewerPost(postId, earlier.after);
        return wasRead ? [{ type: "deleted", channelId: scene.channelId, postId }] : [];
      }
      const at = post.editedAt ?? 0;
      return post.arrival && at > editedAt ? [{ type: "edited", ...post.arrival, at }] : [];
    });
}
