import { ABOUT_TOOLS, type EndpointError } from "../http/faults.ts";

/** Fields that a complaint may speak of by other words than their name. */
const SPOKEN_OF: Record<string, RegExp> = {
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
export interface Drop {
  fields: string[];
  lasting: boolean;
}

export function fieldsToDrop(error: EndpointError, optional: readonly string[]): Drop | undefined {
  if (error.fault !== "rejected") return undefined;
  const field = optional.find((name) =>
    error.mentions(SPOKEN_OF[name] ?? new RegExp(`\\b${name}\\b`, "i")),
  );
  if (field === undefined) return undefined;
  // The cap's value is at fault, not its name: this once, the endpoint's own limit will do.
  if (CAP_FIELDS.includes(field) && !error.mentions(UNKNOWN_FIELD)) {
    return { fields: CAP_FIELDS, lasting: false };
  }
  return { fields: [field], lasting: true };
}

/** A router may pass on no more of an upstream's complaint than that there was one. */
export const mayRefuseMarkers = (error: EndpointError): boolean =>
  error.fault === "rejected" && !error.mentions(ABOUT_TOOLS);
