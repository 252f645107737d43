// The one grammar of `/roll` and the `{{roll}}` macro:
//
//   sum      term, then any number of: + or -, term
//   term     [+ or -] product
//   product  value, then any number of: * value, or / number
//   value    dice, a number, or ( sum )
//   dice     [count] d, sides or % or F, [!], [kh k kl dh dl [count]], [>= > <= < = target]
//
// `adv` or `dis` may follow any value.

import { quoted, Refusal } from "../lib/refusal.ts";

export interface DiceLimits {
  dice: number;
  sides: number;
}

export interface DiceGroup {
  kind: "dice";
  count: number;
  /** A Fate die has three sides: -1, 0 and 1. */
  sides: number;
  fate: boolean;
  explodes: boolean;
  /** Which dice count: `kh` and `k` keep the highest, `kl` the lowest, `dh` and `dl` drop them. */
  keep?: { rule: string; count: number } | undefined;
  /** Makes it a pool, whose value is the number of dice that meet the target. */
  target?: { comparison: string; face: number } | undefined;
}

export type Formula =
  | DiceGroup
  | { kind: "number"; value: number }
  | { kind: "brackets" | "negative"; inner: Formula }
  | { kind: "operation"; operator: string; left: Formula; right: Formula };

export interface Notation {
  /** As it is shown: without spaces, and with any `adv` or `dis` last. */
  text: string;
  formula: Formula;
  isPool: boolean;
  /** What was typed after the formula. */
  rest: string;
}

/** Bounds how deep brackets can go, and how long a formula can be. */
const LENGTH_LIMIT = 100;

const DICE = /(\d*)d(\d+|%|f)(!?)(?:(kh|kl|k|dh|dl)(\d*))?(?:\s*([<>]=?|=)\s*(\d+))?/iy;
const NUMBER = /\d{1,9}/y;
/** The dash in `d20 - stealth` is no minus: it stands apart, before a word that is not dice. */
const PLUS_OR_MINUS = /\+|-(?! +(?!d[\d%]|df\b)\p{L})/iuy;
const ADVANTAGE = /(?:with )?(?:adv|dis(?:adv)?)(?:antage)?(?![\p{L}\p{N}'’])/iuy;

export const UNKNOWN_NOTATION = "is no dice notation that Troupe knows";

export const diceRefusal = (typed: string, why: string): Refusal =>
  new Refusal(`${quoted(typed)} ${why}. Try \`2d6+1\`, \`4d6kh3\` or \`1d20+5 adv stealth\`.`);

class NotationReader {
  readonly #typed: string;
  readonly #limits: DiceLimits;
  readonly #groups: DiceGroup[] = [];
  #at = 0;
  #text = "";
  #advantage: "adv" | "dis" | undefined;

  constructor(typed: string, limits: DiceLimits) {
    this.#typed = typed.trim();
    this.#limits = limits;
  }

  read(): Notation {
    if (this.#typed.length > LENGTH_LIMIT) this.#refuse(`is over ${LENGTH_LIMIT} characters long`);
    const formula = this.#sum();
    if (this.#groups.length === 0) this.#refuse("has no dice in it");
    const isPool = this.#groups.some(({ target }) => target);
    // `5+d20>=15` is meant as a comparison of the total, and would be rolled as 5 plus one success.
    const onlyPools = /^\(*\d*d/.test(this.#text) && this.#groups.every(({ target }) => target);
    if (isPool && !onlyPools) this.#refuse("mixes a sum with a count of successes");
    if (this.#advantage) this.#throwTwice(this.#advantage);
    const text = [this.#text.replaceAll("df", "dF"), this.#advantage].filter(Boolean).join(" ");
    return { text, formula, isPool, rest: this.#typed.slice(this.#at) };
  }

  #sum(): Formula {
    let left = this.#term();
    for (let sign = this.#take(PLUS_OR_MINUS); sign; sign = this.#take(PLUS_OR_MINUS)) {
      left = { kind: "operation", operator: sign[0], left, right: this.#term() };
    }
    return left;
  }

  #term(): Formula {
    const negative = this.#take(/[+-]/y)?.[0] === "-";
    const inner = this.#product();
    return negative ? { kind: "negative", inner } : inner;
  }

  #product(): Formula {
    let left = this.#value();
    for (let sign = this.#take(/[*/]/y); sign; sign = this.#take(/[*/]/y)) {
      const right = this.#value();
      if (sign[0] === "/" && (right.kind !== "number" || right.value === 0)) {
        this.#refuse("can only be divided by a number above 0");
      }
      left = { kind: "operation", operator: sign[0], left, right };
    }
    return left;
  }

  #value(): Formula {
    const value = this.#dice() ?? this.#number() ?? this.#brackets();
    const word = this.#skip(ADVANTAGE)?.[0];
    if (word && this.#advantage) this.#refuse("can have `adv` or `dis` only once");
    if (word) this.#advantage = /dis/i.test(word) ? "dis" : "adv";
    return value;
  }

  #number(): Formula | undefined {
    const digits = this.#take(NUMBER)?.[0];
    return digits === undefined ? undefined : { kind: "number", value: Number(digits) };
  }

  #brackets(): Formula {
    const inner = this.#take(/\(/y) && this.#sum();
    if (!inner || !this.#take(/\)/y)) this.#refuse(UNKNOWN_NOTATION);
    return { kind: "brackets", inner };
  }

  #dice(): DiceGroup | undefined {
    const match = this.#take(DICE);
    if (!match) return undefined;
    const [, many, size = "", mark, rule, howMany, comparison, face] = match;
    const fate = size.toLowerCase() === "f";
    const group: DiceGroup = {
      kind: "dice",
      count: Number(many || 1),
      sides: fate ? 3 : size === "%" ? 100 : Number(size),
      fate,
      explodes: mark === "!",
      keep: rule ? { rule: rule.toLowerCase(), count: Number(howMany || 1) } : undefined,
      target: comparison ? { comparison, face: Number(face) } : undefined,
    };
    this.#groups.push(group);
    this.#check(group);
    return group;
  }

  #check({ count, sides, fate, explodes, keep, target }: DiceGroup): void {
    const limits = this.#limits;
    const thrown = this.#groups.reduce((sum, group) => sum + group.count, 0);
    if (count < 1 || thrown > limits.dice) this.#refuse(`must roll 1 to ${limits.dice} dice`);
    if (sides < 1 || sides > limits.sides) this.#refuse(`needs dice of 1 to ${limits.sides} sides`);
    if (keep && (keep.count < 1 || keep.count > count)) {
      this.#refuse("keeps or drops dice that it does not roll");
    }
    if (explodes && (fate || sides === 1)) this.#refuse("has dice that cannot explode");
    if (target && (fate || target.face < 1 || target.face > sides)) {
      this.#refuse("compares each die with a number that is not on it");
    }
  }

  /** Advantage throws the d20 twice or, if there is none, the first die. */
  #throwTwice(advantage: "adv" | "dis"): void {
    const group = this.#groups.find(({ sides }) => sides === 20) ?? this.#groups[0];
    if (group?.count !== 1 || group.keep || group.explodes) {
      this.#refuse(`needs one plain die for \`${advantage}\`, such as \`d20\``);
    }
    group.count = 2;
    group.keep = { rule: advantage === "adv" ? "kh" : "kl", count: 1 };
  }

  /** Moves past a sticky pattern, if it is what comes next after any spaces. */
  #skip(pattern: RegExp) {
    pattern.lastIndex = this.#typed.length - this.#typed.slice(this.#at).trimStart().length;
    const match = pattern.exec(this.#typed);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  /** As `#skip`, and adds the match to the formula's text. */
  #take(pattern: RegExp) {
    const match = this.#skip(pattern);
    this.#text += match?.[0].replace(/\s/g, "").toLowerCase() ?? "";
    return match;
  }

  #refuse(why: string): never {
    throw diceRefusal(this.#typed, why);
  }
}

/** Reads the formula that a text starts with. Throws a Refusal if there is none within the limits. */
export const readNotation = (typed: string, limits: DiceLimits): Notation =>
  new NotationReader(typed, limits).read();
