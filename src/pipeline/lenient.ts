import { tryParseJson } from "../models/http/json.ts";

// Small models give tool arguments the wrong types. These functions read what was clearly meant.

const isNumbers = (list: unknown[]) =>
  list.length > 0 && list.every((item) => typeof item === "number");

/** A list may come as JSON text, or as a lone item. Numbers such as "[3, 5]" are one text. */
export function asList(value: unknown): unknown[] {
  if (typeof value !== "string") return Array.isArray(value) ? value : [value];
  const list = tryParseJson(value);
  return Array.isArray(list) && !isNumbers(list) ? list : [value];
}

/** What a model writes, as text, where it means to give nothing. */
const NOTHING = /^(|null|undefined|\{\s*\}|\[\s*\]|""|'')$/;

const isNothing = (item: unknown) =>
  item === undefined || item === null || (typeof item === "string" && NOTHING.test(item.trim()));

/** True for a value that says nothing, as opposed to one that cannot be read. */
export const isBlank = (value: unknown): boolean => asList(value).every(isNothing);

/** A list's texts that are not blank. Its numbers and booleans are filler, and are dropped. */
export const asTexts = (value: unknown): string[] =>
  asList(value).flatMap((item) =>
    typeof item === "string" && !isNothing(item) ? item.trim() : [],
  );

/** One text, or empty. A number on its own is a value, such as a count of hit points. */
export const asText = (value: unknown, separator = "; "): string =>
  typeof value === "number" ? String(value) : asTexts(value).join(separator);
