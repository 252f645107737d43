// Small models get the types of their arguments wrong. These read what they meant.

/** A list may come as JSON text, or as its one item bare. */
export function asList(value: unknown): unknown[] {
  if (typeof value === "string" && value.trim().startsWith("[")) {
    try {
      return asList(JSON.parse(value));
    } catch {
      return [value];
    }
  }
  return Array.isArray(value) ? value : [value];
}

const isScalar = (value: unknown) => ["string", "number", "boolean"].includes(typeof value);

/** The texts in a list that are not blank. */
export const asTexts = (value: unknown): string[] =>
  asList(value)
    .filter(isScalar)
    .map((item) => String(item).trim())
    .filter(Boolean);

/** One text, or empty. */
export const asText = (value: unknown, separator = "; "): string =>
  typeof value === "string" ? value.trim() : asTexts(value).join(separator);

/** True for a value that says nothing, as opposed to one that cannot be read. */
export const isBlank = (value: unknown): boolean =>
  asList(value).every(
    (item) => item === undefined || item === null || (typeof item === "string" && !item.trim()),
  );
