import fc from "fast-check";
import { expect, test } from "vitest";
import { passTimeBetweenPosts } from "../../support/branching.ts";
import { upload } from "../../support/cards.ts";
import { rowsIn } from "../../support/chats.ts";
import { dieAtWriteOf, heldCheckpoint, strayKeys } from "../../support/copies.ts";
import { FULL, NaiveStory } from "../../support/naive-story.ts";
import { isSummary, summaryFor } from "../../support/state.ts";
import { cardFile, fragmentFile, openTable } from "../../support/table.ts";

/** For a longer search: BRANCHING_RUNS=200 BRANCHING_SEED=7 npx vitest run branching-model */
const RUNS = Number(process.env.BRANCHING_RUNS ?? 2);
const SEED = Number(process.env.BRANCHING_SEED ?? 4);

const FRAGMENTS = [
  ["aim", "value", "before_writer"],
  ["plans", "entries", "before_writer"],
  ["trust", "value", "after_reply"],
  ["debts", "entries", "after_reply"],
].map(([id, state_mode, state_update]) => ({ id, field_type: "state", state_mode, state_update }));

const SPEAKERS = [["Mirel"], ["Brask"], ["Mirel", "Brask"], ["Brask", "Mirel"], []];

/** Makes each move on the real bot and on the naive story. `pick` settles its every choice. */
class Game {
  story = new NaiveStory();
  log = [];
  #serial = 0;
  /** The replies written since the last X-card. A bare `/x` does not reach back past one. */
  #sinceCard = new Set();

  constructor(table) {
    this.table = table;
  }

  async begin() {
    this.#enter();
    await this.#run("/scene start", { character: "Mirel" });
    await this.#run("/cast add", { character: "Brask" });
    await this.#run("/scene set stream:final");
    return this;
  }

  async send(pick, speakers = pick(SPEAKERS)) {
    const lines = speakers.map((speaker) => ({ speaker, text: this.#fresh("Line") }));
    const text = this.#fresh("Round");
    this.story.send(text, lines);
    this.#script(pick, lines, true);
    this.log.push(`send ${JSON.stringify(lines)}`);
    await this.owner.says(text);
  }

  async regenerate(pick) {
    const [reply, target] = this.#aim(pick, this.story.shown);
    if (!reply) return;
    const line = { speaker: reply.speaker, text: this.#fresh("Take") };
    this.story.retake(reply, line.text);
    this.#script(pick, [line], reply.parent === reply.round);
    await this.#run("/reply regenerate", target);
  }

  async edit(pick) {
    const [reply, target] = this.#aim(pick, this.story.shown);
    if (!reply) return;
    const text = this.#fresh("Edit");
    this.story.retake(reply, text);
    this.#script(pick, [{ speaker: reply.speaker, text }], false);
    await this.#run("/reply edit", { text, ...target });
  }

  async fix(pick) {
    const [reply, target] = this.#aim(pick, this.story.shown);
    if (!reply) return;
    reply.text = this.#fresh("Fix");
    await this.#run("/reply fix", { text: reply.text, ...target });
  }

  async editLine(pick) {
    const post = pick(this.channel.messages.filter(({ content }) => content.startsWith("Round")));
    if (!post) return;
    const text = this.#fresh("Round");
    this.story.editLine(post.content, text);
    this.log.push(`edit ${post.content} to ${text}`);
    this.table.ana.edit(post, text);
    await this.table.settled();
    await this.#compareExport();
  }

  /** A bare `/x` takes the last exchange that has replies, and the menu any one reply. */
  async xCard(pick) {
    const { story, table } = this;
    const last = story.replies.at(-1);
    if (!last) return;
    await table.wait(5);
    if (this.#sinceCard.has(last.text) && pick([true, false])) {
      story.strike(story.replies.filter(({ round }) => round === last.round));
      await this.#run("/x");
    } else {
      const [reply] = this.#aim(pick, story.shown);
      story.strike([reply]);
      this.log.push(`X-card on ${reply.text}`);
      await table.ben.runsOn(this.#postOf(reply), "X-card");
    }
    this.#sinceCard.clear();
    await this.#compareExport();
  }

  async exportAndImport() {
    const file = await this.#compareExport();
    this.#enter();
    this.story.reopen();
    await this.#run("/scene import", upload(file));
    expect(String(await this.#compareExport()), this.log.join("\n")).toBe(String(file));
  }

  async switch(pick) {
    const { story } = this;
    const forks = story.shown.filter((reply) => story.takesOf(reply).length > 1);
    const [reply, target] = this.#aim(pick, forks);
    if (!reply) return;
    const takes = story.takesOf(reply);
    const take = pick(takes.filter((it) => it !== reply));
    story.switchTo(take);
    await this.#run(`/reply take number:${takes.indexOf(take) + 1}`, target);
  }

  async correct(pick) {
    const { id: fragment, state_mode } = pick(FRAGMENTS);
    const held = this.story.state[fragment] ?? [];
    const [always, ...ifHeld] =
      state_mode === "value" ? ["set", "clear"] : ["add", "edit", "retire"];
    const op = pick([...(held.length < FULL ? [always] : []), ...(held.length ? ifHeld : [])]);
    const text = ["clear", "retire"].includes(op) ? undefined : this.#fresh("mine");
    // The newest entries are those that a regeneration takes away.
    const chosen = ["edit", "retire"].includes(op) ? pick(held.slice(-3)) : undefined;
    this.story.correct({ fragment, op, text, entry: chosen?.entry });
    await this.#run(`/state ${op}`, { fragment, text, entry: chosen && held.indexOf(chosen) + 1 });
  }

  async undo() {
    if (this.story.rounds.length === 0) return;
    this.story.undo();
    await this.#run("/reply undo");
  }

  async undoAndReturn(pick) {
    await this.undo();
    await this.compare();
    await this[pick(["correct", "correct", "restart", "compare", "xCard"])](pick);
    await this.compare();
    if (!this.story.undone) return;
    this.story.takeUndoBack();
    await this.#run("/reply undo back:true");
  }

  async compress() {
    this.story.compress();
    await this.#run("/scene compress");
  }

  async checkpoint() {
    const title = this.#fresh("Copy");
    await this.#run("/scene checkpoint", { title });
    await this.#openCheckpoint(title);
  }

  /** A checkpoint or an import dies at one of its writes. The story is as it was, and nothing stays. */
  async interruptedCopy(pick) {
    const { table } = this;
    const file = await this.#compareExport();
    const listed = (await this.owner.runs("/scene list")).text;
    const key = pick([/^message\//, /^server\//]);
    const imports = pick([true, false]);
    this.log.push(`${imports ? "import" : "checkpoint"} dies at ${key}`);
    const revive = dieAtWriteOf(key);
    const logged = table.logs.length;
    await (imports
      ? table.ana.run(table.guild.addChannel("annex"), "/scene import", upload(file))
      : table.ana.run(this.channel, "/scene checkpoint"));
    await table.settled();
    revive();
    // Taken out of the log, so that any other command's failure still fails the test.
    expect(table.logs.splice(logged).map(({ msg }) => msg)).toContain("A command failed");
    expect(await strayKeys(table)).not.toEqual([]);

    await this.restart();
    expect(await strayKeys(table), this.log.join("\n")).toEqual([]);
    expect((await this.owner.runs("/scene list")).text).toBe(listed);
    expect(String(await this.#compareExport())).toBe(String(file));
  }

  /** The X-card or a fix comes while a checkpoint is being made, and is in the copy too. */
  async changeDuringCheckpoint(pick) {
    const { story, table } = this;
    const [reply] = this.#aim(pick, story.shown.slice(0, -1));
    if (!reply) return;
    const title = this.#fresh("Copy");
    const post = this.#postOf(reply);
    const copy = await heldCheckpoint(table.ana, this.channel, title);
    this.log.push(`checkpoint, held for a change to ${reply.text}`);
    if (pick([true, false])) {
      story.strike([reply]);
      this.#sinceCard.clear();
      await (await table.ben.runOnMessage(post, "X-card")).done();
    } else {
      reply.text = this.#fresh("Fix");
      await table.ana.run(this.channel, "/reply fix", { text: reply.text, message: post.id });
    }
    await copy.finish();
    await table.wait(5);
    await this.#openCheckpoint(title);
    await this.#compareExport();
  }

  async restart() {
    this.log.push("restart");
    await this.table.restart();
  }

  async compare() {
    const state = Object.entries(this.story.state).flatMap(([fragment, held]) =>
      held.map(({ text, by }, at) => `${fragment} ${at + 1}: ${text} (${by})`),
    );
    const replies = this.story.shown.map(({ speaker, text }) => `${speaker}: ${text}`);
    const real = {
      state: readState((await this.owner.runs("/state show")).text).sort(),
      replies: this.#posts().map(({ name, content }) => `${name}: ${content}`),
    };
    expect(real, this.log.join("\n")).toEqual({ state: state.sort(), replies });
  }

  async #openCheckpoint(title) {
    await this.compare();
    this.#enter();
    this.story = this.story.checkpoint();
    await this.#run("/scene open", { scene: title });
  }

  /** The file holds every line and reply of every branch as it now reads, and no other. */
  async #compareExport() {
    const { data } = (await this.owner.runs("/scene export")).message.files[0];
    const texts = rowsIn(data).flatMap((row) =>
      (row.lines ?? [row]).flatMap((it) => it.text || []),
    );
    expect(texts.sort(), this.log.join("\n")).toEqual(this.story.everyText.sort());
    return data;
  }

  /** Has the model write these lines, and the Agent change some of the state around them. */
  #script(pick, lines, directed) {
    const { story } = this;
    const script = { lines: lines.map(({ text }) => text), changes: [] };
    for (const { text } of lines) this.#sinceCard.add(text);
    const speaking_plan = lines.map(({ speaker }) => ({ speaker, cue: "" }));
    const invent = (value, list) => {
      const held = story.state[list] ?? [];
      const old = held.length > 0 && pick([true, false, false]) && pick(held);
      const changes = [
        pick([true, false]) && { fragment: value, op: "set", text: this.#fresh(value) },
        old && { fragment: list, op: "retire", entry: old.entry, was: old.text },
        held.length < FULL && { fragment: list, op: "add", text: this.#fresh(list) },
      ].filter(Boolean);
      script.changes.push(...changes);
      return changes;
    };
    const before = directed ? invent("aim", "plans") : [];
    if (lines.length > 0) {
      story.direct(before);
      story.record(invent("trust", "debts"));
    }
    this.table.model.otherwise((request) => answer(request, { ...script, speaking_plan }));
  }

  /** Mostly the last of `replies`, and the option that names it unless it is the latest. */
  #aim(pick, replies) {
    const reply = replies.at(-pick([1, 1, 1, 2, 2, 3, 5])) ?? replies[0];
    if (!reply || reply === this.story.branch.at(-1)) return [reply, {}];
    return [reply, { message: this.#postOf(reply).id }];
  }

  #posts = () => this.channel.messages.filter(({ viaWebhook }) => viaWebhook);

  #postOf = ({ text }) => this.#posts().find(({ content }) => content === text);

  #fresh = (word) => `${word}-${++this.#serial}.${this.channel.name}`;

  #enter() {
    const { house, guild } = this.table;
    this.channel = guild.addChannel(`c${guild.channels.length}`);
    const { ana } = this.table;
    const { channel } = this;
    this.owner = {
      says: (text) => {
        ana.say(channel, text);
        return house.wait(5);
      },
      runs: async (line, options) => {
        const answered = await ana.run(channel, line, options);
        await house.settled();
        const { message } = answered;
        if (message.buttons.includes("Cancel")) await ana.presses(message, message.buttons.at(-2));
        house.discord.advance(5000);
        return answered;
      },
    };
  }

  async #run(line, options = {}) {
    const { text } = await this.owner.runs(line, options);
    this.log.push(
      `${line} ${JSON.stringify({ ...options, file: undefined })} -> ${text.split("\n")[0]}`,
    );
  }
}

function answer(request, { lines, changes, speaking_plan }) {
  const { tool, last } = request;
  if (isSummary(request)) return summaryFor(request);
  if (!tool) return lines.shift();
  const asked = changes.filter(({ fragment }) => last.match(`\n${fragment}( \\(list\\))?:`));
  const args = tool === "direct_scene" ? { speaking_plan } : {};
  for (const { fragment, op, text, was } of asked) {
    if (op === "retire") args.retire = [last.match(`\\[(\\w+)\\] ${was}\n`)?.[1]];
    else args[fragment] = op === "add" ? [text] : text;
  }
  return args;
}

/** One line for each value or entry on the State tab. */
function readState(text) {
  return text.split(/^(?=\*\*)/m).flatMap((section) => {
    const fragment = section.match(/^\*\*(\w+)/)?.[1].toLowerCase();
    return [...section.matchAll(/^(?:(\d+)\. )?(.+)\n-# (\w+)/gm)].map(
      ([, number = 1, held, by]) => `${fragment} ${number}: ${held} (${by})`,
    );
  });
}

const WEIGHTS = {
  ...{ send: 8, regenerate: 5, switch: 5, edit: 2, correct: 7 },
  ...{ undo: 1, undoAndReturn: 2, compress: 2, checkpoint: 1, restart: 1 },
  ...{ xCard: 4, exportAndImport: 2, editLine: 1, fix: 1 },
  ...{ interruptedCopy: 2, changeDuringCheckpoint: 2 },
};

const move = fc.record({
  kind: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([kind, n]) => Array(n).fill(kind))),
  choices: fc.noShrink(fc.array(fc.nat(419), { minLength: 8, maxLength: 8 })),
});

function picker(choices) {
  let next = 0;
  return (items) => items[choices[next++ % choices.length] % items.length];
}

test(
  "state and the replies shown always equal those of a naive story",
  async () => {
    const table = await openTable();
    passTimeBetweenPosts(table.discord);
    await table.ana.runs("/fragment import", { file: fragmentFile(FRAGMENTS) });
    for (const name of SPEAKERS[2])
      await table.ana.runs("/character import", { file: cardFile(name) });

    const play = async (moves) => {
      const game = await new Game(table).begin();
      // Fifteen messages, so that the moves go to and fro across the snapshot at sixteen.
      for (const { choices } of moves.slice(0, 5)) await game.send(picker(choices), SPEAKERS[2]);
      for (const { kind, choices } of moves) {
        await game[kind](picker(choices));
        await game.compare();
      }
    };
    await fc.assert(fc.asyncProperty(fc.array(move, { minLength: 30, maxLength: 60 }), play), {
      seed: SEED,
      numRuns: RUNS,
      unbiased: true,
      endOnFailure: true,
    });
  },
  60_000 * RUNS,
);
