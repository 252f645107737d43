import { quoted, Refusal } from "../lib/refusal.ts";

const DICE_LIMIT = 100;
const SIDES_LIMIT = 10_000;
const TERM = /^([+-]?)(?:(\d*)d(\d+|%)(?:(kh|kl|k|dh|dl)(\d*))?|(\d{1,6}))$/;

export interface RollTerm {
  sign: 1 | -1;
  /** A plain number has no dice. */
  dice: { face: number; kept: boolean }[];
  value: number;
}

export interface Roll {
  formula: string;
  terms: RollTerm[];
  total: number;
}

/** The places of the dice that count: `kh` and `k` keep the highest, `kl` the lowest, `d…` drops. */
function keptPlaces(faces: readonly number[], rule: string | undefined, count: number): number[] {
  const rising = [...faces.keys()].sort((a, b) => (faces[a] ?? 0) - (faces[b] ?? 0));
  const from = { k: -count, kh: -count, dl: count }[rule ?? ""];
  const to = { kl: count, dh: -count }[rule ?? ""];
  return rising.slice(from, to);
}

/** Rolls usual notation, such as `2d6+1`, `4d6kh3` or `d%`. */
export function roll(typed: string, dice: () => number): Roll {
  const formula = typed
    .toLowerCase()
    .replace(/\s*([+-])\s*/g, "$1")
    .trim();
  const refuse = (why: string) =>
    new Refusal(`${quoted(typed)} ${why}. Try \`2d6+1\`, \`4d6kh3\` or \`d%\`.`);
  let thrown = 0;

  const terms = formula.split(/(?=[+-])/).map((text): RollTerm => {
    const match = TERM.exec(text);
    if (!match) throw refuse("is no dice notation that Troupe knows");
    const [, minus, many, size, rule, howMany, plain] = match;
    const sign = minus === "-" ? -1 : 1;
    if (plain) return { sign, dice: [], value: Number(plain) };

    const count = Number(many || 1);
    const sides = size === "%" ? 100 : Number(size);
    const affected = Number(howMany || 1);
    thrown += count;
    if (count < 1 || thrown > DICE_LIMIT) throw refuse(`must roll 1 to ${DICE_LIMIT} dice`);
    if (sides < 1 || sides > SIDES_LIMIT) throw refuse(`needs dice of 1 to ${SIDES_LIMIT} sides`);
    if (rule && (affected < 1 || affected > count)) {
      throw refuse("keeps or drops dice that it does not roll");
    }
    const faces = Array.from({ length: count }, () => 1 + Math.floor(dice() * sides));
    const kept = keptPlaces(faces, rule, affected);
    return {
      sign,
      dice: faces.map((face, place) => ({ face, kept: kept.includes(place) })),
      value: kept.reduce((sum, place) => sum + (faces[place] ?? 0), 0),
    };
  });
  if (thrown === 0) throw refuse("has no dice in it");
  return { formula, terms, total: terms.reduce((sum, { sign, value }) => sum + sign * value, 0) };
}
