import { z } from "zod";

/** How far from 0 a number may be, whatever its own bounds. */
export const NUMBER_LIMIT = 1_000_000_000_000;
const MOST_DECIMALS = 6;

/** An amount to add, and the bounds that held when it was given. */
export const sumSchema = z.object({
  amount: z.number(),
  min: z.number().nullable(),
  max: z.number().nullable(),
});

type Sum = z.infer<typeof sumSchema>;
export type Bounds = Pick<Sum, "min" | "max">;

/** Adding 0 turns -0 into 0. */
const rounded = (value: number, decimals: number) => Number(value.toFixed(decimals)) + 0;

/**
 * Reads a text that is one number and nothing else, with any of the signs that people and models
 * type. A comma is not read, since "1,500" is two different numbers in different countries.
 */
export function parseNumber(text: string): number | undefined {
  const plain = text
    .replace(/[\uff0b-\uff19]/g, (fullWidth) => fullWidth.normalize("NFKC"))
    .trim()
    .replace(/^[−‐‒–—]/, "-")
    .replace(/^([+-]) /, "$1");
  const isNumber = /^[+-]?(?:\d{1,20}(?:\.\d+)?|\.\d+)$/.test(plain);
  return isNumber ? rounded(Number(plain), MOST_DECIMALS) : undefined;
}

export const heldTo = ({ min, max }: Bounds, value: number): number =>
  Math.min(Math.max(value, min ?? -NUMBER_LIMIT), max ?? NUMBER_LIMIT);

const decimalsOf = (value: number) => String(value).split(".")[1]?.length ?? 0;

/** Adds an amount within its bounds. `heldAt` is the bound that stopped it, if one did. */
export function addUp(from: number, sum: Sum) {
  const decimals = Math.min(Math.max(decimalsOf(from), decimalsOf(sum.amount)), MOST_DECIMALS);
  const total = rounded(from + sum.amount, decimals);
  const held = heldTo(sum, total);
  const heldAt = held !== total && (held > total ? "minimum" : "maximum");
  return { value: rounded(held, MOST_DECIMALS), heldAt };
}

/** The bounds in words, such as "from 0 to 10". Empty if there are none. */
function boundsText({ min, max }: Bounds): string {
  if (min !== null && max !== null) return `from ${min} to ${max}`;
  if (min !== null) return `of at least ${min}`;
  return max === null ? "" : `of at most ${max}`;
}

export const aNumberWithin = (bounds: Bounds): string => `a number ${boundsText(bounds)}`.trim();

/** Why a typed text cannot be the number's value. It reads on from "It" or a field's label. */
export function problemWithNumber(bounds: Bounds, text: string): string | undefined {
  const value = parseNumber(text);
  if (value !== undefined && heldTo(bounds, value) === value) return undefined;
  const isHuge = value !== undefined && Math.abs(value) > NUMBER_LIMIT;
  const { min, max } = bounds;
  const range = isHuge ? { min: min ?? -NUMBER_LIMIT, max: max ?? NUMBER_LIMIT } : bounds;
  return `must be ${aNumberWithin(range)}${value === undefined ? ", in digits alone" : ""}`;
}
