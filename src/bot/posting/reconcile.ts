import { digest } from "../../lib/digest.ts";
import type { Draft } from "../../scenes/ports.ts";
import { nothingPosted, type Panel, type PostedState } from "../../storage/posted-state.ts";
import type { Store } from "../../storage/store.ts";
import {
  isReply,
  isRound,
  type Reply,
  ROOT,
  type Round,
  visibleText,
} from "../../story/message.ts";
import { isAfter } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import type { Row } from "../components.ts";
import { captioned } from "./caption.ts";
import { replyControls, stopControls } from "./controls.ts";
import { noteOffBranch, postFailure, recallAside, takeDownFailure } from "./notices.ts";
import type { PostTarget } from "./post-target.ts";
import { PostWriter } from "./post-writer.ts";
import { keepSigns, type StatusPosts } from "./status-posts.ts";
import type { Voice } from "./voices.ts";
import { waitingSigns } from "./waiting.ts";

/** How many old notices can still be taken down. */
const PAST_ASIDES = 50;

/** All of a scene that its channel shows. */
export const shownDigest = (
  { run, status, head, lastMessage, underway }: Scene,
  signs: StatusPosts,
): string => digest([run, status, head, lastMessage, underway, signs]);

/** A run of a scene starts by showing its last reply, for the table to go on from. */
async function pictureOf(store: Store, scene: Scene): Promise<PostedState> {
  const picture = await store.postedStates.get(scene.id);
  if (picture?.run === scene.run) return picture;
  const last = scene.run > 1 ? await store.tree(scene.id).lastReply(scene.head) : undefined;
  return {
    ...nothingPosted(scene.run),
    lastBeforeRun: scene.run > 1 ? scene.lastMessage : ROOT,
    shown: last?.parent ?? ROOT,
    lastPostId: picture?.lastPostId ?? "0",
  };
}

async function postWriterFor(store: Store, target: PostTarget, scene: Scene): Promise<PostWriter> {
  const picture = await pictureOf(store, scene);
  const writer = new PostWriter(target, picture, (it) => store.postedStates.set(scene.id, it));
  await writer.recover();
  return writer;
}

/**
 * Brings a channel in line with its scene. Posts that leave the branch become spare, and replies
 * that join it use them up. Each step is recorded, so painting can fail anywhere and simply be done
 * again.
 */
export async function reconcile(
  store: Store,
  target: PostTarget,
  scene: Scene,
  signs: StatusPosts,
) {
  const writer = await postWriterFor(store, target, scene);
  const branch = new BranchPainter(store, scene, writer, target.bot);
  const tree = store.tree(scene.id);
  const latest = await tree.lastReply(scene.head);
  const controls = latest && { id: latest.id, rows: await replyControls(store, scene, latest) };

  await takeDownFailure(writer, target.bot, scene);
  await branch.show(scene.head, controls);
  await writer.clear();
  await branch.moveControls(controls);
  await noteOffBranch(writer, target.bot, tree);
  await postFailure(writer, scene);
  await keepSigns(writer, target.bot, scene, signs);
  await writer.save({ of: shownDigest(scene, signs), underway: scene.underway !== null });
}

/** The same up to a draft, whose posts are spare until it is saved. */
export async function reconcileDraft(store: Store, target: PostTarget, scene: Scene, draft: Draft) {
  const writer = await postWriterFor(store, target, scene);
  const branch = new BranchPainter(store, scene, writer, target.bot);
  const text = captioned(draft.text, draft.outcomes);

  await takeDownFailure(writer, target.bot, scene);
  await branch.show(draft.parent, undefined);
  await writer.paint({ speaker: draft.speaker, text, controls: stopControls(scene) });
  await writer.clear(1);
  await branch.moveControls(undefined);
  await keepSigns(writer, target.bot, scene, {
    status: "",
    ...waitingSigns(scene, writer.picture),
  });
}

/** The one reply that has buttons, and which. */
type Controls = { id: number; rows: Row[] } | undefined;

class BranchPainter {
  readonly #store: Store;
  readonly #scene: Scene;
  readonly #writer: PostWriter;
  readonly #bot: Voice;

  constructor(store: Store, scene: Scene, writer: PostWriter, bot: Voice) {
    this.#store = store;
    this.#scene = scene;
    this.#writer = writer;
    this.#bot = bot;
  }

  async show(leaf: number, controls: Controls): Promise<void> {
    const writer = this.#writer;
    const tree = this.#store.tree(this.#scene.id);
    const { fork, leaving, entering } = await tree.between(writer.picture.shown, leaf);
    if (leaving.length > 0) {
      const { spare, offBranch, withControls } = writer.picture;
      const panels = await Promise.all(leaving.filter(isReply).map(({ id }) => this.#panelOf(id)));
      await writer.save({
        shown: fork,
        spare: [...panels.flatMap((panel) => panel ?? []), ...spare],
        offBranch: [...offBranch, ...leaving.filter(isRound).map(({ id }) => id)],
        withControls: withControls.filter((id) => id <= fork),
      });
    }
    for (const message of entering) {
      if (isRound(message)) await this.#pass(message);
      if (isReply(message) && !(await this.#isUnseen(message.id)))
        await this.#post(message, message.id === controls?.id ? controls.rows : []);
    }
    // Of the story from before this run, which may be long, the table is shown only where it stands.
    if (controls && (await this.#isUnseen(controls.id))) {
      const latest = await tree.get(controls.id);
      if (isReply(latest)) await this.#post(latest, controls.rows);
    }
    if (writer.picture.shown !== leaf) writer.note({ shown: leaf });
  }

  async moveControls(controls: Controls): Promise<void> {
    const writer = this.#writer;
    const wanted = controls ? [controls.id] : [];
    const all = [...new Set([...writer.picture.withControls, ...wanted])];
    if (all.length > writer.picture.withControls.length) await writer.save({ withControls: all });
    for (const id of all) {
      const panel = await this.#panelOf(id);
      const save = (next: Panel) => this.#store.panels.set([this.#scene.id, id], next);
      if (panel) await writer.setControls(panel, id === controls?.id ? controls.rows : [], save);
    }
    if (all.length > wanted.length) await writer.save({ withControls: wanted });
  }

  /** A round is in the channel already. What answers it must not take a place above it. */
  async #pass({ id, lines }: Round): Promise<void> {
    const writer = this.#writer;
    const [first] = writer.picture.spare;
    if (first && !isAfter(first.posts[0]?.id ?? "0", lines.at(-1)?.postId ?? "0"))
      await writer.clear();

    await recallAside(writer, this.#bot, id);
    const { offBranch, aside } = writer.picture;
    if (offBranch.includes(id)) {
      await writer.save({ offBranch: offBranch.filter((other) => other !== id) });
    } else if (aside && isAfter(lines.at(-1)?.postId ?? "0", aside.postId)) {
      // The story has gone on below the notice, which stays as part of the record.
      const pastOffBranchNotices = [
        ...writer.picture.pastOffBranchNotices,
        { postId: aside.postId, rounds: offBranch },
      ];
      await writer.save({
        offBranch: [],
        aside: null,
        pastOffBranchNotices: pastOffBranchNotices.slice(-PAST_ASIDES),
      });
    }
  }

  async #post(reply: Reply, controls: Row[]): Promise<void> {
    const writer = this.#writer;
    const place = { sceneId: this.#scene.id, message: reply.id };
    const panel = await writer.paint({
      ...reply,
      text: captioned(visibleText(reply), reply.outcomes),
      controls,
    });
    await Promise.all([
      this.#store.panels.set([place.sceneId, reply.id], panel),
      ...panel.posts.map(({ id }) => this.#store.posts.set(id, place)),
    ]);
    const { spare, withControls } = writer.picture;
    await writer.save({
      shown: reply.id,
      spare: spare.slice(1),
      withControls: controls.length > 0 ? [...withControls, reply.id] : withControls,
    });
  }

  async #isUnseen(id: number): Promise<boolean> {
    return id <= this.#writer.picture.lastBeforeRun && !(await this.#panelOf(id));
  }

  /** Undefined for a reply that this run has never posted. */
  async #panelOf(id: number): Promise<Panel | undefined> {
    const panel = await this.#store.panels.get([this.#scene.id, id]);
    return panel?.run === this.#scene.run ? panel : undefined;
  }
}
