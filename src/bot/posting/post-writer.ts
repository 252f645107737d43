import { RESTJSONErrorCodes as Code, DiscordAPIError } from "discord.js";
import { digest } from "../../lib/digest.ts";
import type { PostDigests, PostedState, ReplyPosts } from "../../storage/posted-state.ts";
import type { Store } from "../../storage/store.ts";
import type { Speaker } from "../../story/message.ts";
import { isNewerPost } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import type { ComponentRow } from "../components.ts";
import { refusedWith } from "../errors.ts";
import type { PostTarget } from "./post-target.ts";
import { ignoreGonePost, isPostGone, type PostBody, type PostSender } from "./senders.ts";

interface ReplyView {
  speaker: Speaker;
  text: string;
  /** Shown under its last post. */
  controls: ComponentRow[];
}

/** A reply is tried in place, then as a new post, then through a new webhook, then as the bot. */
const MAX_ATTEMPTS = 4;

/** Stands in for a reply that Discord will never take, so that later ones are not held up. */
const BLOCKED_TEXT = "-# Discord blocked this reply.";

/** Whether Discord would refuse the same post again, as AutoMod or the link filter would. */
const isRefusedForGood = (error: unknown) =>
  error instanceof DiscordAPIError && error.status === 400;

/**
 * Makes, edits and deletes a scene's posts, and records each step, so that a crash or a lost answer
 * never shows a post twice. A reply is written into `spare[0]`, until the caller assigns those
 * posts to a message. Each post is in one of these states:
 *
 * - unconfirmed: recorded in `unconfirmed` just before it is sent. If Discord's answer is never
 *   recorded, `recover` looks in the channel. It confirms part of a reply that it finds there, and
 *   deletes a notice, which the caller posts again if it still applies.
 * - confirmed: recorded with its id, and with digests of what it shows.
 * - being edited: its digests are emptied just before the edit and set after it, so an edit whose
 *   answer is lost is made again.
 */
export class PostWriter {
  readonly store: Store;
  readonly target: PostTarget;
  readonly scene: Scene;
  #state: PostedState;

  constructor(store: Store, target: PostTarget, scene: Scene, state: PostedState) {
    this.store = store;
    this.target = target;
    this.scene = scene;
    this.#state = state;
  }

  get state(): PostedState {
    return this.#state;
  }

  /** Changes the state in memory until the next `save`. Only for changes that a crash may lose. */
  update(change: Partial<PostedState>): void {
    this.#state = { ...this.#state, sceneDigest: "", ...change };
  }

  async save(change: Partial<PostedState>): Promise<void> {
    this.update(change);
    await this.store.postedStates.set(this.scene.id, this.#state);
  }

  /** Posts as the bot. `keep` returns the change to the state that records the new post. */
  async postNotice(body: PostBody, keep: (postId: string) => Partial<PostedState>): Promise<void> {
    await this.save({ unconfirmed: { knownBy: body.content } });
    const postId = await this.target.bot.post(body);
    await this.save({ ...keep(postId), unconfirmed: null, lastPostId: postId });
  }

  /** Deletes a post that `postNotice` made, and then records `change`. */
  async removeNotice({ postId }: { postId: string }, change: Partial<PostedState>): Promise<void> {
    await this.target.bot.remove(postId).catch(ignoreGonePost);
    await this.save(change);
  }

  async recover(): Promise<void> {
    const { unconfirmed, lastPostId, spare } = this.#state;
    if (!unconfirmed) return;
    const { knownBy, digests } = unconfirmed;
    const sentThrough = digests ? spare[0]?.webhookId : null;
    const found = (await this.target.latestPosts(100))
      .filter(({ id, ours }) => ours && isNewerPost(id, lastPostId))
      .find(
        ({ webhookId, text, buttonIds }) =>
          (webhookId === sentThrough && text.trim() === knownBy.trim()) ||
          buttonIds.includes(knownBy),
      );
    if (found && digests) return this.#confirm(found.id, digests);
    if (found) await this.target.remove(found.webhookId, found.id);
    await this.save({ unconfirmed: null });
  }

  /** Makes `spare[0]` show the reply, by editing its posts where Discord allows. */
  async writeReply(view: ReplyView): Promise<ReplyPosts> {
    const { name, avatarUrl, portrait } = view.speaker;
    const speakerDigest = digest([name, portrait ?? avatarUrl]);
    for (let attempt = 1; ; attempt++) {
      const [old] = this.#state.spare;
      const reusable = old?.speakerDigest === speakerDigest && old.posts.length > 0;
      let sender = reusable ? await this.target.senderOf(old.webhookId) : undefined;
      if (!sender) {
        await this.deleteSpare();
        sender =
          attempt < MAX_ATTEMPTS ? await this.target.senderFor(speakerDigest) : this.target.bot;
        const { webhookId } = sender;
        const blank = { run: this.#state.run, speakerDigest, webhookId, posts: [] };
        this.#state = { ...this.#state, spare: [blank] };
      }
      try {
        if (await this.#writeParts(sender, view)) return this.#current;
      } catch (error) {
        const speakerRefused =
          sender.webhookId !== null && refusedWith(error, Code.InvalidFormBodyOrContentType);
        if (!speakerRefused && isRefusedForGood(error) && view.text !== BLOCKED_TEXT) {
          return this.writeReply({ ...view, text: BLOCKED_TEXT });
        }
        if (attempt >= MAX_ATTEMPTS || !(speakerRefused || isPostGone(error))) throw error;
        if (speakerRefused) this.target.noteRefused(speakerDigest);
      }
      await this.deleteSpare();
    }
  }

  /** Deletes the spare posts, except those of the first `keep` replies. */
  async deleteSpare(keep = 0): Promise<void> {
    const { spare } = this.#state;
    if (spare.length <= keep) return;
    for (const { webhookId, posts } of spare.slice(keep)) {
      for (const { id } of posts) await this.target.remove(webhookId, id);
    }
    await this.save({ spare: spare.slice(0, keep), unconfirmed: null });
  }

  get #current(): ReplyPosts {
    const [replyPosts] = this.#state.spare;
    if (!replyPosts) throw new Error("No reply is being written");
    return replyPosts;
  }

  /** Writes a reply's posts. False if it needs more, and other people have posted below it. */
  async #writeParts(sender: PostSender, view: ReplyView): Promise<boolean> {
    const { speaker, text, controls } = view;
    const parts = sender.split(speaker, text);
    const { posts } = this.#current;
    if (posts.length > 0 && parts.length > posts.length) {
      await this.deleteSpare(1);
      const [latest] = await this.target.latestPosts(1);
      if (latest && latest.id !== posts.at(-1)?.id) return false;
    }

    for (const [index, content] of parts.entries()) {
      const part = { content, components: index === parts.length - 1 ? controls : [] };
      const digests = { text: digest(content), controls: digest(part.components) };
      const post = posts[index];
      if (!post) {
        await this.save({ unconfirmed: { knownBy: content, digests } });
        await this.#confirm(await sender.post(part, speaker), digests);
      } else if (post.text !== digests.text || post.controls !== digests.controls) {
        await this.#setPosts(this.#current.posts.with(index, { ...post, text: "", controls: "" }));
        await sender.edit(post.id, part);
        await this.#setPosts(this.#current.posts.with(index, { id: post.id, ...digests }));
      }
    }
    if (posts.length > parts.length) {
      for (const { id } of posts.slice(parts.length)) await sender.remove(id).catch(ignoreGonePost);
      await this.#setPosts(this.#current.posts.slice(0, parts.length));
    }
    return true;
  }

  #setPosts(posts: ReplyPosts["posts"], change: Partial<PostedState> = {}): Promise<void> {
    return this.save({ ...change, spare: this.#state.spare.with(0, { ...this.#current, posts }) });
  }

  #confirm(id: string, digests: PostDigests): Promise<void> {
    const posts = [...this.#current.posts, { id, ...digests }];
    return this.#setPosts(posts, { unconfirmed: null, lastPostId: id });
  }
}
