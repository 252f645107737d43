import type { CacheMarker } from "../chat/cache-markers.ts";

/** The providers that need something of their own. Any other gets the plain protocol. */
export type Provider = "openai" | "openrouter" | "deepseek" | "gemini" | LocalServer | "unknown";

/** The servers that people run themselves. They are known by their answers, at any address. */
export const LOCAL_SERVERS = {
  "llama.cpp": "llama.cpp",
  ollama: "Ollama",
  koboldcpp: "KoboldCpp",
  "lm-studio": "LM Studio",
};

type LocalServer = keyof typeof LOCAL_SERVERS;

export const isLocal = (provider: Provider): provider is LocalServer => provider in LOCAL_SERVERS;

/** Whether a request may have to wait there for our earlier ones to end. */
export const mayQueue = (provider: Provider): boolean =>
  isLocal(provider) || provider === "unknown";

/** Whether it may drop the start of a prompt that is too long, where others refuse it. */
export const mayCutPrompts = (provider: Provider): boolean =>
  mayQueue(provider) && provider !== "llama.cpp";

/** These ignore a named `tool_choice`, but hold the model to a schema token by token. */
export const enforcesSchemas = (provider: Provider): boolean =>
  provider === "llama.cpp" || provider === "ollama";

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

type Fields = Record<string, unknown>;

export interface Dialect {
  /** The names for the output cap, likeliest first. */
  capFields: readonly string[];
  fields: Fields;
  /** How to ask for no reasoning and for little, and whether to ask before any has been seen. */
  reasoning: { off: Fields; low: Fields; offAtFirst: boolean };
  /** Samplers that keep a model from copying its prompt word for word. */
  againstCopying?: Fields;
  headers: Record<string, string>;
  marker?: CacheMarker | undefined;
}

const BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } };
const EPHEMERAL = { cache_control: { type: "ephemeral" } };
const FOR_AN_HOUR = { cache_control: { type: "ephemeral", ttl: "1h" } };

/** The switch of templates such as Qwen's, which vLLM and others pass on too. */
const NO_THINKING = { chat_template_kwargs: { enable_thinking: false } };

/** llama.cpp's penalty on repeated runs of tokens. Some builds look back only 64 unless told. */
const DRY = { dry_multiplier: 0.8, dry_penalty_last_n: 8192 };

const BY_EFFORT = {
  off: { reasoning_effort: "none" },
  low: { reasoning_effort: "low" },
  offAtFirst: true,
};

/**
 * Forced tools fail or run out of tokens while a model reasons, so reasoning is switched off where
 * we know how. That goes for the Writer too: a change of mode would cost the cached prefix.
 */
export function dialectOf(provider: Provider, model: string, cacheKey: string): Dialect {
  const plain = { capFields: ["max_tokens", "max_completion_tokens"], fields: {}, headers: {} };
  const switched = (off: Fields, low = off) => ({ off, low, offAtFirst: true });
  switch (provider) {
    case "openai":
      return {
        ...plain,
        capFields: plain.capFields.toReversed(),
        fields: { prompt_cache_key: cacheKey },
        reasoning: { ...BY_EFFORT, offAtFirst: isGptFrom(model, 5, 1) },
        marker: isGptFrom(model, 5, 6)
          ? { fields: BREAKPOINT, briefly: BREAKPOINT, onAssistant: false }
          : undefined,
      };
    case "openrouter":
      return {
        ...plain,
        reasoning: switched({ reasoning: { enabled: false } }, { reasoning: { effort: "low" } }),
        headers: { "x-session-id": cacheKey },
        marker: openRouterMarker(model),
      };
    case "deepseek":
      return { ...plain, reasoning: switched({ thinking: { type: "disabled" } }) };
    case "gemini":
    case "ollama":
      return { ...plain, reasoning: BY_EFFORT };
    case "llama.cpp": {
      const low = { chat_template_kwargs: { enable_thinking: false, ...BY_EFFORT.low } };
      return {
        ...plain,
        reasoning: switched(NO_THINKING, low),
        againstCopying: DRY,
      };
    }
    default:
      return {
        ...plain,
        reasoning: {
          off: { ...BY_EFFORT.off, ...NO_THINKING },
          low: { ...BY_EFFORT.low, ...NO_THINKING },
          offAtFirst: false,
        },
      };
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
