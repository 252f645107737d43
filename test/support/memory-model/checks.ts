import { expect } from "vitest";
import { sqlOn } from "../postgres.ts";
import { isSummary } from "../state.ts";
import { speakerOf } from "../witnesses.ts";
import { ARC, CHAPTER } from "./models.ts";
import { isMissed, whyHidden } from "./words.ts";

/** After an X-card, the task of this many rounds shows the start of what to avoid. */
const STEERED_ROUNDS = 3;

/** Holds what the bot sends, shows and stores to the game's words. */
export class Checks {
  /** By layer of memory: the words that it has brought to a model. */
  reached = { chapter: new Set(), arc: new Set(), recall: new Set(), embedding: new Set() };
  #game;
  #read = new Map();

  constructor(game) {
    this.#game = game;
  }

  /** Checks the requests that have come since this was last called. */
  requests() {
    const { table, embedder, models, words, scene, cast } = this.#game;
    for (const { input } of this.#unread(embedder.requests)) {
      this.shows(input.join("\n"), {}, "The Embedder's request");
      for (const word of words.in(input.join("\n"))) this.reached.embedding.add(word);
    }
    for (const request of this.#unread(table.model.warmings)) {
      this.shows(this.#withoutSteering(request), { hears: cast }, "A warming request");
    }
    for (const request of this.#unread(table.model.requests)) {
      const { reply, mayLack } = models.answers.get(request) ?? {};
      const name = request.tool ?? (isSummary(request) ? "A summary" : `Reply ${reply?.mark}`);
      // A deletion or an erasure has chapters written again, also in a scene that is not in play.
      const home = isSummary(request) ? words.in(request.text)[0]?.scene : scene;
      // The Editor's calls repeat the Writer's request, which names the speaker.
      const character = speakerOf(request);
      const reader = { scene: home, hears: [character], character, remembers: Boolean(character) };
      this.shows(this.#withoutSteering(request, character), reader, `The request for ${name}`);
      if (character) this.#noHints(request, character);
      // An aside has no mark. It does not wait for a chapter, and so may lack some story.
      if (reply?.mark) this.#wholeStory(request, reply, mayLack);
    }
  }

  /** A text must hold no word that is hidden from its reader. */
  shows(text, reader, what) {
    const faults = this.#game.words.in(text).flatMap((word) => {
      const why = whyHidden(word, reader);
      return why ? `${word.mark}, a ${word.kind}: ${why}` : [];
    });
    if (faults.length > 0) this.#fail(`${what} holds ${faults.join("; ")}`, text);
  }

  #noHints({ text, tool }, character) {
    const { words, scene, happened } = this.#game;
    const [hinted] = words.hintedIn(text).filter((it) => isMissed(it, character, scene));
    if (hinted) this.#fail(`The Director told ${character} of ${hinted.mark}`, text);
    const hasGaps = words.told(scene).some((it) => isMissed(it, character, scene));
    if (hasGaps) happened.add(tool ? "an edit with gaps" : "a reply with gaps");
    if (words.in(text).some((it) => it.scene !== scene)) happened.add("another scene recalled");
  }

  /** No row holds what a player has taken back, or the owner has fixed. */
  async rows() {
    const { table, words } = this.#game;
    const rows = await sqlOn(table.house.env.DATABASE_URL, "SELECT key, value FROM keyv");
    for (const { key, value } of rows) {
      const kept = words.in(value).filter((it) => /deleted|erased|edited|fixed/.test(it.removed));
      if (kept.length > 0) this.#fail(`${key} holds ${kept[0].mark}: ${kept[0].removed}`, value);
    }
  }

  /** The branch is all there without recall's help, but for what the summariser has failed at. */
  #wholeStory({ text, system, notes }, reply, mayLack) {
    const { words } = this.#game;
    const told = words
      .told(reply.scene, reply.node)
      .filter((it) => !isMissed(it, reply.speaker, reply.scene));
    const held = words.in(text.replace(notes, ""));
    const missing = told.filter((word) => !held.includes(word));
    const lost = missing.filter((word) => !mayLack.includes(word));
    if (lost.length > 0) {
      this.#fail(`The request for ${reply.mark} lacks ${lost.map(({ mark }) => mark)}`, text);
    }
    this.#game.happened.add(missing.length > 0 ? "a trim" : "a whole story");

    const starting = (start) => system.split("\n").filter((line) => line.includes(start));
    const layers = { chapter: starting(CHAPTER).join(), arc: starting(ARC).join(), recall: notes };
    for (const [layer, part] of Object.entries(layers)) {
      for (const word of words.in(part)) if (told.includes(word)) this.reached[layer].add(word);
    }
    for (const { kind } of words.in(notes)) this.#game.happened.add(`a ${kind} in the notes`);
  }

  /** An Editor's request has the Writer's task and its own, and both steer. */
  #withoutSteering({ body, text }, character) {
    const isSteeredFrom = (word) =>
      word.scene.played - word.struckAt <= STEERED_ROUNDS &&
      !(character && isMissed(word, character, word.scene));
    const rest = text.replace(/^Nothing like this: .*/gm, (line) =>
      this.#game.words
        .in(line)
        .filter(isSteeredFrom)
        .reduce((left, { mark }) => left.replaceAll(`${mark}.`, ""), line),
    );
    return `${rest}\n${JSON.stringify({ ...body, messages: undefined })}`;
  }

  #unread(requests) {
    const from = this.#read.get(requests) ?? 0;
    this.#read.set(requests, requests.length);
    return requests.slice(from);
  }

  #fail(fault, text) {
    expect.fail([fault, text, "The moves:", ...this.#game.log].join("\n"));
  }
}
