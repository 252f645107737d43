import { setTimeout as delay } from "node:timers/promises";
import { createStore } from "../../src/storage/store.ts";
import { isOwed } from "../../src/story/chapters/record.ts";
import { savedIn } from "../faults/saved.ts";
import { kindOf } from "./calls.ts";

/** A guard against hangs: how long the bot may go on with no request open to a model. */
const PATIENCE_MS = 180_000;

/** The Inspector follows a scene for 15 minutes after its owner's last command. */
const RENEW_MS = 10 * 60_000;

const LOOK_EVERY_MS = 100;

/** Work in the background counts as over once the server has had no request for this long. */
const QUIET_MS = 1000;

const postOf = (message) => ({
  name: message.name,
  text: message.text,
  versions: [...new Set([...message.revisions, message.text])],
  buttons: message.buttons,
  deleted: message.deleted,
  ours: message.ours,
  byCast: message.ours && message.viaWebhook,
  at: message.createdAt,
});

/** The written chapter and the arcs that end with a message. */
const summariesOn = ({ chapter, arcs = [] }) =>
  [chapter, ...arcs].filter((it) => it?.text !== undefined);

const passageOf = (message) => ({
  id: message.id,
  kind: message.kind,
  texts: message.kind === "reply" ? [message.text] : (message.lines ?? []).map(({ text }) => text),
  summaries: summariesOn(message),
});

function summariesSince(before, after) {
  const [old, all] = [before, after].map(({ branch }) => branch.flatMap(summariesOn));
  return all.map(({ text }) => text).filter((text) => !old.some((it) => it.text === text));
}

/** After a failure, Troupe leaves the other pending chapters until a later exchange. */
const owesChapter = ({ scene, branch }) =>
  !scene.summaryRetry && branch.some(({ chapter }) => chapter && isOwed(chapter));

/** The players of one evening in their channel. Each move resolves to a plain record of it. */
export class Table {
  #channel;
  #players;
  #owner;
  #database;
  #recorder;
  #signal;
  /** How many exchanges came from a file. */
  #imported = 0;
  /** Each post's text when it was last recorded. */
  #seen = new Map();

  constructor({ channel, players, database, recorder, signal }) {
    this.#channel = channel;
    this.#players = players;
    [this.#owner] = players;
    this.#database = database;
    this.#recorder = recorder;
    this.#signal = signal;
  }

  /** Rounds close on `/go`, so that no delay splits one, and no wait counts in its time. */
  async open(commands) {
    for (const [line, file] of commands) await this.#run(line, file && { file });
    const store = createStore(this.#database);
    const sceneId = await store.channels.get(this.#channel.id);
    if (!sceneId) throw new Error(`No scene was started: ${this.#owner.inbox.at(-1)?.text}`);
    const imported = (await store.scenes.require(sceneId)).lastExchange;
    if (commands.some(([line]) => line === "/scene import")) this.#imported = imported;
    await this.#run("/scene set rounds:go");
    await this.#run("/inspect follow:true");
    await this.#waitFor(async () => (await this.#saved()).quiet);
    await this.#letFinish();
    return this.#newPosts();
  }

  async playRound(posts, number) {
    const firstCall = this.#recorder.calls.length;
    const before = await this.#saved();
    let written = 0;
    for (const post of posts) {
      const [, name, text] = /^(\w+): (.*)/.exec(post);
      const player = this.#players.find((it) => it.name === name);
      if (text.startsWith("/")) await (await player.run(this.#channel, text)).done();
      else player.say(this.#channel, text);
      if (!text.startsWith("/scene")) written++;
      await this.#waitFor(async () => (await this.#saved()).scene.arrivals.length >= written);
    }

    const inspected = this.#inspections();
    const startedAt = Date.now();
    await this.#run("/go");
    // The Inspector is sent after the state update. Chapters follow it, in the background.
    const ended = await this.#waitFor(
      async () =>
        this.#inspections() > inspected && !this.#awaitsModel() && (await this.#saved()).quiet,
    );
    const endedAt = Date.now();
    if (!ended) await this.#run("/reply stop");
    await this.#letFinish();

    const after = await this.#saved();
    const exchange = after.exchanges[before.exchanges.length];
    const added = after.branch.slice(before.branch.length);
    const shown = this.#newPosts();
    const asked = added.filter(({ kind }) => kind === "round");
    return {
      number,
      startedAt,
      firstWordsAt: shown.find(({ byCast, at }) => byCast && at >= startedAt)?.at,
      endedAt,
      stalled: !ended,
      posts: shown,
      /** What the Writer should know, with every chapter and arc that may have stood in for it. */
      story: [...after.branch.slice(0, before.branch.length), ...asked].map(passageOf),
      replies: added
        .filter(({ kind }) => kind === "reply")
        .map(({ speaker, text }) => ({ name: speaker.name, text })),
      direction: exchange?.direction,
      rulings: exchange?.judged?.rulings ?? [],
      steps: exchange?.steps ?? [],
      skips: exchange?.skips ?? [],
      summaries: summariesSince(before, after),
      calls: this.#callsFrom(firstCall),
    };
  }

  /** For a scene with no summary yet. The Inspector keeps no steps of it, so its result is one. */
  async compress() {
    const firstCall = this.#recorder.calls.length;
    const before = await this.#saved();
    const answer = await this.#owner.run(this.#channel, "/scene compress");
    await this.#waitFor(() => !answer.message.loading);
    await this.#letFinish();
    const summaries = summariesSince(before, await this.#saved());
    const problem = summaries.length > 0 ? undefined : { code: "no_summary", text: answer.text };
    return {
      number: "/scene compress",
      posts: [],
      story: [],
      replies: [],
      rulings: [],
      steps: [{ name: "Summary", problem }],
      skips: [],
      summaries,
      calls: this.#callsFrom(firstCall),
    };
  }

  #saved() {
    return savedIn(this.#database, this.#channel, this.#imported);
  }

  async #run(line, options) {
    await (await this.#owner.run(this.#channel, line, options)).done();
  }

  /** Whether a call is open that the table is waiting for, which warming and a chapter never are. */
  #awaitsModel() {
    const open = this.#recorder.calls.filter(({ endedAt }) => !endedAt);
    return open.some((call) => !["warming", "summary"].includes(kindOf(call)));
  }

  /** The players read for as long as the bot writes chapters and warms the cache, which is part of no round's time. */
  #letFinish() {
    const began = Date.now();
    return this.#waitFor(
      async () => this.#recorder.quietMs(began) >= QUIET_MS && !owesChapter(await this.#saved()),
    );
  }

  #callsFrom(first) {
    return this.#recorder.calls.slice(first).filter(({ endedAt }) => endedAt);
  }

  /** How many times the Inspector has come unasked, as a follow-up to one of the owner's commands. */
  #inspections() {
    return this.#owner.inbox.filter(
      (message) => message.embeds.length > 0 && message.origin.interaction.original !== message,
    ).length;
  }

  /** What has been posted or changed since this was last called, with what was deleted meanwhile. */
  #newPosts() {
    const changed = [...this.#channel.log.values()].filter(
      (message) => !message.ephemeral && this.#seen.get(message) !== message.text,
    );
    for (const message of changed) this.#seen.set(message, message.text);
    return changed.map(postOf);
  }

  /** Resolves to false if the bot seems to have given up before the condition held. */
  async #waitFor(condition) {
    const began = Date.now();
    for (let renewed = began; !(await condition()); await delay(LOOK_EVERY_MS)) {
      this.#signal.throwIfAborted();
      if (this.#recorder.quietMs(began) > PATIENCE_MS) return false;
      if (Date.now() - renewed > RENEW_MS) {
        renewed = Date.now();
        await this.#run("/scene show");
      }
    }
    return true;
  }
}
