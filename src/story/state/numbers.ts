/** How far from 0 a number may be, whatever its own bounds. Sums are exact well past it. */
export const NUMBER_LIMIT = 1_000_000_000_000;
const MOST_DECIMALS = 6;

export interface Bounds {
  min: number | null;
  max: number | null;
}

/** Adding 0 turns -0 into 0. */
const rounded = (value: number, decimals: number) => Number(value.toFixed(decimals)) + 0;

/**
 * Reads a text that is one number and nothing else, with any of the signs that people and models
 * type. A comma is not read, since "1,500" is two different numbers in different countries.
 */
export function parseNumber(text: string): number | undefined {
  const plain = text
    .normalize("NFKC")
    .trim()
    .replace(/^[−‐‒–—]/, "-")
    .replace(/^([+-]) /, "$1");
  if (!/^[+-]?(?:\d+(?:\.\d+)?|\.\d+)$/.test(plain)) return undefined;
  return rounded(Number(plain), MOST_DECIMALS);
}

export const heldTo = ({ min, max }: Bounds, value: number): number =>
  Math.min(Math.max(value, min ?? -NUMBER_LIMIT), max ?? NUMBER_LIMIT);

/** The bounds in words, such as "from 0 to 10". Empty if there are none. */
export function boundsText({ min, max }: Bounds): string {
  if (min !== null && max !== null) return `from ${min} to ${max}`;
  if (min !== null) return `of at least ${min}`;
  return max === null ? "" : `of at most ${max}`;
}

/** Why a typed text cannot be the number's value. It reads on from "It" or a field's label. */
export function problemWithNumber(bounds: Bounds, text: string): string | undefined {
  const value = parseNumber(text);
  if (value !== undefined && heldTo(bounds, value) === value) return undefined;
  const isHuge = value !== undefined && Math.abs(value) > NUMBER_LIMIT;
  const range = boundsText(
    isHuge ? { min: bounds.min ?? -NUMBER_LIMIT, max: bounds.max ?? NUMBER_LIMIT } : bounds,
  );
  return range ? `must be a number ${range}` : "must be a number, such as 7 or -2.5";
}
