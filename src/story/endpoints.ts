import { z } from "zod";
import { quoted, Refusal } from "./refusal.ts";

export const MODEL_ROLES = ["writer", "agent", "judge"] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

export const ROLE_NAMES = { writer: "Writer", agent: "Agent", judge: "Judge" } as const;

export const MODEL_NAME_LIMIT = 100;

const samplersSchema = z.record(z.string(), z.number());

/** A server's own model. Its key and proxy are in a record apart, which no export reads. */
const ownEndpointSchema = z.object({
  url: z.string(),
  name: z.string(),
  /** For a Writer or an Agent. */
  context: z.number().optional(),
  samplers: samplersSchema.optional(),
  /** For a Judge. */
  kind: z.enum(["systemone", "chat"]).optional(),
});

export const ownEndpointsSchema = z.partialRecord(z.enum(MODEL_ROLES), ownEndpointSchema);

/** Each is encrypted. */
export const secretsSchema = z.object({ key: z.string().optional(), proxy: z.string().optional() });

/** Without a name, the character has the Writer's model. */
export const characterModelSchema = z.object({
  name: z.string().optional(),
  samplers: samplersSchema,
});

export type Samplers = z.infer<typeof samplersSchema>;
export type OwnEndpoint = z.infer<typeof ownEndpointSchema>;
export type Secrets = z.infer<typeof secretsSchema>;
export type CharacterModel = z.infer<typeof characterModelSchema>;

/** These go into requests by name, so nothing else may: `n` or `max_tokens` would cost the host. */
const SAMPLER_RANGES = new Map<string, [min: number, max: number]>([
  ["temperature", [0, 2]],
  ["top_p", [0, 1]],
  ["top_k", [0, 1000]],
  ["min_p", [0, 1]],
  ["frequency_penalty", [-2, 2]],
  ["presence_penalty", [-2, 2]],
  ["repetition_penalty", [0, 2]],
  ["repeat_penalty", [0, 2]],
]);

export const SAMPLERS_EXAMPLE = "temperature=0.8, top_p=0.95";

export function readSamplers(typed: string): Samplers {
  const pairs = typed.replace(/\s*[=:]\s*/g, "=").split(/[\s,;]+/);
  return Object.fromEntries(pairs.filter(Boolean).map(readSampler));
}

function readSampler(pair: string): [string, number] {
  const [, name = "", number] = /^(\w+)=(-?\d*\.?\d+)$/.exec(pair.toLowerCase()) ?? [];
  if (!name) throw new Refusal(`Samplers: write them like \`${SAMPLERS_EXAMPLE}\`.`);
  const range = SAMPLER_RANGES.get(name);
  if (!range) {
    const known = [...SAMPLER_RANGES.keys()].join(", ");
    throw new Refusal(`Samplers: ${quoted(name)} is not one of \`${known}\`.`);
  }
  const [min, max] = range;
  const value = Number(number);
  const whole = name === "top_k";
  if (value < min || value > max || (whole && !Number.isInteger(value))) {
    const kind = whole ? "a whole number" : "a number";
    throw new Refusal(`Samplers: \`${name}\` takes ${kind} from ${min} to ${max}.`);
  }
  return [name, value];
}

export const samplersText = (samplers: Samplers = {}): string =>
  Object.entries(samplers)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
