import { isObject } from "../../models/http/json.ts";
import type { ObjectSchema, Schema } from "./schema.ts";

/** The quotes, comma and indentation around a value. */
const PUNCTUATION = 8;

const LONGEST_NUMBER = 24;

/** `tightenSchema` stops at these bounds, below which an answer is useless. */
const FEWEST_ITEMS = 2;
const FEWEST_CHARACTERS = 160;

/** The length in characters of the longest answer that a schema allows. */
export function longestAnswer(schema: Schema): number {
  if (schema.type === "array") return PUNCTUATION + schema.maxItems * longestAnswer(schema.items);
  if (schema.type === "object") {
    return Object.entries(schema.properties).reduce(
      (sum, [key, value]) => sum + key.length + PUNCTUATION + longestAnswer(value),
      PUNCTUATION,
    );
  }
  if (schema.type === "number") return PUNCTUATION + LONGEST_NUMBER;
  if (schema.enum) return PUNCTUATION + Math.max(...schema.enum.map(({ length }) => length));
  return PUNCTUATION + schema.maxLength;
}

/** The length in characters of the longest single text that a schema allows. */
export function longestText(schema: Schema): number {
  if (schema.type === "array") return longestText(schema.items);
  if (schema.type !== "object") return longestAnswer(schema) - PUNCTUATION;
  return Math.max(0, ...Object.values(schema.properties).map(longestText));
}

/** The schema with its bounds halved until any answer fits in `characters`, or they can fall no more. */
export function tightenSchema(schema: ObjectSchema, characters: number): ObjectSchema {
  const tighter = halvedObject(schema);
  const longest = longestAnswer(tighter);
  const done = longest <= characters || longest === longestAnswer(schema);
  return done ? tighter : tightenSchema(tighter, characters);
}

const half = (bound: number, least: number) =>
  Math.min(bound, Math.max(least, Math.floor(bound / 2)));

function halvedObject(schema: ObjectSchema): ObjectSchema {
  const entries = Object.entries(schema.properties).map(([key, value]) => [key, halved(value)]);
  return { ...schema, properties: Object.fromEntries(entries) };
}

function halved(schema: Schema): Schema {
  if (schema.type === "object") return halvedObject(schema);
  if (schema.type === "array") {
    const maxItems = half(schema.maxItems, FEWEST_ITEMS);
    return { ...schema, items: halved(schema.items), maxItems };
  }
  if (schema.type === "number" || schema.enum) return schema;
  return { ...schema, maxLength: half(schema.maxLength, FEWEST_CHARACTERS) };
}

/**
 * A grammar ends a text at its `maxLength`, in mid-word. Gives the answer with null for each text
 * of just that length, and adds those texts to `cutOff`.
 */
export function withoutCutTexts(value: unknown, schema: Schema, cutOff: string[]): unknown {
  if (schema.type === "array" && Array.isArray(value)) {
    return value.map((item) => withoutCutTexts(item, schema.items, cutOff));
  }
  if (schema.type === "object" && isObject(value)) {
    const inner = new Map(Object.entries(schema.properties));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        const own = inner.get(key);
        return [key, own ? withoutCutTexts(item, own, cutOff) : item];
      }),
    );
  }
  if (schema.type !== "string" || typeof value !== "string") return value;
  if (value === "" || [...value].length !== schema.maxLength) return value;
  cutOff.push(value);
  return null;
}
