import type { Endpoint } from "../model.ts";
import type { Provider } from "../providers.ts";
import type { BodyFields, CacheMarker } from "./cache-markers.ts";

/** The names for the output cap, likeliest first. */
export const CAP_FIELDS = ["max_tokens", "max_completion_tokens"];

export interface ProviderDialect {
  capFields?: readonly string[];
  fields?: BodyFields;
  /** How to ask for no reasoning and for little, and whether to ask before any has been seen. */
  reasoning: { off: BodyFields; low: BodyFields; offAtFirst: boolean };
  /** Samplers that keep a model from copying its prompt word for word. */
  againstCopying?: BodyFields;
  headers?: Record<string, string>;
  marker?: CacheMarker;
}

const BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } };
const EPHEMERAL = { cache_control: { type: "ephemeral" } };
const FOR_AN_HOUR = { cache_control: { type: "ephemeral", ttl: "1h" } };

/** The switch of templates such as Qwen's, which vLLM and others pass on too. */
const NO_THINKING = { chat_template_kwargs: { enable_thinking: false } };

/** llama.cpp's penalty on repeated runs of tokens. Some builds look back only 64 unless told. */
const DRY = { dry_multiplier: 0.8, dry_penalty_last_n: 8192 };

const NO_EFFORT = { reasoning_effort: "none" };
const LOW_EFFORT = { reasoning_effort: "low" };

/**
 * The fields and headers that a provider needs. Reasoning is switched off where we know how, since
 * it breaks forced tool calls. The Writer gets the same, as a change of mode loses the cache.
 */
export function dialectOf(provider: Provider, model: string, cacheKey: string): ProviderDialect {
  const switched = (off: BodyFields, low = off) => ({ off, low, offAtFirst: true });
  switch (provider) {
    case "openai":
      return {
        capFields: CAP_FIELDS.toReversed(),
        fields: { prompt_cache_key: cacheKey },
        reasoning: { off: NO_EFFORT, low: LOW_EFFORT, offAtFirst: isGptFrom(model, 5, 1) },
        marker: isGptFrom(model, 5, 6)
          ? { fields: BREAKPOINT, briefly: BREAKPOINT, onAssistant: false }
          : undefined,
      };
    case "openrouter":
      return {
        reasoning: switched({ reasoning: { enabled: false } }, { reasoning: { effort: "low" } }),
        headers: { "x-session-id": cacheKey },
        marker: openRouterMarker(model),
      };
    case "deepseek":
      return { reasoning: switched({ thinking: { type: "disabled" } }) };
    case "gemini":
    case "ollama":
      return { reasoning: switched(NO_EFFORT, LOW_EFFORT) };
    case "llama.cpp": {
      const low = { chat_template_kwargs: { enable_thinking: false, ...LOW_EFFORT } };
      return { reasoning: switched(NO_THINKING, low), againstCopying: DRY };
    }
    default:
      return {
        reasoning: {
          off: { ...NO_EFFORT, ...NO_THINKING },
          low: { ...LOW_EFFORT, ...NO_THINKING },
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
  // Players often pause for longer than Claude's default of five minutes.
  if (isClaude(model)) return { fields: FOR_AN_HOUR, briefly: EPHEMERAL, onAssistant: true };
  if (/qwen/i.test(model)) return { fields: EPHEMERAL, briefly: EPHEMERAL, onAssistant: true };
  // Gemini may go by the last marker alone, which must therefore be one that other calls share.
  return /gemini/i.test(model) ? { fields: EPHEMERAL, onAssistant: true } : undefined;
}

const isClaude = (model: string) => /claude/i.test(model);

/** Claude drops its cached messages when `tool_choice` changes, so every call there says "auto". */
export const needsOneToolChoice = (at: { provider: Provider; endpoint: Endpoint }): boolean =>
  at.provider === "openrouter" && isClaude(at.endpoint.name);
