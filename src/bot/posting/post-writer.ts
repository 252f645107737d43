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
}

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

  /** Posts a notice or a sign. `keep` gives it its place in the picture. */
  async remark(content: Content, keep: (postId: string) => Partial<PostedState>): Promise<void> {
    await this.save({ unconfirmed: { knownBy: content.content } });
    const postId = await this.#target.bot.post(content);
    await this.save({ ...keep(postId), unconfirmed: null, lastPostId: postId });
  }

  /** Looks in the channel for the unconfirmed post, if there is one, and keeps or deletes it. */
  async recover(): Promise<void> {
    const { unconfirmed, lastPostId, spare } = this.#picture;
    if (!unconfirmed) return;
    const { knownBy, digests } = unconfirmed;
    const sentThrough = digests ? spare[0]?.webhookId : null;
    const found = (await this.#target.latestPosts(100))
      .filter(({ id, ours }) => ours && isAfter(id, lastPostId))
      .find(
        ({ webhookId, text, buttonIds }) =>
          (webhookId === sentThrough && text.trim() === knownBy.trim()) ||
          buttonIds.includes(knownBy),
      );
    if (found && digests) return this.#posted(found.id, digests);
    if (found) await this.#target.remove(found.webhookId, found.id);
    await this.save({ unconfirmed: null });
  }

  /** Makes the first spare panel show the subject, in place where Discord allows. */
  async paint(subject: Subject): Promise<Panel> {
    const speakerDigest = faceOf(subject.speaker);
    for (let attempt = 1; ; attempt++) {
      const [old] = this.#picture.spare;
      const reusable = old?.speakerDigest === speakerDigest && old.posts.length > 0;
      let voice = reusable ? await this.#target.voiceOf(old.webhookId) : undefined;
      if (!voice) {
        await this.clear();
        voice =
          attempt < ATTEMPTS ? await this.#target.voiceFor(subject.speaker) : this.#target.bot;
        const blank = {
          run: this.#picture.run,
          speakerDigest,
          webhookId: voice.webhookId,
          posts: [],
        };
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
    await this.save({ spare: spare.slice(0, keep), unconfirmed: null });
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
        await this.save({ unconfirmed: { knownBy: part.content, digests: look } });
        await this.#posted(await voice.post(part, speaker), look);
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

  #setPosts(posts: Panel["posts"], change: Partial<PostedState> = {}): Promise<void> {
    return this.save({ ...change, spare: this.#picture.spare.with(0, { ...this.#panel, posts }) });
  }

  #posted(id: string, look: Look): Promise<void> {
    return this.#setPosts([...this.#panel.posts, { id, ...look }], {
      unconfirmed: null,
      lastPostId: id,
    });
  }
}
