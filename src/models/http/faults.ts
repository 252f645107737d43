import { formatNumber } from "../../lib/text.ts";
import { ModelError, type ModelFault } from "../model.ts";
import { isObject, tryParseJson } from "./json.ts";

interface Details {
  status?: number;
  /** Whether the same request may succeed later. */
  retryable?: boolean;
  retryAfterMs?: number;
  /** The server is not broken, and will take the request once it is ready. */
  waitingFor?: "loading" | "busy";
  /** What a refusal says of the context's size and the prompt's, in tokens. */
  sizes?: { context?: number; prompt?: number };
}

/** A `ModelError` with the details that the client needs to recover from it. */
export class EndpointError extends ModelError {
  readonly details: Details;
  /** The provider's words may quote the key or the story. A private field never reaches a log. */
  readonly #errorText: string;

  constructor(fault: ModelFault, message: string, details: Details = {}, errorText = "") {
    super(fault, message, details.status);
    this.details = details;
    this.#errorText = errorText;
  }

  mentions(pattern: RegExp): boolean {
    return pattern.test(this.#errorText);
  }

  /** The provider's error text. It may quote the key or the prompt: for `doctor` alone. */
  providersWords(): string {
    return this.#errorText;
  }
}

/** Known wordings of "prompt too long". `ModelError.mayBeOverflow` covers the rest. */
const OVERFLOW =
  /context[_ ](length|size|window|limit)|exceeds? (the )?(available |model's )?context|context (the )?overflow|maximum (prompt|model|sequence) length|(prompt|input|request) is too long|input token count|too many (input )?tokens|reduce the length of the messages|\bn_ctx\b|max_(seq|model)_len/i;
const STATED_CONTEXT = [
  /(?:context (?:length|size|window)|\bn_ctx|maximum (?:prompt|model) length|tokens allowed)(?: is| of)?(?: only)?[ :(]+(\d+)/i,
  /(\d+) maximum/,
];
/** llama.cpp says this when its slots' prompts together fill the context that they share. */
export const SHARED_CONTEXT_FULL = /context size has been exceeded/i;
/** Groq refuses a whole request when the model's own call or JSON is malformed. */
export const BAD_GENERATION = /tool_use_failed|json_validate_failed/;
const LOADING = /loading model|model is (still |currently )?loading/i;
const BUSY = /\bbusy\b|no slot available/i;
const NO_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance|key limit exceeded/i;
const BAD_KEY =
  /api[_ ]key[_ ](not valid|invalid|expired)|(valid|incorrect)[_ ]api[_ ]key|missing (or invalid )?authorization/i;
const FILTERED = /content[_ ](filter|policy|management policy)|moderation|flagged/i;
const UNKNOWN_MODEL =
  /model[_ ]not[_ ](found|exist)|(invalid|unknown|no such|not a valid)[_ ]model|\bmodels?\b\W+(\S+ )?(is |was )?(not found|does not exist)/i;

/** Matches the error of an endpoint that takes no tools at all. */
export const NO_TOOLS = /support (tools|tool use|function calling)|tools param requires/i;
export const ABOUT_TOOLS = /tool|function.?call|response_format|json.?schema|grammar/i;

/** Errors are often vague, so any rejection is blamed on tools until they have `worked` once. */
export const blamesTools = (error: unknown, worked: boolean): boolean =>
  error instanceof EndpointError &&
  error.fault === "rejected" &&
  (!worked || error.mentions(ABOUT_TOOLS));

export const filterFault = (status?: number) =>
  new EndpointError("filtered", "The provider's content filter blocked this request.", { status });

export const brokenOffFault = () =>
  new EndpointError("unreachable", "The connection to the model broke off mid-answer.", {
    retryable: true,
  });

export const protocolFault = () =>
  new EndpointError(
    "bad_response",
    "The model's address answered, but not as an OpenAI-compatible API does.",
  );

/** Classifies an error response, by its body first, since providers use statuses loosely. */
export function httpFault(status: number, body: string, retryAfterMs?: number): EndpointError {
  const errorText = errorTextIn(tryParseJson(body) ?? body);
  const says = (pattern: RegExp) => pattern.test(errorText);
  const fault = (kind: ModelFault, cause: string, more?: Details) =>
    new EndpointError(
      kind,
      `${cause} (HTTP ${status}).`,
      { status, retryAfterMs, ...more },
      errorText,
    );
  const retryable = { retryable: true };

  if (status === 402 || says(NO_CREDIT)) {
    return fault("no_credit", "The model's account is out of credit");
  }
  // No wait helps a request that is larger than a whole minute's allowance, but trimming does.
  if (status === 429 && says(/request too large/i)) {
    return fault("overflow", "The prompt is longer than the model's account allows in a minute");
  }
  if (status === 429)
    return fault("rate_limited", "The model is getting too many requests", retryable);
  if (status === 503 && says(LOADING)) {
    return fault("timeout", "The model's server is still loading it", { waitingFor: "loading" });
  }
  if (status === 503 && says(BUSY)) {
    return fault("server_error", "The model's server stayed too busy", { waitingFor: "busy" });
  }
  if (says(BAD_GENERATION)) {
    return fault("bad_response", "The model garbled its answer", { ...retryable, retryAfterMs: 0 });
  }
  if (status === 413 || says(OVERFLOW)) {
    const sizes = sizesIn(body, errorText);
    const size = sizes.context ? ` of ${formatNumber(sizes.context)} tokens` : "";
    return fault("overflow", `The prompt is longer than the model's context${size}`, { sizes });
  }
  if (status < 500 && says(FILTERED)) return filterFault(status);
  if (status === 401 || status === 403 || says(BAD_KEY)) {
    return fault("unauthorized", "The model's server wants a valid API key with access to it");
  }
  // OpenRouter turns tools down with a 404, and llama.cpp with a 500.
  if (says(NO_TOOLS) || (status === 404 && says(/tool_choice|requested parameters/i))) {
    return fault("rejected", "The model does not take tools as they were sent");
  }
  if (status === 408) return fault("timeout", "The model's server timed out", retryable);
  if (status >= 500)
    return fault("server_error", "The model's server failed", { retryable: status !== 501 });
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

/** llama.cpp gives both sizes as fields. Others name the context's in a sentence. */
function sizesIn(body: string, errorText: string) {
  const field = (name: string) => new RegExp(`"${name}"\\s*:\\s*(\\d+)`).exec(body)?.[1];
  const stated = [field("n_ctx"), ...STATED_CONTEXT.map((it) => it.exec(errorText)?.[1])];
  return {
    // No context is under 256 tokens, so a smaller number means something else.
    context: stated.map(Number).find((tokens) => tokens >= 256),
    prompt: Number(field("n_prompt_tokens")) || undefined,
  };
}

/** Reads an error that arrived inside an HTTP 200. */
export function embeddedFault(error: unknown): EndpointError {
  const codes = isObject(error) ? [error.code, error.status].map(Number) : [];
  const body = JSON.stringify(error ?? "");
  const guess = /rate.?limit/i.test(body) ? 429 : /invalid_request/i.test(body) ? 400 : 500;
  return httpFault(codes.find((code) => code >= 400 && code < 600) ?? guess, body);
}

/** The keys under which an error quotes our request or the model, and so could match anything. */
const QUOTATIONS = ["input", "flagged_input", "body", "request", "failed_generation"];

/** Every string in an error body, whatever its shape, except its quotations. */
function errorTextIn(value: unknown, depth = 0): string {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value === null || depth > 8) return "";
  return Object.entries(value)
    .filter(([key]) => !QUOTATIONS.includes(key))
    .map(([, inner]) => errorTextIn(inner, depth + 1))
    .join("\n");
}

const NETWORK_FAULTS: [code: RegExp, message: string, retryable: boolean][] = [
  [/ECONNREFUSED/, "Nothing is listening at the model's address.", true],
  [/ENOTFOUND|EAI_AGAIN/, "The host name in the model's address was not found.", true],
  [/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/, "The model's server has an untrusted certificate.", false],
  [/ERR_SSL|EPROTO/, "The model's server does not speak https at that address.", false],
  [/CONNECT_TIMEOUT|ETIMEDOUT/, "The model's server did not accept the connection in time.", true],
  [/ECONNRESET|EPIPE|UND_ERR_SOCKET/, "The model's server hung up without answering.", true],
];

export function networkFault(error: unknown): ModelError {
  // The address guard and the proxy throw errors that are already worded.
  if (error instanceof ModelError) return error;
  const code = isObject(error) ? String(error.code) : "";
  const [, message = "The model's server could not be reached.", retryable = true] =
    NETWORK_FAULTS.find(([pattern]) => pattern.test(code)) ?? [];
  return new EndpointError("unreachable", message, { retryable });
}
