import { z } from "zod";
import type { Usage } from "../model.ts";

/** Bounded, since a sum that overflows could not be stored. */
const sane = z.number().nonnegative().max(1e12);

/** An invalid number reads as absent. */
export const tokenCount = sane.optional().catch(undefined);
const amount = tokenCount;

const details = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.object(shape).optional().catch(undefined);

const writesByLifetime = details({ ephemeral_1h_input_tokens: tokenCount });

/** The fields of `usage` in which providers give a request's price. */
export const costSchema = z.object({
  // Dollars, from OpenRouter and gateways that copy it. Perplexity gives an object.
  cost: z
    .union([sane, z.object({ total_cost: amount }).transform((it) => it.total_cost)])
    .optional()
    .catch(undefined),
  // With the host's own key at an upstream, OpenRouter's `cost` is only its fee.
  is_byok: z.boolean().optional().catch(undefined),
  cost_details: details({ upstream_inference_cost: amount }),
  // xAI
  cost_in_usd_ticks: amount,
  // DeepInfra
  estimated_cost: amount,
});

export const reportedUsageSchema = costSchema.extend({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  total_tokens: tokenCount,
  completion_tokens_details: details({ reasoning_tokens: tokenCount }),
  prompt_tokens_details: details({
    cached_tokens: tokenCount,
    cache_write_tokens: tokenCount,
    // LiteLLM
    cache_creation_tokens: tokenCount,
    cache_creation_token_details: writesByLifetime,
  }),
  // DeepSeek
  prompt_cache_hit_tokens: tokenCount,
  // Anthropic's own names, which gateways pass on.
  cache_read_input_tokens: tokenCount,
  cache_creation_input_tokens: tokenCount,
  cache_creation: writesByLifetime,
});

/** llama.cpp's counts, which it gives beside `usage`. */
export const timingsSchema = details({ cache_n: tokenCount, prompt_n: tokenCount });

export type ReportedUsage = z.infer<typeof reportedUsageSchema>;

const TICKS_IN_A_DOLLAR = 1e10;

export function costIn(usage: z.infer<typeof costSchema>): number | undefined {
  const { cost, is_byok, cost_details, cost_in_usd_ticks: ticks, estimated_cost } = usage;
  if (cost === undefined) return ticks === undefined ? estimated_cost : ticks / TICKS_IN_A_DOLLAR;
  return is_byok ? cost + (cost_details?.upstream_inference_cost ?? 0) : cost;
}

/** A gateway may give a count under two names, and leave one of them at zero. */
function largest(...counts: (number | undefined)[]): number | undefined {
  const given = counts.filter((count) => count !== undefined);
  return given.length > 0 ? Math.max(...given) : undefined;
}

/**
 * Anthropic counts cached and newly stored tokens apart from the prompt, and not every gateway adds
 * them back. That shows when they do not fit in it.
 */
function wholePrompt(prompt: number, cached: number, stored: number): number {
  if (cached + stored <= prompt) return prompt;
  return prompt + stored + (cached > prompt ? cached : 0);
}

/** Only the counts that were reported. */
export function usageIn(usage: ReportedUsage = {}, timings?: z.infer<typeof timingsSchema>): Usage {
  const { prompt_tokens: given, prompt_tokens_details: parts = {} } = usage;
  const cached =
    largest(parts.cached_tokens, usage.prompt_cache_hit_tokens, usage.cache_read_input_tokens) ??
    timings?.cache_n;
  const cacheWrites = largest(
    parts.cache_write_tokens,
    parts.cache_creation_tokens,
    usage.cache_creation_input_tokens,
  );
  const prompt =
    given === undefined
      ? timings?.prompt_n && timings.prompt_n + (timings.cache_n ?? 0)
      : wholePrompt(given, cached ?? 0, cacheWrites ?? 0);
  // Gemini bills reasoning as written tokens, but has it only in the total.
  const afterPrompt = (usage.total_tokens ?? 0) - (prompt ?? Infinity);
  const counts = {
    prompt,
    cached,
    cacheWrites,
    hourWrites: (parts.cache_creation_token_details ?? usage.cache_creation)
      ?.ephemeral_1h_input_tokens,
    completion:
      afterPrompt > 0 ? largest(afterPrompt, usage.completion_tokens) : usage.completion_tokens,
    cost: costIn(usage),
  };
  return Object.fromEntries(Object.entries(counts).filter(([, value]) => value !== undefined));
}
