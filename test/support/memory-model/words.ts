import { seededDice } from "../../../src/story/dice.ts";

/** So few that each is common, and no search is led by one. */
const FILLER =
  `rain road lantern river bread horse bridge smoke window market coat field stone boat hill
  gate kettle rope candle orchard cold slow wet grey quiet heavy past under beside toward`.split(
    /\s+/,
  );

/** Settles every choice of one game. */
export class Chance {
  constructor(seed) {
    this.draw = seededDice(String(seed));
  }

  pick = (items) => items[Math.floor(this.draw() * items.length)];

  shuffle = (items) =>
    items
      .map((item) => [this.draw(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);

  /** Sentences that take up room, and that no guard takes for a loop or a repeat. */
  filler = (sentences) =>
    Array.from(
      { length: sentences },
      () => `The ${this.shuffle(FILLER).slice(0, 9).join(" ")}.`,
    ).join(" ");
}

/**
 * Every word that a game has put into a story. A word's `mark` is written once, so wherever it turns
 * up, it came from there. Its `clue` stands beside it, and is what players ask for.
 *
 * A word also has its `kind` (line, reply, whisper or pin), its `scene`, and where they apply: the
 * `node` of the naive story that it hangs on, its `author`, its `post`, the one character who is its
 * `hearer`, the `witnesses` who were in the room, and how it was `removed`.
 */
export class Words {
  all = [];

  add(details, rest) {
    const number = this.all.length;
    const [clue, mark] = [`clue${number}`, `mark${number}`];
    const word = { ...details, clue, mark, text: `${clue} ${mark}. ${rest}` };
    this.all.push(word);
    return word;
  }

  /** The words whose marks are in a text. */
  in(text) {
    return [...new Set(text.match(/(?<=mark)\d+/g))].map((number) => this.all[number]);
  }

  /** The words that a Director's cue or field in this text hints at. */
  hintedIn(text) {
    return [...new Set(text.match(/(?<=hint)\d+/g))].map((number) => this.all[number]);
  }

  /** The words of these kinds that a scene still has, on any branch. */
  of(scene, ...kinds) {
    return this.all.filter((it) => it.scene === scene && !it.removed && kinds.includes(it.kind));
  }

  /** The lines and replies of a scene's active branch, up to but without the node `before`. */
  told(scene, before) {
    const { branch } = scene.story;
    const nodes = before ? branch.slice(0, branch.indexOf(before)) : branch;
    return this.of(scene, "line", "reply").filter(({ node }) => nodes.includes(node));
  }
}

/** Whether one scene remembers another. */
export const mayFlow = (from, to) =>
  Boolean(from.inCampaign && to.inCampaign && (!from.isPrivate || to.isPrivate));

/** Whether a character has missed a word, and must not know it in `scene`. */
export function isMissed(word, character, scene) {
  const isToldToThem =
    word.hearer === character || (word.always && word.scene.cast.includes(character));
  const knowsAll = word.scene === scene && !scene.isWitnessed;
  return !knowsAll && !isToldToThem && !word.witnesses.includes(character);
}

/**
 * Why a reader must not be shown a word, if they must not. A reader has a `scene`, unless they serve
 * every scene and branch, and `hears` the secrets that were told to some characters. One who `owns` the
 * scene may find every pin, and one who `remembers` may find the campaign's other scenes. A reader who
 * writes for a `character` knows no more than they do.
 */
export function whyHidden(word, { scene, hears = [], owns, remembers, character }) {
  if (word.removed) return word.removed;
  const knows = hears.includes(word.hearer) || (owns && word.kind === "pin");
  if (word.hearer && !knows) return `for ${word.hearer} alone`;
  if (!scene) return undefined;
  const crosses = remembers && word.kind !== "whisper" && mayFlow(word.scene, scene);
  if (word.scene !== scene && !crosses) return "in another scene";
  if (word.node && !word.scene.story.branch.includes(word.node)) return "on another branch";
  if (!character || !isMissed(word, character, scene)) return undefined;
  return word.scene === scene ? "not witnessed" : "not witnessed in another scene";
}
