import { createHash } from "node:crypto";

/** Numbers in [0, 1) that depend on the seed alone (the sfc32 generator). Not for secrets. */
export function seededDice(seed: string): () => number {
  const hash = createHash("sha256").update(seed).digest();
  let a = hash.readInt32LE(0);
  let b = hash.readInt32LE(4);
  let c = hash.readInt32LE(8);
  let counter = hash.readInt32LE(12);
  return () => {
    const drawn = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + drawn) | 0;
    return (drawn >>> 0) / 2 ** 32;
  };
}

const DICE_LIMIT = 1000;
const FORMULA = /^(?:(\d{0,4})d)?(\d{1,9})(?: ?([+-]) ?(\d{1,9}))?$/i;

/** The total of `2d6+1`, `d20` or a bare `20`; undefined for anything else. */
export function rollFormula(formula: string, dice: () => number): number | undefined {
  const match = FORMULA.exec(formula.trim());
  if (!match) return undefined;
  const count = Number(match[1] || 1);
  const sides = Number(match[2]);
  if (count < 1 || count > DICE_LIMIT || sides < 1) return undefined;
  let total = match[3] ? Number(`${match[3]}${match[4]}`) : 0;
  for (let die = 0; die < count; die++) total += 1 + Math.floor(dice() * sides);
  return total;
}
