import { expect } from "vitest";
import { passTimeBetweenPosts } from "../branching.ts";
import { startEmbedder } from "../embedder.ts";
import { NaiveStory } from "../naive-story.ts";
import { sqlOn } from "../postgres.ts";
import { erases } from "../privacy.ts";
import { isSummary } from "../state.ts";
import { cardFile, openTable } from "../table.ts";
import { Checks } from "./checks.ts";
import { Models } from "./models.ts";
import { Chance, mayFlow, Words, whyHidden } from "./words.ts";

/** A bot in a context so small that a chapter is due every few rounds, with a game of this kind. */
export async function openGame(Kind, databaseUrl, seed) {
  const embedder = await startEmbedder({ dimensions: 64 });
  const limits = { MODEL_CONTEXT: "4096", PLAYER_STARTS_PER_MINUTE: "off" };
  const table = await openTable({ env: { DATABASE_URL: databaseUrl, ...limits, ...embedder.env } });
  passTimeBetweenPosts(table.discord);
  const game = new Kind(table, embedder, seed);
  for (const name of game.cast) await table.ana.runs("/character import", { file: cardFile(name) });
  await game.setUp();
  return game;
}

/** Makes each move on the real bot, and notes what it should do to the game's words. */
export class Game {
  cast = ["Mirel", "Brask"];
  words = new Words();
  scenes = [];
  /** The scene that moves are made in. */
  scene;
  log = [];
  /** What has come about, by which a test knows that its checks had something to find. */
  happened = new Set();

  constructor(table, embedder, seed) {
    this.table = table;
    this.embedder = embedder;
    this.players = [table.ana, table.ben, table.join("Cy")];
    this.chance = new Chance(seed);
    this.pick = this.chance.pick;
    this.models = new Models(table.model, this);
    this.checks = new Checks(this);
  }

  /** Two scenes that know nothing of each other. */
  async setUp() {
    for (const name of ["annex", "hall"]) await this.startScene(this.table.guild.addChannel(name));
  }

  async startScene(channel) {
    const cast = this.cast.slice(0, 2);
    this.scene = { channel, cast, story: new NaiveStory(), played: 0 };
    this.scenes.push(this.scene);
    await this.run("/scene start", { character: cast[0] });
    await this.run("/cast add", { character: cast[1] });
    await this.run("/scene set stream:final");
  }

  /** The cast who are in the room now. */
  get inRoom() {
    return this.scene.cast.filter((name) => !this.scene.story.out.includes(name));
  }

  /** Makes a move, lets all that it set off finish, and checks. */
  async make(move) {
    this.log.push(`${move} in ${this.scene.channel.name}`);
    await this[move]();
    await this.table.wait(5);
    this.models.lostChapter = false;
    await this.search();
    this.checks.requests();
    await this.checks.rows();
  }

  // Playing

  /**
   * Some players write. One asks for an old word, and for one that must not be found. `afterFirstLine`
   * may change who is in the room, but must leave the speakers there. `close` ends a round that waits.
   */
  async play({ speakers = this.inRoom, afterFirstLine, close } = {}) {
    const { scene, pick, chance } = this;
    const quoted = pick([true, false, false]) && pick(this.words.told(scene));
    const names = chance.shuffle(speakers).slice(-pick([2, 1, 1]));
    const asks = `What of ${this.clues(names[0]).join(" and ")}?`;
    const lines = [];
    for (const [at, author] of chance
      .shuffle(this.players)
      .slice(pick([0, 1, 1]))
      .entries()) {
      const word = this.addWord({ kind: "line", author }, at === 0 ? asks : chance.filler(3));
      const replyTo = at === 1 && quoted ? this.postOf(quoted) : undefined;
      word.post = author.say(scene.channel, word.text, { replyTo });
      this.log.push(
        `  ${author.name}: ${word.text.slice(0, 60)} ${replyTo ? `(quotes ${quoted.mark})` : ""}`,
      );
      lines.push(word);
      if (at === 0) await afterFirstLine?.();
    }
    const replies = names.map((speaker) => this.nextReply(speaker));
    scene.story.send(
      "",
      replies.map(({ speaker, text }) => ({ speaker, text })),
    );
    for (const [at, word] of replies.entries())
      word.node = scene.story.branch.at(at - replies.length);
    for (const word of lines) word.node = scene.story.rounds.at(-1);
    scene.played++;
    await close?.();
    await this.table.wait(5);
    expect(
      this.models.replies.map(({ mark }) => mark),
      this.log.join("\n"),
    ).toEqual([]);
  }

  async whisper() {
    const [author, hearer] = [this.pick(this.players), this.pick(this.scene.cast)];
    const { text } = this.addWord({ kind: "whisper", author, hearer }, "Tell nobody.");
    await this.run("/whisper", { character: hearer, text }, author);
  }

  async playElsewhere() {
    const home = this.scene;
    this.scene = this.pick(this.scenes.filter((it) => it !== home));
    await this.make("play");
    this.scene = home;
  }

  async restart() {
    await this.table.restart();
  }

  // Branching

  async regenerate() {
    const { story } = this.scene;
    const reply = story.shown.at(-this.pick([1, 1, 2, 3, 8]));
    if (!this.scene.cast.includes(reply?.speaker)) return;
    const target = this.#target(reply);
    const word = this.nextReply(reply.speaker);
    word.witnesses = this.words.all.find(({ node }) => node === reply).witnesses;
    story.retake(reply, word.text);
    word.node = story.branch.at(-1);
    await this.run("/reply regenerate", target);
  }

  async switchTake() {
    const { story } = this.scene;
    const forks = story.shown.filter((it) => story.takesOf(it).length > 1);
    const reply = forks.at(-this.pick([1, 1, 2])) ?? forks[0];
    if (!reply) return;
    const [takes, target] = [story.takesOf(reply), this.#target(reply)];
    const take = this.pick(takes.filter((it) => it !== reply));
    story.switchTo(take);
    await this.run(`/reply take number:${takes.indexOf(take) + 1}`, target);
  }

  async undo() {
    this.scene.story.undo();
    await this.run("/reply undo");
  }

  async undoAndReturn() {
    await this.make("undo");
    await this.make(this.pick(["deleteLine", "editLine", "restart"]));
    this.scene.story.takeUndoBack();
    await this.run("/reply undo back:true");
  }

  // Removing

  async deleteLine() {
    const word = this.#toRemove(this.words.of(this.scene, "line"));
    this.#remove(word, "deleted");
    word.author.delete(word.post);
  }

  async editLine() {
    const word = this.#toRemove(this.words.of(this.scene, "line"));
    word.author.edit(word.post, this.#replace(word, "edited").text);
  }

  async fixReply() {
    const word = this.#toRemove(this.#repliesShown());
    const message = this.postOf(word).id;
    word.node.text = this.#replace(word, "fixed").text;
    await this.run("/reply fix", { text: word.node.text, message });
  }

  async xCard() {
    const word = this.#toRemove(this.#repliesShown());
    this.#remove(word, "struck");
    word.struckAt = this.scene.played;
    this.scene.story.strike([word.node]);
    await this.table.ben.runsOn(this.postOf(word), "X-card");
  }

  async erase() {
    const member = this.pick(this.players.slice(1));
    // Nobody can erase twice in ten minutes.
    await this.table.wait(600);
    this.checks.requests();
    for (const word of this.words.all) {
      if (word.author === member && !word.removed) this.#remove(word, "erased");
    }
    await erases(member);
  }

  /** A line is deleted while the next summary of it is being written. */
  deleteUnderSummariser() {
    this.#deleteDuring(isSummary, "a deletion under the summariser");
  }

  /** A line is deleted after the Director has read it, and before the Writer does. */
  async deleteUnderDirector() {
    this.#deleteDuring(({ tool }) => tool === "direct_scene", "a deletion under the Director");
    await this.play();
  }

  // Chapters

  async compress() {
    await this.run("/scene compress");
  }

  async editChapter() {
    const opened = await this.#openChapter();
    const form = opened && (await this.table.ana.presses(opened, "Edit"));
    const [field] = form?.modal.fields ?? [];
    if (!field?.value) return;
    await form.submit({ [field.label]: `${field.value} So it was.` });
    this.happened.add("an edited chapter");
  }

  async redoChapter() {
    const opened = await this.#openChapter();
    if (!opened) return;
    const { ana } = this.table;
    await ana.presses((await ana.presses(opened, "Redo")).message, "Write it");
    this.happened.add("a chapter redone");
  }

  /** The summariser is out of order until a chapter has failed, and for two rounds more. */
  async failSummaries() {
    const { models } = this;
    const failed = models.unsummarised.length;
    models.failure = this.pick(["refuses", "fails"]);
    for (let left = 8; left > 0 && models.unsummarised.length === failed; left--)
      await this.make("play");
    for (const move of ["play", this.pick(["deleteLine", "xCard"]), "play"]) await this.make(move);
    models.failure = undefined;
  }

  // Pins

  async pin() {
    const author = this.pick(this.players);
    const forOwners = this.pick([{ always: true }, { character: this.pick(this.scene.cast) }]);
    const options = author === this.table.ana ? forOwners : {};
    const node = this.scene.story.branch.findLast(({ kind }) => kind === "reply")?.round;
    const word = this.addWord(
      { kind: "pin", node, author, hearer: options.character, always: options.always },
      "Bear it in mind.",
    );
    const { text } = await this.run("/memory add", { text: word.text, ...options }, author);
    [word.pin] = /#\d+/.exec(text);
  }

  async remember() {
    const word = this.pick(this.words.told(this.scene));
    const { text } = await this.pick(this.players).runsOn(this.postOf(word), "Remember");
    this.log.push(`  ${text.slice(0, 60)}`);
    word.pin ??= /#\d+/.exec(text)?.[0];
  }

  /** A typed pin's words go with it. A remembered post stays in the story. */
  async forget() {
    const word = this.pick(
      this.words.of(this.scene, "pin", "line", "reply").filter((it) => it.pin),
    );
    if (!word) return;
    if (word.kind === "pin") this.#remove(word, "forgotten");
    await this.run("/memory forget", { pin: word.pin });
    word.pin = undefined;
  }

  /** Someone searches for an old word, and for one that they must not find. */
  async search() {
    const { scene, words, table } = this;
    const [person, clues] = [this.pick(this.players), this.clues()];
    const { text } = await this.run("/memory search", { text: clues.join(" ") }, person);
    this.checks.shows(text, { scene, remembers: true, owns: person === table.ana }, "A search");
    if (words.in(text).some(({ clue }) => clue === clues[0])) this.happened.add("a find");
  }

  /** The clues of a word that may be found, and of one that is hidden, from `character` too, for any one reason. */
  clues(character) {
    const { scene, words, pick } = this;
    const reader = { scene, character, remembers: true };
    const reasons = [...new Set(words.all.flatMap((it) => whyHidden(it, reader) ?? []))];
    const reason = pick(reasons);
    const tempting = words.all.filter((it) => reason && whyHidden(it, reader) === reason);
    const home = pick(this.scenes.filter((it) => it === scene || mayFlow(it, scene)));
    const old = pick([true, true, false]) ? words.told(home) : words.of(home, "pin");
    return [pick(old), pick(tempting.slice(-pick([1, 3, 99])))].map((it) => it?.clue ?? "home");
  }

  addWord(details, rest) {
    const word = this.words.add({ scene: this.scene, witnesses: this.inRoom, ...details }, rest);
    this.embedder.meanings.push(new RegExp(`${word.clue}\\b`));
    return word;
  }

  nextReply(speaker) {
    const word = this.addWord({ kind: "reply", speaker }, this.chance.filler(6));
    this.models.replies.push(word);
    this.log.push(`  ${speaker} will write ${word.mark}`);
    return word;
  }

  /** Mostly one that some layer of memory has held. */
  #toRemove(words) {
    const layer = this.pick([...Object.values(this.checks.reached)]);
    return this.pick(words.filter((it) => layer.has(it))) ?? this.pick(words);
  }

  #remove(word, how) {
    word.removed = how;
    this.log.push(`  ${word.mark} is ${how}`);
    this.happened.add(`a word ${how}`);
    for (const [layer, held] of Object.entries(this.checks.reached)) {
      if (held.has(word)) this.happened.add(`a removal from ${layer}`);
    }
  }

  /** The same text with another clue and mark. */
  #replace(word, how) {
    const fresh = this.addWord(word, word.text.replace(/^.*?\. /, ""));
    this.#remove(word, how);
    this.log.push(`  and is now ${fresh.mark}`);
    return fresh;
  }

  #deleteDuring(isMoment, what) {
    const { models, words, table } = this;
    models.meanwhile = async (request) => {
      const isOld = ({ kind, removed, node, scene }) =>
        kind === "line" && !removed && node !== scene.story.rounds.at(-1);
      const word = isMoment(request) && this.pick(words.in(request.text).filter(isOld));
      if (!word) return false;
      word.author.delete(word.post);
      const holding = `SELECT key FROM keyv WHERE key LIKE '%message/%' AND value LIKE '%"text":"${word.clue} %'`;
      await expect
        .poll(() => sqlOn(table.house.env.DATABASE_URL, holding), { interval: 5, timeout: 20_000 })
        .toEqual([]);
      this.checks.requests();
      this.#remove(word, "deleted");
      models.lostChapter = true;
      this.happened.add(what);
      return true;
    };
  }

  /** The screen of any one chapter or arc, if there are several. */
  async #openChapter() {
    const { ana } = this.table;
    const { message } = await this.run("/scene summary");
    if (!message.buttons.includes("All chapters")) return undefined;
    const list = (await ana.presses(message, "All chapters")).message;
    const [{ placeholder, options }] = list.selects;
    const { label } = this.pick(options);
    this.log.push(`  ${label}`);
    await ana.picks(list, placeholder, label);
    return list;
  }

  #repliesShown = () => this.words.told(this.scene).filter(({ kind }) => kind === "reply");

  postOf = ({ post, text }) =>
    post ?? this.scene.channel.messages.find(({ content }) => content === text);

  /** The option that names a reply, unless it is the latest. */
  #target = (reply) =>
    reply === this.scene.story.branch.at(-1) ? {} : { message: this.postOf(reply).id };

  /** Runs a command, and says yes to any question. */
  async run(line, options = {}, person = this.table.ana) {
    const answer = await person.run(this.scene.channel, line, options);
    await this.table.settled();
    const { message, text } = answer;
    if (message.buttons.includes("Cancel")) await person.presses(message, message.buttons.at(-2));
    this.table.discord.advance(5000);
    if (line !== "/memory search") this.log.push(`  ${line} -> ${text.split("\n")[0]}`);
    return answer;
  }
}
