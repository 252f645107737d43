import { setTimeout as delay } from "node:timers/promises";
import { evenOdds } from "../support/judge/index.ts";
import { words } from "../support/model/reply.ts";
import { isSummary, summaryFor } from "../support/model/summary.ts";
import { exchangeUnderway, isBusy, isCopying, linesOf, repliesOf, savedIn } from "./saved.ts";

/** Only a guard against hangs. */
const PATIENCE_MS = 20_000;

/** Models whose every reply is new. The play's `cue` says who answers, and whether the Writer fails. */
export function improvise({ model, judge }, trap, play) {
  const cue = () => play().cue;
  let count = 0;
  judge.answers((question) => {
    trap.moment("the Judge is asked");
    return evenOdds(question);
  });
  model.otherwise(async (request, reply) => {
    const { tool, last } = request;
    if (last.includes("Say hello")) return "Hello.";
    if (isSummary(request)) return summaryFor(request);
    const number = ++count;
    const { database, channel, exchangeOfReply } = play();
    if (!tool) exchangeOfReply.set(number, await exchangeUnderway(database, channel));
    await trap.moment(`the model is asked for ${tool ?? "prose"}`);
    if (tool === "direct_scene") {
      reply.call({ speaking_plan: cue().speakers.map((speaker) => ({ speaker, cue: "" })) });
    } else if (tool) {
      reply.call({ weather: `Rain ${number}` });
    } else if (cue().fails) {
      reply.response.writeHead(402).end("{}");
    } else {
      // The number is in the first word, so that even a first draft shows which reply it is.
      for (const word of words(`Reply${number} runs on. The end.`)) {
        reply.send(word);
        await delay(4);
      }
      await trap.moment("the model is in mid-reply");
      reply.end();
    }
    await trap.moment(`the model has answered for ${tool ?? "prose"}`);
    return reply;
  });
}

/** One scene's seeded play, with a note of all that it has been promised. */
export class Play {
  cue = { speakers: [] };
  said = [];
  whileDown = [];
  /** Replies that were shown as finished, and edits that were acknowledged. */
  kept = new Set();
  corrections = [];
  deleted = [];
  /** By title: the branch that each acknowledged checkpoint was taken of. */
  checkpoints = new Map();
  /** By the number in a reply's text, finished or not. */
  exchangeOfReply = new Map();
  #lastPost;
  #count = 0;

  constructor({ channel, ana, ben, database, trap, dice }) {
    Object.assign(this, { channel, ana, ben, database, trap, dice });
  }

  pick(choices) {
    return choices[Math.floor(this.dice() * choices.length)];
  }

  async begin() {
    await this.run("/scene start character:Mirel");
    await this.run("/cast add character:Oskar");
    await this.run(`/scene set wait:0 stream:${this.pick(["live", "live", "final"])}`);
  }

  async run(line, options) {
    const answering = this.ana.run(this.channel, line, options);
    this.trap.moment("a command is sent");
    return (await answering).done();
  }

  write(cue) {
    const text = `Line ${++this.#count}.`;
    this.cue = cue;
    this.#lastPost = this.pick([this.ana, this.ben]).say(this.channel, text);
    this.said.push(text);
    this.trap.moment("a player writes");
    return text;
  }

  deleteLastLine() {
    if (!this.#lastPost) return;
    this.#lastPost.remove();
    this.#lastPost = undefined;
    this.deleted.push(this.said.pop());
    this.trap.moment("a player deletes");
  }

  async checkpoint() {
    const title = `Copy ${++this.#count}`;
    const { branch } = await savedIn(this.database, this.channel);
    let over = false;
    const watching = (async () => {
      while (!over && !this.trap.sprung) {
        if (await isCopying(this.database)) return this.trap.moment("a checkpoint is being copied");
      }
    })();
    const answer = await this.run("/scene checkpoint", { title }).finally(() => {
      over = true;
    });
    if (answer.text.includes("is saved")) this.checkpoints.set(title, branch);
    await watching;
  }

  writeWhileDown() {
    const cue = { speakers: this.pick([[], ["Oskar"], ["Mirel", "Oskar"]]) };
    for (let left = this.pick([0, 1, 2, 3]); left > 0; left--) this.whileDown.push(this.write(cue));
  }

  /** A command that the story is not ready for is refused, which is play too. */
  move() {
    const both = () => this.write({ speakers: ["Mirel", "Oskar"] });
    return this.pick([
      both,
      both,
      () => this.write({ speakers: ["Oskar"] }),
      () => this.write({ speakers: [] }),
      () => this.write({ speakers: ["Mirel"], fails: true }),
      () => {
        this.cue = { speakers: ["Mirel"] };
        return this.run("/reply regenerate");
      },
      async () => {
        const text = `Edit ${++this.#count}. The end.`;
        const answer = await this.run("/reply edit", { text });
        if (answer.text.startsWith("Saved")) this.kept.add(text);
      },
      async () => {
        const text = `Clue ${++this.#count}`;
        const answer = await this.run("/state add fragment:clues", { text });
        if (answer.text.includes("Saved.")) this.corrections.push(text);
      },
      () => this.run("/reply undo"),
      () => this.checkpoint(),
      () => this.deleteLastLine(),
    ])();
  }

  /**
   * Resolves to what is saved once the bot has nothing left to do, or has been given long enough.
   * `patience` is how long it is given to hear the last line.
   */
  async rest({ unless = () => false, patience = PATIENCE_MS } = {}) {
    let seen;
    let heard = false;
    for (const began = Date.now(); ; await delay(20)) {
      const givenUp = unless() || Date.now() - began > (heard ? PATIENCE_MS : patience);
      // Reading everything is dear, and pointless while nothing has been written.
      const [{ data_version: version }] = await this.database.store.query("PRAGMA data_version");
      if (version === seen && !givenUp) continue;
      seen = version;
      if (!givenUp && (await isBusy(this.database, this.channel))) continue;
      const saved = await savedIn(this.database, this.channel);
      const last = this.said.at(-1);
      heard = !last || linesOf(saved.messages).some(({ text }) => text === last);
      if (saved.quiet && heard) {
        for (const { text } of repliesOf(saved.branch)) this.kept.add(text);
        return saved;
      }
      if (givenUp && (!heard || unless() || Date.now() - began > PATIENCE_MS)) return saved;
    }
  }
}
