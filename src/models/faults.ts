import { ModelError, type ModelFault } from "./chat.ts";
import { isObject, parseJson } from "./json.ts";

interface Details {
  status?: number | undefined;
  /** Whether the same request may succeed later. */
  passing?: boolean;
  retryAfterMs?: number | undefined;
  complaint?: string;
}

/** A fault with what the client needs to recover from it. */
export class EndpointError extends ModelError {
  readonly passing: boolean;
  readonly retryAfterMs: number | undefined;
  /** The provider's words may quote the key or the story. A private field never reaches a log. */
  readonly #complaint: string;

  constructor(fault: ModelFault, message: string, details: Details = {}) {
    super(fault, message, details.status);
    this.passing = details.passing ?? false;
    this.retryAfterMs = details.retryAfterMs;
    this.#complaint = details.complaint ?? "";
  }

  mentions(pattern: RegExp): boolean {
    return pattern.test(this.#complaint);
  }
}

const OVERFLOW =
  /context[_ ]length[_ ]exceeded|maximum (context|prompt) length|prompt is too long|input token count|exceeds? (the )?(available |model's )?context|exceed_context_size|greater than the context length|context size has been exceeded/i;
const NO_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance/i;
const BAD_KEY =
  /api[_ ]key[_ ](not valid|invalid|expired)|(valid|incorrect)[_ ]api[_ ]key|missing (or invalid )?authorization/i;
const FILTERED = /content[_ ](filter|policy|management policy)|moderation|flagged/i;
const UNKNOWN_MODEL =
  /model[_ ]not[_ ](found|exist)|(invalid|unknown|no such|not a valid)[_ ]model|\bmodels?\b\W+(\S+ )?(is |was )?(not found|does not exist)/i;

/** An endpoint that takes no tools at all, however they are asked for. */
export const NO_TOOLS = /support (tools|tool use|function calling)|tools param requires/i;
export const ABOUT_TOOLS = /tool|function.?call|response_format|json.?schema|grammar/i;

export const filtered = (status?: number) =>
  new EndpointError("filtered", "The provider's content filter blocked this request.", { status });

export const brokenOff = () =>
  new EndpointError("unreachable", "The connection to the model broke off mid-answer.", {
    passing: true,
  });

export const notTheProtocol = () =>
  new EndpointError(
    "bad_response",
    "The model's address answered, but not as an OpenAI-compatible API does.",
  );

/** Reads an error response. The body goes before the status, which providers use loosely. */
export function httpFault(status: number, body: string, retryAfterMs?: number): EndpointError {
  const complaint = complaintIn(parseJson(body) ?? body);
  const says = (pattern: RegExp) => pattern.test(complaint);
  const fault = (kind: ModelFault, cause: string, passing = false) =>
    new EndpointError(kind, `${cause} (HTTP ${status}).`, {
      status,
      passing,
      retryAfterMs,
      complaint,
    });

  if (status === 402 || says(NO_CREDIT)) {
    return fault("no_credit", "The model's account is out of credit");
  }
  // No wait helps a request that is larger than a whole minute's allowance, but trimming does.
  if (status === 429 && says(/request too large/i)) {
    return fault("overflow", "The prompt is longer than the model's account allows in a minute");
  }
  if (status === 429) return fault("rate_limited", "The model is getting too many requests", true);
  if (status === 413 || says(OVERFLOW)) {
    return fault("overflow", "The prompt is longer than the model's context");
  }
  if (status < 500 && says(FILTERED)) return filtered(status);
  if (status === 401 || status === 403 || says(BAD_KEY)) {
    return fault("unauthorized", "The model's server wants a valid API key with access to it");
  }
  // OpenRouter turns tools down with a 404, and llama.cpp with a 500.
  if (says(NO_TOOLS) || (status === 404 && says(/tool_choice|requested parameters/i))) {
    return fault("rejected", "The model does not take tools as they were sent");
  }
  if (status === 408) return fault("timeout", "The model's server timed out", true);
  if (status >= 500) return fault("server_error", "The model's server failed", status !== 501);
  if (status === 404 && says(/data policy/i)) {
    return fault("filtered", "The account's privacy settings rule out every provider of the model");
  }
  if (says(UNKNOWN_MODEL) || (status === 404 && says(/\bmodel\b|no endpoints found/i))) {
    return fault("unknown_model", "The model's server has no model of that name");
  }
  if (status === 404 || status === 405) {
    return fault("unreachable", "There is no OpenAI-compatible API at the model's address");
  }
  if (status < 400) return fault("unreachable", "The model's address redirects to another one");
  return fault("rejected", "The model's server rejected the request");
}

/** Reads an error that arrived inside an HTTP 200. */
export function embeddedFault(error: unknown): EndpointError {
  const codes = isObject(error) ? [error.code, error.status].map(Number) : [];
  const body = JSON.stringify(error ?? "");
  const guess = /rate.?limit/i.test(body) ? 429 : /invalid_request/i.test(body) ? 400 : 500;
  return httpFault(codes.find((code) => code >= 400 && code < 600) ?? guess, body);
}

/** Where an error quotes our request or the model's own words, which may say anything. */
const QUOTATIONS = ["input", "flagged_input", "body", "request", "failed_generation"];

/** Every string in an error body, whatever its shape, except its quotations. */
function complaintIn(value: unknown, depth = 0): string {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value === null || depth > 8) return "";
  return Object.entries(value)
    .filter(([key]) => !QUOTATIONS.includes(key))
    .map(([, inner]) => complaintIn(inner, depth + 1))
    .join("\n");
}

const NETWORK_FAULTS: [code: RegExp, message: string, passing: boolean][] = [
  [/ECONNREFUSED/, "Nothing is listening at the model's address.", true],
  [/ENOTFOUND|EAI_AGAIN/, "The host name in the model's address was not found.", true],
  [/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/, "The model's server has an untrusted certificate.", false],
  [/ERR_SSL|EPROTO/, "The model's server does not speak https at that address.", false],
  [/CONNECT_TIMEOUT|ETIMEDOUT/, "The model's server did not accept the connection in time.", true],
  [/ECONNRESET|EPIPE|UND_ERR_SOCKET/, "The model's server hung up without answering.", true],
];

export function networkFault(error: unknown): ModelError {
  // A dispatcher that guards addresses words its own refusal.
  if (error instanceof ModelError) return error;
  const code = isObject(error) ? String(error.code) : "";
  const [, message = "The model's server could not be reached.", passing = true] =
    NETWORK_FAULTS.find(([pattern]) => pattern.test(code)) ?? [];
  return new EndpointError("unreachable", message, { passing });
}
