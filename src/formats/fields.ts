import { oneLine } from "../lib/text.ts";

/** A JSON object whose values have not been checked yet. */
export type Fields = Record<string, unknown>;

export function without(fields: Fields, ...keys: string[]): Fields {
  const rest = { ...fields };
  for (const key of keys) delete rest[key];
  return rest;
}

export const isEmpty = (value: unknown): boolean =>
  !value || (typeof value === "object" && Object.keys(value).length === 0);

export const cleanName = (name: string): string => oneLine(name.replace(/\p{Cc}/gu, " "));
