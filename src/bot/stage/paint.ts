import type { Draft } from "../../scenes/ports.ts";
import type { Picture } from "../../storage/picture.ts";
import type { Store } from "../../storage/store.ts";
import { isReply, ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { failureNotice } from "./controls.ts";
import { Easel, unlessOutOfReach } from "./easel.ts";
import type { Venue } from "./venue.ts";

export const BLANK_PICTURE: Picture = {
  shown: ROOT,
  spare: [],
  lastPostId: "0",
  sending: null,
  notice: null,
};

const failedExchange = ({ underway }: Scene) => (underway?.failure ? underway.exchange : undefined);

export function isUpToDate(picture: Picture, scene: Scene): boolean {
  return (
    picture.shown === scene.head &&
    picture.spare.length === 0 &&
    picture.notice?.exchange === failedExchange(scene)
  );
}

/**
 * Brings a channel in line with its scene. Posts that leave the branch become spare, and replies
 * that join it use them up. Streaming is the same thing: a draft's posts are spare until it is
 * saved. Each step is recorded, so painting can fail anywhere and simply be done again.
 */
export async function paint(store: Store, venue: Venue, scene: Scene, draft: Draft | undefined) {
  const picture = (await store.pictures.get(scene.id)) ?? BLANK_PICTURE;
  const easel = new Easel(venue, picture, (next) => store.pictures.set(scene.id, next));
  await easel.recover();

  if (picture.notice && picture.notice.exchange !== failedExchange(scene)) {
    await venue.bot.remove(picture.notice.postId).catch(unlessOutOfReach);
    await easel.save({ notice: null });
  }

  await showBranch(store, easel, scene.id, draft?.parent ?? scene.head);
  if (draft) await easel.paint({ ...draft, controls: [] });
  await easel.clear(draft ? 1 : 0);

  const { underway } = scene;
  if (underway?.failure && !easel.picture.notice) {
    const { exchange, failure } = underway;
    const postId = await venue.bot.post(failureNotice(scene.id, exchange, failure));
    await easel.save({ notice: { postId, exchange } });
  }
}

async function showBranch(store: Store, easel: Easel, sceneId: string, leaf: number) {
  const { fork, leaving, entering } = await store.tree(sceneId).between(easel.picture.shown, leaf);
  if (leaving.length > 0) {
    const panels = await Promise.all(
      leaving.filter(isReply).map(({ id }) => store.panels.require([sceneId, id])),
    );
    await easel.save({ shown: fork, spare: [...panels, ...easel.picture.spare] });
  }

  for (const message of entering.filter(isReply)) {
    const panel = await easel.paint({ ...message, controls: [] });
    const place = { sceneId, message: message.id };
    await store.panels.set([sceneId, message.id], panel);
    await Promise.all(panel.posts.map(({ id }) => store.posts.set(id, place)));
    await easel.save({ shown: message.id, spare: easel.picture.spare.slice(1) });
  }
  if (easel.picture.shown !== leaf) await easel.save({ shown: leaf });
}
