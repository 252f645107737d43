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
  /** The fields that make an answer begin with a given text. */
  toStartWith?(text: string): BodyFields;
  headers?: Record<string, string>;
  marker?: CacheMarker;
}

const BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } };
const EPHEMERAL = { cache_control: { type: "ephemeral" } };
const FOR_AN_HOUR = { cache_control: { type: "ephemeral", ttl: "1h" } };

/** Players often pause for longer than Claude's default of five minutes. */
const CLAUDE_MARKER = { fields: FOR_AN_HOUR, briefly: EPHEMERAL, onAssistant: true, minutes: 60 };
const GPT_MARKER = { fields: BREAKPOINT, briefly: BREAKPOINT, onAssistant: false, minutes: 30 };

/** The switch of templates such as Qwen's, which vLLM and others pass on too. */
const NO_THINKING = { chat_template_kwargs: { enable_thinking: false } };

/** llama.cpp's penalty on repeated runs of tokens. Some builds look back only 64 unless told. */
const DRY = { dry_multiplier: 0.8, dry_penalty_last_n: 8192 };

/** In llama.cpp's grammars, a text is quoted as in JSON, and a dot is any character. */
const grammarStarting = (text: string) => ({ grammar: `root ::= ${JSON.stringify(text)} .*` });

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
        marker: isGptFrom(model, 5, 6) ? GPT_MARKER : undefined,
      };
    case "openrouter":
      return {
        reasoning: switched({ reasoning: { enabled: false } }, { reasoning: { effort: "low" } }),
        headers: { "x-session-id": cacheKey },
        marker: gatewayMarker(model) ?? openRouterMarker(model),
      };
    case "deepseek":
      return { reasoning: switched({ thinking: { type: "disabled" } }) };
    case "gemini":
    case "ollama":
      return { reasoning: switched(NO_EFFORT, LOW_EFFORT) };
    case "llama.cpp": {
      const low = { chat_template_kwargs: { enable_thinking: false, ...LOW_EFFORT } };
      return {
        reasoning: switched(NO_THINKING, low),
        againstCopying: DRY,
        toStartWith: grammarStarting,
      };
    }
    default:
      return {
        reasoning: {
          off: { ...NO_EFFORT, ...NO_THINKING },
          low: { ...LOW_EFFORT, ...NO_THINKING },
          offAtFirst: false,
        },
        marker: provider === "unknown" ? gatewayMarker(model) : undefined,
      };
  }
}

function isGptFrom(model: string, major: number, minor: number): boolean {
  const [, first = 0, second = 0] = /(?:^|[/.])gpt-(\d+)(?:\.(\d+))?/.exec(model) ?? [];
  return Number(first) > major || (Number(first) === major && Number(second) >= minor);
}

/** For the models that cache only at markers, whichever gateway they are behind. */
function gatewayMarker(model: string): CacheMarker | undefined {
  if (isClaude(model)) return CLAUDE_MARKER;
  // Azure calls GPT-3.5 "gpt-35".
  return isGptFrom(model, 5, 6) && !model.includes("gpt-35") ? GPT_MARKER : undefined;
}

function openRouterMarker(model: string): CacheMarker | undefined {
  if (/qwen/i.test(model)) return { fields: EPHEMERAL, briefly: EPHEMERAL, onAssistant: true };
  // Gemini may go by the last marker alone, which must therefore be one that other calls share.
  return /gemini/i.test(model) ? { fields: EPHEMERAL, onAssistant: true } : undefined;
}

/** An open model that was tuned on Claude's answers also names its size, its base or its file. */
const OPEN_WEIGHTS =
  /\db(?![a-z\d])|distill|gguf|awq|gptq|exl\d|qwen|llama|gemma|mistral|glm|gpt-oss/i;

const isClaude = (model: string) => /claude/i.test(model) && !OPEN_WEIGHTS.test(model);

interface KnownEndpoint {
  provider: Provider;
  endpoint: Endpoint;
  refusedFields: ReadonlySet<string>;
}

/** Claude drops its cached messages when `tool_choice` changes, so every call there says "auto". */
export const needsOneToolChoice = ({ provider, endpoint, refusedFields }: KnownEndpoint): boolean =>
  dialectOf(provider, endpoint.name, "").marker === CLAUDE_MARKER &&
  !refusedFields.has("cache_control");
