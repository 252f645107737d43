import type { CacheMarker } from "./cache-markers.ts";

/** The providers that need something of their own. Any other gets the plain protocol. */
export type Provider = "openai" | "openrouter" | "deepseek" | "gemini" | "llama.cpp" | "unknown";

export type Headers = Record<string, string | string[] | undefined>;

const HOSTS = new Map<string, Provider>([
  ["api.openai.com", "openai"],
  ["openrouter.ai", "openrouter"],
  ["api.deepseek.com", "deepseek"],
  ["generativelanguage.googleapis.com", "gemini"],
]);

export function providerAt({ hostname }: URL): Provider {
  const known = [...HOSTS].find(([host]) => hostname === host || hostname.endsWith(`.${host}`));
  return known?.[1] ?? "unknown";
}

/** llama.cpp can live at any address, but it signs its answers. */
export function isLlamaCpp(headers: Headers): boolean {
  return headers.server === "llama.cpp";
}

export interface Dialect {
  /** The names for the output cap, likeliest first. */
  capFields: readonly string[];
  fields: Record<string, unknown>;
  headers: Record<string, string>;
  marker?: CacheMarker | undefined;
}

const BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } };
const EPHEMERAL = { cache_control: { type: "ephemeral" } };
const FOR_AN_HOUR = { cache_control: { type: "ephemeral", ttl: "1h" } };

/**
 * Forced tools fail or run out of tokens while a model reasons, so reasoning is switched off where
 * we know how. That goes for the Writer too: a change of mode would cost the cached prefix.
 */
export function dialectOf(provider: Provider, model: string, cacheKey: string): Dialect {
  const plain = { capFields: ["max_tokens", "max_completion_tokens"], fields: {}, headers: {} };
  switch (provider) {
    case "openai":
      return {
        ...plain,
        capFields: plain.capFields.toReversed(),
        fields: {
          prompt_cache_key: cacheKey,
          ...(isGptFrom(model, 5, 1) && { reasoning_effort: "none" }),
        },
        marker: isGptFrom(model, 5, 6)
          ? { fields: BREAKPOINT, briefly: BREAKPOINT, onAssistant: false }
          : undefined,
      };
    case "openrouter":
      return {
        ...plain,
        fields: { reasoning: { enabled: false } },
        headers: { "x-session-id": cacheKey },
        marker: openRouterMarker(model),
      };
    case "deepseek":
      return { ...plain, fields: { thinking: { type: "disabled" } } };
    case "gemini":
      return { ...plain, fields: { reasoning_effort: "none" } };
    case "llama.cpp":
      return { ...plain, fields: { chat_template_kwargs: { enable_thinking: false } } };
    case "unknown":
      return plain;
  }
}

function isGptFrom(model: string, major: number, minor: number): boolean {
  const [, first = 0, second = 0] = /^gpt-(\d+)(?:\.(\d+))?/.exec(model) ?? [];
  return Number(first) > major || (Number(first) === major && Number(second) >= minor);
}

function openRouterMarker(model: string): CacheMarker | undefined {
  // Tables often pause for longer than Claude's default of five minutes.
  if (isClaude(model)) return { fields: FOR_AN_HOUR, briefly: EPHEMERAL, onAssistant: true };
  if (/qwen/i.test(model)) return { fields: EPHEMERAL, briefly: EPHEMERAL, onAssistant: true };
  // Gemini may go by the last marker alone, which must therefore be one that other calls share.
  return /gemini/i.test(model) ? { fields: EPHEMERAL, onAssistant: true } : undefined;
}

const isClaude = (model: string) => /claude/i.test(model);

/** Claude drops its cached messages when `tool_choice` changes, so every call there says "auto". */
export const needsOneToolChoice = (provider: Provider, model: string): boolean =>
  provider === "openrouter" && isClaude(model);
