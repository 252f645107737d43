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

/** Fields for the text parts that end the shared prefix. */
export interface CacheMarker {
  fields: Record<string, unknown>;
  /** False where a marker on the assistant's text counts for nothing. */
  onAssistant: boolean;
}

export interface Dialect {
  /** The names for the output cap, likeliest first. */
  capFields: readonly string[];
  fields: Record<string, unknown>;
  headers: Record<string, string>;
  marker?: CacheMarker | undefined;
}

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
          ? { fields: { prompt_cache_breakpoint: { mode: "explicit" } }, onAssistant: false }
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
  if (!/claude|gemini|qwen/i.test(model)) return undefined;
  // Tables often pause for longer than Claude's default of five minutes.
  const lifetime = /claude/i.test(model) && { ttl: "1h" };
  return { fields: { cache_control: { type: "ephemeral", ...lifetime } }, onAssistant: true };
}
