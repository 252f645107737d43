import { digest } from "../../lib/digest.ts";
import type { Draft } from "../../scenes/ports.ts";
import { nothingPosted, type PostedState } from "../../storage/posted-state.ts";
import type { Store } from "../../storage/store.ts";
import {
  isReply,
  isRound,
  type Reply,
  ROOT,
  type Round,
  visibleText,
} from "../../story/message.ts";
import { isNewerPost } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import type { ComponentRow } from "../components.ts";
import { replyControls, stopControls } from "./controls.ts";
import {
  noteRoundOnBranch,
  postFailureNotice,
  removeFailureNotice,
  removeWaitingPosts,
  syncOffBranchNotice,
  syncStatusPosts,
} from "./notices.ts";
import type { PostTarget } from "./post-target.ts";
import { PostWriter } from "./post-writer.ts";
import { withOutcomeLine } from "./reply-markup.ts";
import { ignoreGonePost } from "./senders.ts";
import type { StatusPosts } from "./status-posts.ts";

/** The one reply that should have buttons, and those buttons. */
type Controls = { id: number; rows: ComponentRow[] } | undefined;

/** A digest of all that a scene's channel shows. While it is unchanged, nothing needs posting. */
export function shownDigest(scene: Scene, statusPosts: StatusPosts): string {
  const { run, status, head, lastMessage, underway } = scene;
  return digest([run, status, head, lastMessage, underway, statusPosts]);
}

/** What the channel shows. A reopened scene starts before its last reply, to post that again. */
async function postedStateOf(store: Store, scene: Scene): Promise<PostedState> {
  const posted = await store.postedStates.get(scene.id);
  if (posted?.run === scene.run) return posted;
  const last = scene.run > 1 ? await store.tree(scene.id).lastReply(scene.head) : undefined;
  return {
    ...nothingPosted(scene.run),
    lastBeforeRun: scene.run > 1 ? scene.lastMessage : ROOT,
    shown: last?.parent ?? ROOT,
    lastPostId: posted?.lastPostId ?? "0",
  };
}

/** Settles what an earlier pass left unconfirmed, and deletes a failure notice that is past. */
async function beginSync(store: Store, target: PostTarget, scene: Scene): Promise<PostWriter> {
  const writer = new PostWriter(store, target, scene, await postedStateOf(store, scene));
  await writer.recover();
  await removeFailureNotice(writer);
  return writer;
}

/**
 * Brings a channel in line with its scene. Posts that leave the branch become spare, and replies
 * that join it use them up. Each step is recorded, so this can fail anywhere and be run again.
 */
export async function reconcile(
  store: Store,
  target: PostTarget,
  scene: Scene,
  statusPosts: StatusPosts,
) {
  const writer = await beginSync(store, target, scene);
  const latest = await store.tree(scene.id).lastReply(scene.head);
  const controls = latest && { id: latest.id, rows: await replyControls(store, scene, latest) };

  await showBranch(writer, scene.head, controls);
  await writer.deleteSpare();
  await moveControls(writer, controls);
  await syncOffBranchNotice(writer);
  await postFailureNotice(writer);
  await syncStatusPosts(writer, statusPosts);
  await writer.save({ sceneDigest: shownDigest(scene, statusPosts), underway: !!scene.underway });
}

/** Brings a channel in line up to a draft, whose posts stay spare until its reply is saved. */
export async function reconcileDraft(store: Store, target: PostTarget, scene: Scene, draft: Draft) {
  const writer = await beginSync(store, target, scene);
  const text = withOutcomeLine(draft.text, draft.outcomes);

  await showBranch(writer, draft.parent);
  await writer.writeReply({ speaker: draft.speaker, text, controls: stopControls(scene) });
  await writer.deleteSpare(1);
  await moveControls(writer);
  await removeWaitingPosts(writer);
}

/** Makes the posts of replies follow the branch that ends at `leaf`. */
async function showBranch(writer: PostWriter, leaf: number, controls?: Controls) {
  const { store, scene } = writer;
  const tree = store.tree(scene.id);
  const { fork, leaving, entering } = await tree.between(writer.state.shown, leaf);
  if (leaving.length > 0) {
    const { spare, offBranch, withControls } = writer.state;
    const freed = await Promise.all(leaving.filter(isReply).map(({ id }) => postsOf(writer, id)));
    await writer.save({
      shown: fork,
      spare: [...freed.flatMap((it) => it ?? []), ...spare],
      offBranch: [...offBranch, ...leaving.filter(isRound).map(({ id }) => id)],
      withControls: withControls.filter((id) => id <= fork),
    });
  }
  const isUnpostedFromEarlierRun = async (id: number) =>
    id <= writer.state.lastBeforeRun && !(await postsOf(writer, id));
  for (const message of entering) {
    if (isRound(message)) await enterRound(writer, message);
    if (isReply(message) && !(await isUnpostedFromEarlierRun(message.id)))
      await postReply(writer, message, message.id === controls?.id ? controls.rows : []);
  }
  // Of the story from before the scene was reopened, only the latest reply is posted.
  if (controls && (await isUnpostedFromEarlierRun(controls.id))) {
    const latest = await tree.get(controls.id);
    if (isReply(latest)) await postReply(writer, latest, controls.rows);
  }
  if (writer.state.shown !== leaf) writer.update({ shown: leaf });
}

/** Deletes spare posts that are above a round, since the reply to it must come below. */
async function enterRound(writer: PostWriter, { id, lines }: Round): Promise<void> {
  const lastPostId = lines.at(-1)?.postId ?? "0";
  const [first] = writer.state.spare;
  if (first && !isNewerPost(first.posts[0]?.id ?? "0", lastPostId)) await writer.deleteSpare();
  await noteRoundOnBranch(writer, id, lastPostId);
}

async function postReply(writer: PostWriter, reply: Reply, controls: ComponentRow[]) {
  const { store, scene } = writer;
  const text = withOutcomeLine(visibleText(reply), reply.outcomes);
  const replyPosts = await writer.writeReply({ speaker: reply.speaker, text, controls });
  const place = { sceneId: scene.id, message: reply.id };
  await Promise.all([
    store.replyPosts.set([scene.id, reply.id], replyPosts),
    ...replyPosts.posts.map(({ id }) => store.posts.set(id, place)),
  ]);
  const { spare, withControls } = writer.state;
  await writer.save({
    shown: reply.id,
    spare: spare.slice(1),
    withControls: controls.length > 0 ? [...withControls, reply.id] : withControls,
  });
}

/** Puts the buttons under their reply, and takes them from under every other. */
async function moveControls(writer: PostWriter, controls?: Controls): Promise<void> {
  const wanted = controls ? [controls.id] : [];
  const all = [...new Set([...writer.state.withControls, ...wanted])];
  if (all.length > writer.state.withControls.length) await writer.save({ withControls: all });
  for (const id of all) await setControls(writer, id, id === controls?.id ? controls.rows : []);
  if (all.length > wanted.length) await writer.save({ withControls: wanted });
}

async function setControls(writer: PostWriter, id: number, components: ComponentRow[]) {
  const { store, scene } = writer;
  const shown = await postsOf(writer, id);
  const post = shown?.posts.at(-1);
  if (!shown || !post || post.controls === digest(components)) return;
  const record = (controls: string) => {
    const posts = shown.posts.with(-1, { ...post, controls });
    return store.replyPosts.set([scene.id, id], { ...shown, posts });
  };
  await record("");
  const sender = await writer.target.senderOf(shown.webhookId);
  await sender?.edit(post.id, { components }).catch(ignoreGonePost);
  await record(digest(components));
}

/** A reply's posts. Undefined if it has not been posted since the scene was last opened. */
async function postsOf({ store, scene }: PostWriter, id: number) {
  const replyPosts = await store.replyPosts.get([scene.id, id]);
  return replyPosts?.run === scene.run ? replyPosts : undefined;
}
