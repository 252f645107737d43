// Tool schemas give shapes alone. What a key means rides in the last message, where it can change
// without costing the cache.

export const TEXT = { type: "string" };
export const TEXTS = { type: "array", items: TEXT };

export const objectOf = (properties: Record<string, unknown>, ...required: string[]) => ({
  type: "object",
  properties,
  ...(required.length > 0 ? { required } : {}),
});
