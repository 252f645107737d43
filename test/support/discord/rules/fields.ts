import { z } from "zod";
import { invalidBody } from "./referee.ts";

export function parseBody(schema, body) {
  const result = schema.safeParse(body);
  if (!result.success) throw invalidBody(result.error.issues);
  return result.data;
}

/** Lengths are UTF-16 units, the stricter reading of Discord's "characters". */
export const text = (max) =>
  z
    .string()
    .refine((value) => value.length <= max, `Must be ${max} or fewer in length.`)
    .refine((value) => value.isWellFormed(), "Holds half of a surrogate pair.");

export const filledText = (max) =>
  text(max).refine((value) => value.trim() !== "", "This field is required.");

export const between = (min, max) => z.int().min(min).max(max);

export const snowflake = z.string().regex(/^\d{17,20}$/, "Value is not a snowflake.");

export const webUrl = text(2048).refine(
  (value) => /^https?:\/\/\S+$/.test(value) && URL.canParse(value),
  "Not a well formed http or https URL.",
);

export const mediaUrl = z.union([webUrl, z.string().startsWith("attachment://")]);

export const allDifferent = (values) => new Set(values).size === values.length;
