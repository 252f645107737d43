import { field } from "../directing.ts";
import { editing } from "../editing.ts";
import { fragmentFile } from "../table.ts";
import { Game } from "./game.ts";

/** A game in which characters come and go, in three scenes of one campaign. One is in a private channel. */
export class CampaignGame extends Game {
  cast = ["Mirel", "Brask", "Odile"];

  async setUp() {
    const { guild, ana } = this.table;
    await ana.runs("/fragment import", { file: fragmentFile([editing("tidy"), field("beat")]) });
    guild.setPermissions(guild.everyone, ["ViewChannel", "ReadMessageHistory"]);
    const cellar = guild.addChannel("cellar");
    for (const member of [guild.bot, ...this.players]) cellar.allow(member, "ViewChannel");
    cellar.deny(guild.everyone, "ViewChannel");

    await this.startScene(cellar);
    await this.run("/campaign start name:Saga");
    Object.assign(this.scene, { isPrivate: true, inCampaign: true });
    for (const name of ["annex", "hall"]) {
      await this.startScene(guild.addChannel(name));
      await this.#joinOrLeave();
    }
    await this.#switchKnowledge();
  }

  /** A new take, an undo or an X-card may have left nobody to answer. */
  async make(move) {
    if (this.inRoom.length === 0) await this.#comeOrGo(this.pick(this.scene.cast));
    await super.make(move);
  }

  // Coming and going

  async comeOrGo() {
    const stays = this.pick(this.inRoom);
    await this.#comeOrGo(this.pick(this.scene.cast.filter((name) => name !== stays)));
    await this.make("play");
  }

  /** Between two lines of one round, someone enters and then answers, or else someone leaves. */
  async comeOrGoMidRound() {
    const entering = this.pick(this.scene.story.out);
    const [stays, leaving] = this.chance.shuffle(this.inRoom);
    await this.run("/scene set rounds:go");
    await this.play({
      speakers: [entering ?? stays],
      afterFirstLine: () => this.#comeOrGo(entering ?? leaving),
      close: () => this.run("/go"),
    });
    await this.run("/scene set rounds:quick");
    this.happened.add("a move in mid-round");
  }

  async joinLate() {
    if (this.scene.cast.includes("Odile")) return;
    this.scene.cast.push("Odile");
    await this.run("/cast add character:Odile");
    this.happened.add("a late join");
  }

  /** Some rounds are played in which all know everything, and may become one chapter. */
  async shareForAWhile() {
    await this.#switchKnowledge();
    for (const move of ["comeOrGo", "play", "play", "compress"]) await this.make(move);
    await this.#switchKnowledge();
  }

  /** A whisper asks for a word that its hearer must not know, and is answered in private. */
  async aside() {
    const [author, hearer] = [this.pick(this.players), this.pick(this.inRoom)];
    const asks = `What of ${this.clues(hearer).join(" and ")}?`;
    const { text } = this.addWord({ kind: "whisper", author, hearer }, asks);
    this.models.replies.push({ speaker: hearer, scene: this.scene, text: "Who can say?" });
    await this.run("/whisper", { character: hearer, text, answer: true }, author);
  }

  // The campaign

  /** A few moves are made in another scene. */
  async visit() {
    const home = this.scene;
    this.scene = this.pick(this.scenes.filter((it) => it !== home));
    const more = this.pick(["joinLate", "deleteLine", "xCard", "regenerate", "pin", "compress"]);
    for (const move of ["play", "comeOrGo", more]) await this.make(move);
    this.scene = home;
    await this.make("play");
  }

  /** Another scene is out of the campaign for two rounds. */
  async leaveForAWhile() {
    const [home, other] = [this.scene, this.scenes[1]];
    for (const _ of ["leaves", "joins"]) {
      this.scene = other;
      await this.#joinOrLeave();
      this.scene = home;
      for (const move of ["play", "play"]) await this.make(move);
    }
  }

  /** The owner searches as one character. */
  async searchAsCharacter() {
    const { scene } = this;
    const character = this.pick(scene.cast);
    const text = this.clues(character).join(" ");
    const found = await this.run("/memory search", { text, character });
    const reader = { scene, character, hears: [character], remembers: true };
    this.checks.shows(found.text, reader, `A search as ${character}`);
  }

  async #comeOrGo(character) {
    const { story } = this.scene;
    const isOut = story.out.includes(character);
    story.out = isOut ? story.out.filter((it) => it !== character) : [...story.out, character];
    await this.run(isOut ? "/cast enter" : "/cast exit", { character });
  }

  async #switchKnowledge() {
    this.scene.isWitnessed = !this.scene.isWitnessed;
    await this.run(`/scene set knowledge:${this.scene.isWitnessed ? "witnessed" : "shared"}`);
  }

  async #joinOrLeave() {
    this.scene.inCampaign = !this.scene.inCampaign;
    await this.run(this.scene.inCampaign ? "/campaign join campaign:Saga" : "/campaign leave");
  }
}
