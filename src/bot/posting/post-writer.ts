import { RESTJSONErrorCodes as Code, DiscordAPIError } from "discord.js";
import { digest } from "../../lib/digest.ts";
import type { Look, Panel, PostedState } from "../../storage/posted-state.ts";
import type { Speaker } from "../../story/message.ts";
import { isAfter } from "../../story/rounds.ts";
import type { Row } from "../components.ts";
import { refusedWith } from "../errors.ts";
import type { PostTarget } from "./post-target.ts";
import { type Content, isOutOfReach, unlessOutOfReach, type Voice } from "./voices.ts";

/** One reply as it should look. */
export interface Subject {
  speaker: Speaker;
  text: string;
  /** Shown under its last post. */
  controls: Row[];
  isDraft?: boolean;
}

/** What this process has noted as expected, and knows that it has not sent. */
const unsent = new WeakSet<NonNullable<PostedState["expecting"]>>();

/** In place, then afresh, then through a new webhook, then as the bot. */
const ATTEMPTS = 4;

/** Stands in for a reply that Discord will never take, so that later ones are not held up. */
const BLOCKED = "-# Discord blocked this reply.";

/** Sending the same again cannot help: AutoMod objects, say, or the link filter. */
const isRefusedForGood = (error: unknown) =>
  error instanceof DiscordAPIError && error.status === 400;

const faceOf = ({ name, avatarUrl, portrait }: Speaker) => digest([name, portrait ?? avatarUrl]);

/**
 * Works on a picture's spare panels: the first is the one being painted. Every post is recorded
 * before and after it is made, so that a crash or a lost answer never shows one twice.
 */
export class PostWriter {
  readonly #target: PostTarget;
  readonly #store: (picture: PostedState) => Promise<void>;
  #picture: PostedState;

  constructor(
    target: PostTarget,
    picture: PostedState,
    store: (picture: PostedState) => Promise<void>,
  ) {
    this.#target = target;
    this.#picture = picture;
    this.#store = store;
  }

  get picture(): PostedState {
    return this.#picture;
  }

  /** For what can be worked out again: it is stored with the next `save`. */
  note(change: Partial<PostedState>): void {
    this.#picture = { ...this.#picture, of: "", ...change };
  }

  async save(change: Partial<PostedState>): Promise<void> {
    this.note(change);
    await this.#store(this.#picture);
  }

  /** Records a draft's first post while the model is still reading, and not when its words wait. */
  async expect(buttonId: string): Promise<void> {
    const expecting = { buttonId };
    await this.save({ expecting });
    unsent.add(expecting);
  }

  /** A draft that was sent and never got its place is taken down. Its reply is written anew. */
  async #recoverExpected(): Promise<void> {
    const { expecting, lastPostId } = this.#picture;
    if (!expecting || unsent.has(expecting)) return;
    const stray = (await this.#target.latestPosts(100)).find(
      ({ id, ours, buttonIds }) =>
        ours && isAfter(id, lastPostId) && buttonIds.includes(expecting.buttonId),
    );
    if (stray) await this.#target.remove(stray.webhookId, stray.id);
    await this.save({ expecting: undefined });
  }

  /** Posts a notice or a sign. `keep` gives it its place in the picture. */
  async remark(content: Content, keep: (postId: string) => Partial<PostedState>): Promise<void> {
    await this.save({ remarking: content.content });
    const postId = await this.#target.bot.post(content);
    await this.save({ ...keep(postId), remarking: undefined, lastPostId: postId });
  }

  /** One that never got its place is taken down, to be posted anew if it still holds. */
  async #recoverRemark(): Promise<void> {
    const { remarking, lastPostId } = this.#picture;
    if (remarking === undefined) return;
    const stray = await this.#findSent(null, remarking, lastPostId);
    if (stray) await this.#target.remove(null, stray.id);
    await this.save({ remarking: undefined });
  }

  async #findSent(through: string | null | undefined, content: string, after: string) {
    return (await this.#target.latestPosts(100)).find(
      ({ id, ours, webhookId, text }) =>
        ours && webhookId === through && isAfter(id, after) && text.trim() === content.trim(),
    );
  }

  /** Finds out what became of a post whose answer never came. */
  async recover(): Promise<void> {
    await this.#recoverRemark();
    await this.#recoverExpected();
    const { sending, lastPostId, spare } = this.#picture;
    if (!sending) return;
    const found = await this.#findSent(spare[0]?.webhookId, sending.content, lastPostId);
    await (found ? this.#posted(found.id, sending.look) : this.save({ sending: null }));
  }

  /** Makes the first spare panel show the subject, in place where Discord allows. */
  async paint(subject: Subject): Promise<Panel> {
    const face = faceOf(subject.speaker);
    for (let attempt = 1; ; attempt++) {
      const [old] = this.#picture.spare;
      const reusable = old?.face === face && old.posts.length > 0;
      let voice = reusable ? await this.#target.voiceOf(old.webhookId) : undefined;
      if (!voice) {
        await this.clear();
        voice =
          attempt < ATTEMPTS ? await this.#target.voiceFor(subject.speaker) : this.#target.bot;
        const blank = { run: this.#picture.run, face, webhookId: voice.webhookId, posts: [] };
        this.#picture = { ...this.#picture, spare: [blank] };
      }
      try {
        if (await this.#fill(voice, subject)) return this.#panel;
      } catch (error) {
        const faceRefused =
          voice.webhookId !== null && refusedWith(error, Code.InvalidFormBodyOrContentType);
        if (!faceRefused && isRefusedForGood(error) && subject.text !== BLOCKED) {
          return this.paint({ ...subject, text: BLOCKED });
        }
        if (attempt >= ATTEMPTS || !(faceRefused || isOutOfReach(error))) throw error;
        if (faceRefused) this.#target.refused(subject.speaker);
      }
      await this.clear();
    }
  }

  /** Deletes the spare panels, but for the first `keep`. */
  async clear(keep = 0): Promise<void> {
    const { spare } = this.#picture;
    if (spare.length <= keep) return;
    for (const { webhookId, posts } of spare.slice(keep)) {
      for (const { id } of posts) {
        await this.#target.remove(webhookId, id);
      }
    }
    await this.save({ spare: spare.slice(0, keep), sending: null });
  }

  /** Changes the buttons under a reply that is already shown. */
  async setControls(
    panel: Panel,
    rows: Row[],
    save: (panel: Panel) => Promise<void>,
  ): Promise<void> {
    const post = panel.posts.at(-1);
    if (!post || post.controls === digest(rows)) return;
    const looking = (controls: string) => ({
      ...panel,
      posts: panel.posts.with(-1, { ...post, controls }),
    });
    await save(looking(""));
    const voice = await this.#target.voiceOf(panel.webhookId);
    await voice?.edit(post.id, { components: rows }).catch(unlessOutOfReach);
    await save(looking(digest(rows)));
  }

  get #panel(): Panel {
    const [panel] = this.#picture.spare;
    if (!panel) throw new Error("There is no panel on the easel");
    return panel;
  }

  /** False if the panel needs more posts, and other people's are in the way. */
  async #fill(voice: Voice, subject: Subject): Promise<boolean> {
    const { speaker, text, controls } = subject;
    const parts = voice.split(speaker, text).map(
      (content, i, all): Content => ({
        content,
        components: i === all.length - 1 ? controls : [],
      }),
    );
    const { posts } = this.#panel;
    if (posts.length > 0 && parts.length > posts.length) {
      await this.clear(1);
      const [latest] = await this.#target.latestPosts(1);
      if (latest && latest.id !== posts.at(-1)?.id) return false;
    }

    for (const [index, part] of parts.entries()) {
      const look = { text: digest(part.content), controls: digest(part.components) };
      const post = posts[index];
      if (!post) {
        await this.#posted(await this.#send(voice, subject, part, look), look);
      } else if (post.text !== look.text || post.controls !== look.controls) {
        // Forgotten first, so that an edit whose answer is lost is never taken for the old text.
        await this.#setPosts(
          this.#panel.posts.with(index, { id: post.id, text: "", controls: "" }),
        );
        await voice.edit(post.id, part);
        await this.#setPosts(this.#panel.posts.with(index, { id: post.id, ...look }));
      }
    }
    if (posts.length > parts.length) {
      for (const { id } of posts.slice(parts.length))
        await voice.remove(id).catch(unlessOutOfReach);
      await this.#setPosts(this.#panel.posts.slice(0, parts.length));
    }
    return true;
  }

  async #send(voice: Voice, { speaker, isDraft }: Subject, part: Content, look: Look) {
    const { expecting } = this.#picture;
    const record = () =>
      this.save({ sending: { content: part.content, look }, expecting: undefined });
    if (!(isDraft && part.components.length > 0 && expecting && unsent.delete(expecting))) {
      await record();
      return voice.post(part, speaker);
    }
    return voice.post(part, speaker).catch(async (error: unknown) => {
      await record();
      throw error;
    });
  }

  #setPosts(posts: Panel["posts"], change: Partial<PostedState> = {}): Promise<void> {
    return this.save({ ...change, spare: this.#picture.spare.with(0, { ...this.#panel, posts }) });
  }

  #posted(id: string, look: Look): Promise<void> {
    return this.#setPosts([...this.#panel.posts, { id, ...look }], {
      sending: null,
      expecting: undefined,
      lastPostId: id,
    });
  }
}
