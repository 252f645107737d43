import { ABOUT_TOOLS, type EndpointError } from "../http/faults.ts";
import { CAP_FIELDS } from "./dialects.ts";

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

const UNKNOWN_FIELD = /unsupported|not supported|unknown|unrecognized|extra|not permitted|instead/i;

/**
 * What to leave out of the next try, and whether that is `lasting` for later requests too.
 * `unprovenMarkers` are the cache markers' fields, until the endpoint has accepted some.
 */
export function fieldsToDrop(
  error: EndpointError,
  optional: readonly string[],
  unprovenMarkers: string[] = [],
) {
  if (error.fault !== "rejected") return undefined;
  const field = optional.find((name) =>
    error.mentions(FIELD_ALIASES[name] ?? new RegExp(`\\b${name}\\b`, "i")),
  );
  if (field === undefined) {
    // Routers hide their upstream's error text, so any vague rejection may be about markers.
    const suspect = unprovenMarkers.length > 0 && !error.mentions(ABOUT_TOOLS);
    return suspect ? { fields: unprovenMarkers, lasting: true } : undefined;
  }
  // If the cap's value was refused, not its name, only this request goes without a cap.
  const onlyValue = CAP_FIELDS.includes(field) && !error.mentions(UNKNOWN_FIELD);
  return { fields: onlyValue ? CAP_FIELDS : [field], lasting: !onlyValue };
}
