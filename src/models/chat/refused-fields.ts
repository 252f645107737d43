import { ABOUT_TOOLS, type EndpointError } from "../http/faults.ts";

/** The other words by which an error may refer to a field. */
const FIELD_ALIASES: Record<string, RegExp> = {
  reasoning: /reasoning|thinking/i,
  reasoning_effort: /reasoning|thinking/i,
  chat_template_kwargs: /chat_template_kwargs|enable_thinking/i,
  cache_control: /cache_control|cached ?content|caching/i,
  max_completion_tokens: /max_(completion_|output_)?tokens/i,
  stream_options: /stream_options|include_usage/i,
  stream: /\bstream(ing)?\b/i,
};

const CAP_FIELDS = ["max_tokens", "max_completion_tokens"];

const UNKNOWN_FIELD = /unsupported|not supported|unknown|unrecognized|extra|not permitted|instead/i;

/** What to leave out of the next try, and whether that holds for later requests too. */
interface DroppedFields {
  fields: string[];
  lasting: boolean;
}

export function fieldsToDrop(
  error: EndpointError,
  optional: readonly string[],
): DroppedFields | undefined {
  if (error.fault !== "rejected") return undefined;
  const field = optional.find((name) =>
    error.mentions(FIELD_ALIASES[name] ?? new RegExp(`\\b${name}\\b`, "i")),
  );
  if (field === undefined) return undefined;
  // The cap's value was refused, not its name, so only this request goes without a cap.
  if (CAP_FIELDS.includes(field) && !error.mentions(UNKNOWN_FIELD)) {
    return { fields: CAP_FIELDS, lasting: false };
  }
  return { fields: [field], lasting: true };
}

/** Routers hide their upstream's error text, so any vague rejection may be about markers. */
export function markersToDrop(error: EndpointError, fields: string[]): DroppedFields | undefined {
  const suspect = fields.length > 0 && error.fault === "rejected" && !error.mentions(ABOUT_TOOLS);
  return suspect ? { fields, lasting: true } : undefined;
}
