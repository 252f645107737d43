import { shownDigest } from "../../src/bot/posting/reconcile.ts";
import { statusPostsOf } from "../../src/bot/posting/status-posts.ts";
import { createStore } from "../../src/storage/store.ts";

const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);

/** A quick look, which saves reading all of a scene that is plainly not at rest. */
export async function isBusy(database, channel) {
  const data = async (key) => (await database.get(key))?.data;
  const { underway } = await data(`scene/${await data(`channel/${channel.id}`)}`);
  return Boolean(underway && !underway.failure);
}

/** All that the database holds of a channel's scene, read afresh. */
export async function savedIn(database, channel) {
  const store = createStore(database);
  const scene = await store.scenes.require(await store.channels.get(channel.id));
  const tree = store.tree(scene.id);
  const statusPosts = await statusPostsOf(store, scene);
  const synced =
    (await store.postedStates.get(scene.id))?.sceneDigest === shownDigest(scene, statusPosts);
  const writing = scene.underway && !scene.underway.failure;
  return {
    scene,
    statusPosts,
    quiet: synced && !writing && scene.arrivals.length === 0,
    messages: await Promise.all(upTo(scene.lastMessage).map((id) => tree.get(id))),
    branch: await tree.branchBackTo(scene.head, () => false),
    exchanges: await Promise.all(
      upTo(scene.lastExchange).map((id) => store.exchanges.require([scene.id, id])),
    ),
  };
}

export const linesOf = (messages) => messages.flatMap(({ lines = [] }) => lines);
export const repliesOf = (messages) => messages.filter(({ kind }) => kind === "reply");
