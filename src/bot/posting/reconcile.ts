import { digest } from "../../lib/digest.ts";
import type { Draft } from "../../scenes/ports.ts";
import { nothingPosted, type PostedState, type ReplyPosts } from "../../storage/posted-state.ts";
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
import { withOutcomeLine } from "./caption.ts";
import { replyControls, stopControls } from "./controls.ts";
import {
  postFailureNotice,
  removeFailureNotice,
  removePastOffBranchNotice,
  syncOffBranchNotice,
} from "./notices.ts";
import type { PostTarget } from "./post-target.ts";
import { PostWriter } from "./post-writer.ts";
import type { Sender } from "./senders.ts";
import { type StatusPosts, syncStatusPosts } from "./status-posts.ts";
import { waitingPosts } from "./waiting.ts";

/** How many old off-branch notices are remembered, and so can still be deleted. */
const PAST_NOTICES_KEPT = 50;

/** A digest of all that a scene's channel shows. While it is unchanged, nothing needs posting. */
export const shownDigest = (
  { run, status, head, lastMessage, underway }: Scene,
  statusPosts: StatusPosts,
): string => digest([run, status, head, lastMessage, underway, statusPosts]);

/** A run of a scene starts by showing its last reply, for the table to go on from. */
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

async function postWriterFor(store: Store, target: PostTarget, scene: Scene): Promise<PostWriter> {
  const posted = await postedStateOf(store, scene);
  const writer = new PostWriter(target, posted, (it) => store.postedStates.set(scene.id, it));
  await writer.recover();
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
  const writer = await postWriterFor(store, target, scene);
  const branch = new BranchSync(store, scene, writer, target.bot);
  const tree = store.tree(scene.id);
  const latest = await tree.lastReply(scene.head);
  const controls = latest && { id: latest.id, rows: await replyControls(store, scene, latest) };

  await removeFailureNotice(writer, target.bot, scene);
  await branch.show(scene.head, controls);
  await writer.deleteSpare();
  await branch.moveControls(controls);
  await syncOffBranchNotice(writer, target.bot, tree);
  await postFailureNotice(writer, scene);
  await syncStatusPosts(writer, target.bot, scene, statusPosts);
  await writer.save({
    sceneDigest: shownDigest(scene, statusPosts),
    underway: scene.underway !== null,
  });
}

/** Brings a channel in line up to a draft, whose posts stay spare until its reply is saved. */
export async function reconcileDraft(store: Store, target: PostTarget, scene: Scene, draft: Draft) {
  const writer = await postWriterFor(store, target, scene);
  const branch = new BranchSync(store, scene, writer, target.bot);
  const text = withOutcomeLine(draft.text, draft.outcomes);

  await removeFailureNotice(writer, target.bot, scene);
  await branch.show(draft.parent, undefined);
  await writer.writeReply({ speaker: draft.speaker, text, controls: stopControls(scene) });
  await writer.deleteSpare(1);
  await branch.moveControls(undefined);
  await syncStatusPosts(writer, target.bot, scene, {
    status: "",
    ...waitingPosts(scene, writer.state),
  });
}

/** The one reply that should have buttons, and those buttons. */
type Controls = { id: number; rows: ComponentRow[] } | undefined;

/** Makes the posts of replies, and the buttons under them, follow a branch. */
class BranchSync {
  readonly #store: Store;
  readonly #scene: Scene;
  readonly #writer: PostWriter;
  readonly #bot: Sender;

  constructor(store: Store, scene: Scene, writer: PostWriter, bot: Sender) {
    this.#store = store;
    this.#scene = scene;
    this.#writer = writer;
    this.#bot = bot;
  }

  async show(leaf: number, controls: Controls): Promise<void> {
    const writer = this.#writer;
    const tree = this.#store.tree(this.#scene.id);
    const { fork, leaving, entering } = await tree.between(writer.state.shown, leaf);
    if (leaving.length > 0) {
      const { spare, offBranch, withControls } = writer.state;
      const freed = await Promise.all(leaving.filter(isReply).map(({ id }) => this.#postsOf(id)));
      await writer.save({
        shown: fork,
        spare: [...freed.flatMap((it) => it ?? []), ...spare],
        offBranch: [...offBranch, ...leaving.filter(isRound).map(({ id }) => id)],
        withControls: withControls.filter((id) => id <= fork),
      });
    }
    for (const message of entering) {
      if (isRound(message)) await this.#enterRound(message);
      if (isReply(message) && !(await this.#isFromEarlierRun(message.id)))
        await this.#postReply(message, message.id === controls?.id ? controls.rows : []);
    }
    // The story from before this run may be long, so only its latest reply is posted.
    if (controls && (await this.#isFromEarlierRun(controls.id))) {
      const latest = await tree.get(controls.id);
      if (isReply(latest)) await this.#postReply(latest, controls.rows);
    }
    if (writer.state.shown !== leaf) writer.update({ shown: leaf });
  }

  async moveControls(controls: Controls): Promise<void> {
    const writer = this.#writer;
    const wanted = controls ? [controls.id] : [];
    const all = [...new Set([...writer.state.withControls, ...wanted])];
    if (all.length > writer.state.withControls.length) await writer.save({ withControls: all });
    for (const id of all) {
      const replyPosts = await this.#postsOf(id);
      const save = (next: ReplyPosts) => this.#store.replyPosts.set([this.#scene.id, id], next);
      if (replyPosts)
        await writer.setControls(replyPosts, id === controls?.id ? controls.rows : [], save);
    }
    if (all.length > wanted.length) await writer.save({ withControls: wanted });
  }

  /** Deletes spare posts that are above a round, since the reply to it must come below. */
  async #enterRound({ id, lines }: Round): Promise<void> {
    const writer = this.#writer;
    const [first] = writer.state.spare;
    if (first && !isNewerPost(first.posts[0]?.id ?? "0", lines.at(-1)?.postId ?? "0"))
      await writer.deleteSpare();

    await removePastOffBranchNotice(writer, this.#bot, id);
    const { offBranch, offBranchNotice } = writer.state;
    if (offBranch.includes(id)) {
      await writer.save({ offBranch: offBranch.filter((other) => other !== id) });
    } else if (
      offBranchNotice &&
      isNewerPost(lines.at(-1)?.postId ?? "0", offBranchNotice.postId)
    ) {
      // The story has gone on below the notice, so the notice stays where it is.
      const pastOffBranchNotices = [
        ...writer.state.pastOffBranchNotices,
        { postId: offBranchNotice.postId, rounds: offBranch },
      ];
      await writer.save({
        offBranch: [],
        offBranchNotice: null,
        pastOffBranchNotices: pastOffBranchNotices.slice(-PAST_NOTICES_KEPT),
      });
    }
  }

  async #postReply(reply: Reply, controls: ComponentRow[]): Promise<void> {
    const writer = this.#writer;
    const place = { sceneId: this.#scene.id, message: reply.id };
    const replyPosts = await writer.writeReply({
      ...reply,
      text: withOutcomeLine(visibleText(reply), reply.outcomes),
      controls,
    });
    await Promise.all([
      this.#store.replyPosts.set([place.sceneId, reply.id], replyPosts),
      ...replyPosts.posts.map(({ id }) => this.#store.posts.set(id, place)),
    ]);
    const { spare, withControls } = writer.state;
    await writer.save({
      shown: reply.id,
      spare: spare.slice(1),
      withControls: controls.length > 0 ? [...withControls, reply.id] : withControls,
    });
  }

  /** True for a reply from before this run that has not been posted since. */
  async #isFromEarlierRun(id: number): Promise<boolean> {
    return id <= this.#writer.state.lastBeforeRun && !(await this.#postsOf(id));
  }

  /** Undefined for a reply that this run has never posted. */
  async #postsOf(id: number): Promise<ReplyPosts | undefined> {
    const replyPosts = await this.#store.replyPosts.get([this.#scene.id, id]);
    return replyPosts?.run === this.#scene.run ? replyPosts : undefined;
  }
}
