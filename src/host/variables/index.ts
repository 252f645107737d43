import { z } from "zod";
import { Refusal } from "../../lib/refusal.ts";
import { baseUrlVariable, credentialVariable } from "../../lib/variables.ts";
import { roleVariables } from "../../models/roles/index.ts";
import { limitVariables } from "./limits.ts";
import { scaleVariables } from "./scale.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const logLevels = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;

const NOT_A_PORT = "must be a port number up to 65535, such as 9464.";

/** Every variable that Troupe reads. `.env.example` and docs/configuration.md are made from it. */
export const variablesSchema = z.object({
  DISCORD_TOKEN: credentialVariable(/^Bot\s+/i).describe(
    "The bot's token, from the Bot page of Discord's developer portal.",
  ),
  ...roleVariables,
  ...limitVariables,
  ...scaleVariables,
  DISCORD_API_URL: baseUrlVariable("http://127.0.0.1:8080/api")
    // discord.js adds the version itself.
    .overwrite((text) => text.replace(/\/v\d+$/, ""))
    .optional()
    .describe("A REST proxy to use in place of https://discord.com/api."),
  PLURALKIT_API_URL: z
    .union(
      [z.literal("off"), baseUrlVariable("https://api.pluralkit.me/v2")],
      "must be off, or an address such as https://api.pluralkit.me/v2.",
    )
    .prefault("https://api.pluralkit.me/v2")
    .describe("Asked who sent a PluralKit post when that is unclear. off never asks."),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(logLevels, `must be one of ${logLevels.join(", ")}.`))
    .prefault("info")
    .describe(`How much to log: ${logLevels.join(", ")}.`),
  METRICS_PORT: z
    .string()
    .regex(/^\d{1,5}$/, NOT_A_PORT)
    .transform(Number)
    .pipe(z.int().max(65_535, NOT_A_PORT))
    .optional()
    .describe("The port that serves /health and /metrics. 0 picks a free one."),
  METRICS_HOST: z
    .union([z.ipv4(), z.ipv6()], "must be an IP address, such as 127.0.0.1.")
    .prefault("127.0.0.1")
    .describe("The IP address that METRICS_PORT listens on. 0.0.0.0 opens it to the network."),
});

export type VariableValues = z.output<typeof variablesSchema>;

export type Variable = keyof VariableValues;

export const variables: { [Name in Variable]: z.ZodType<VariableValues[Name]> } =
  variablesSchema.shape;

export const variableNames: readonly Variable[] = variablesSchema.keyof().options;

/** Trims a value, and the quotes that `docker --env-file` and Windows leave. Blank is unset. */
export function cleanValue(value: string | undefined): string | undefined {
  return (
    value
      ?.trim()
      .replace(/^(["'])(.*)\1$/s, "$2")
      .trim() || undefined
  );
}

export function readVariable<Name extends Variable>(
  name: Name,
  text?: string,
): VariableValues[Name] {
  const parsed = variables[name].safeParse(cleanValue(text));
  if (!parsed.success) throw new Refusal(`${name} ${parsed.error.issues[0]?.message}`);
  return parsed.data;
}

export function missingVariables(env: Environment): Variable[] {
  return variableNames.filter(
    (name) => cleanValue(env[name]) === undefined && !variables[name].safeParse(undefined).success,
  );
}
