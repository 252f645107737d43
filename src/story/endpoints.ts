import { z } from "zod";
import { quoted, Refusal } from "../lib/refusal.ts";

/** The keys under which endpoints are stored. `models/roles` declares what each role is. */
export const MODEL_ROLES = ["writer", "agent", "judge", "embedding"] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

export const MODEL_NAME_LIMIT = 100;

const samplersSchema = z.record(z.string(), z.number());

/** A server's own model. Its key and proxy are in a record apart, which no export reads. */
export const ownEndpointSchema = z.object({
  url: z.string(),
  name: z.string(),
  /** For a Writer or an Agent. */
  context: z.number().optional(),
  samplers: samplersSchema.optional(),
  /** For a Judge. */
  kind: z.enum(["systemone", "chat"]).optional(),
});

export const ownEndpointsSchema = z.partialRecord(z.enum(MODEL_ROLES), ownEndpointSchema);

/** An endpoint's secrets, which are stored encrypted. */
export const secretsSchema = z.object({ key: z.string().optional(), proxy: z.string().optional() });
export const SECRET_NAMES = secretsSchema.keyof().options;

/** Without a name, the character has the Writer's model. */
export const characterModelSchema = z.object({
  name: z.string().optional(),
  samplers: samplersSchema,
});

export type Samplers = z.infer<typeof samplersSchema>;
export type OwnEndpoint = z.infer<typeof ownEndpointSchema>;
export type Secrets = z.infer<typeof secretsSchema>;
export type CharacterModel = z.infer<typeof characterModelSchema>;

type Range = [min: number, max: number, whole?: "whole"];

/** A count of recent tokens. Servers take -1 for the whole context. */
const LAST_TOKENS: Range = [-1, 1_048_576, "whole"];

/**
 * Samplers go into requests by name, so only these may be set: `n` would cost the host, for one.
 * Where servers have different names for one sampler, each name is here.
 */
const SAMPLER_RANGES = new Map<string, Range>([
  ["temperature", [0, 2]],
  ["top_p", [0, 1]],
  ["top_k", [0, 1000, "whole"]],
  ["min_p", [0, 1]],
  ["top_a", [0, 1]],
  ["typical_p", [0, 1]],
  ["typical", [0, 1]],
  ["tfs", [0, 1]],
  ["top_n_sigma", [-1, 10]],
  ["nsigma", [0, 10]],
  ["frequency_penalty", [-2, 2]],
  ["presence_penalty", [-2, 2]],
  ["repetition_penalty", [0, 2]],
  ["repeat_penalty", [0, 2]],
  ["rep_pen", [0, 2]],
  ["repeat_last_n", LAST_TOKENS],
  ["rep_pen_range", LAST_TOKENS],
  ["penalty_range", LAST_TOKENS],
  ["rep_pen_slope", [0, 10]],
  ["repetition_decay", [0, 1_048_576, "whole"]],
  ["dry_multiplier", [0, 10]],
  ["dry_base", [1, 10]],
  ["dry_allowed_length", [0, 100, "whole"]],
  ["dry_penalty_last_n", LAST_TOKENS],
  ["dry_range", LAST_TOKENS],
  ["xtc_probability", [0, 1]],
  ["xtc_threshold", [0, 1]],
  ["mirostat", [0, 2, "whole"]],
  ["mirostat_mode", [0, 2, "whole"]],
  ["mirostat_tau", [0, 20]],
  ["mirostat_eta", [0, 1]],
  ["dynatemp_range", [0, 5]],
  ["dynatemp_exponent", [0, 10]],
  ["min_temp", [0, 5]],
  ["max_temp", [0, 5]],
  ["smoothing_factor", [0, 10]],
  ["smoothing_curve", [0, 10]],
  ["adaptive_target", [-1, 1]],
  ["adaptive_decay", [0, 0.99]],
  ["seed", [-1, 2 ** 31 - 1, "whole"]],
]);

export const SAMPLERS_EXAMPLE = "temperature=0.8, top_p=0.95";

/** Returns the samplers, or what is wrong with them. Only `mention` can put typed text in that. */
export function parseSamplers(
  typed: string,
  mention: (unknownName: string, place: number) => string,
): Samplers | string {
  const pairs = typed.replace(/\s*[=:]\s*/g, "=").split(/[\s,;]+/);
  const samplers: Samplers = {};
  for (const [index, pair] of pairs.filter(Boolean).entries()) {
    const [, name = "", number] = /^(\w+)=(-?\d*\.?\d+)$/.exec(pair.toLowerCase()) ?? [];
    if (!name) return `write them like \`${SAMPLERS_EXAMPLE}\`.`;
    const range = SAMPLER_RANGES.get(name);
    if (!range) {
      const known = [...SAMPLER_RANGES.keys()].join(", ");
      return `${mention(name, index + 1)} is not one of \`${known}\`.`;
    }
    const [min, max, whole] = range;
    const value = Number(number);
    if (value < min || value > max || (whole && !Number.isInteger(value))) {
      return `\`${name}\` takes ${whole ? "a whole number" : "a number"} from ${min} to ${max}.`;
    }
    samplers[name] = value;
  }
  return samplers;
}

export function readSamplers(typed: string): Samplers {
  const read = parseSamplers(typed, (name) => quoted(name));
  if (typeof read === "string") throw new Refusal(`Samplers: ${read}`);
  return read;
}

export const samplersText = (samplers: Samplers = {}): string =>
  Object.entries(samplers)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
