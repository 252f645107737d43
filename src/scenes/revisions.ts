import type { Line } from "../story/message.ts";
import { isOutOfCharacter } from "../story/out-of-character.ts";
import { sceneIn } from "./lifecycle.ts";
import type { Playhouse } from "./playhouse.ts";

/** What became of a player's post. Empty text means that it was deleted. */
export interface Revision {
  channelId: string;
  postId: string;
  text: string;
  at: number;
}

function revised(lines: readonly Line[], { postId, text, at }: Revision): Line[] {
  return lines.flatMap((line) => {
    // Events may come out of order, and an older edit must not undo a newer.
    if (line.postId !== postId || (text && at < (line.editedAt ?? 0))) return [line];
    return text.trim() && !isOutOfCharacter(text) ? [{ ...line, text, editedAt: at }] : [];
  });
}

/** Carries an edit or a deletion into the story, on every branch. Nothing is written anew for it. */
export async function revise(
  { store, rounds, stage }: Playhouse,
  revision: Revision,
): Promise<void> {
  const open = await sceneIn(store, revision.channelId);
  const sceneId = (await store.posts.get(revision.postId))?.sceneId ?? open?.id;
  if (sceneId === undefined) return;

  await store.changeScene(sceneId, async (scene, tree) => {
    if (scene.arrivals.some(({ postId }) => postId === revision.postId)) {
      return { ...scene, arrivals: revised(scene.arrivals, revision) };
    }
    const place = await store.posts.get(revision.postId);
    const message = place && (await tree.get(place.message));
    if (message?.kind === "round")
      await tree.put({ ...message, lines: revised(message.lines, revision) });
    return scene;
  });
  if (sceneId === open?.id) void stage.show(sceneId);
  await rounds.review(sceneId);
}
