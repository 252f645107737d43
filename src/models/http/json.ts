export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Models sometimes encode their arguments twice, or fence them. */
export function asObject(value: unknown): Record<string, unknown> | undefined {
  if (typeof value !== "string") return isObject(value) ? value : undefined;
  return asObject(tryParseJson(value) ?? tryParseJson(value.replace(/^```\w*|```$/g, "")));
}
