import { z } from "zod";
import { Refusal } from "../../lib/refusal.ts";
import { parseSamplers, SAMPLERS_EXAMPLE } from "../../story/endpoints.ts";
import { limitVariables } from "./limits.ts";
import { monitorVariables } from "./monitor.ts";
import { scaleVariables } from "./scale.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const logLevels = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;

export type LogLevel = (typeof logLevels)[number];

const credential = (prefix: RegExp) =>
  z
    .string()
    .overwrite((text) => text.replace(prefix, ""))
    .regex(/^[!-~]+$/, "has a space or a stray character in it: copy it again.");

const httpUrl = (example: string) =>
  z.url({
    protocol: /^https?$/,
    abort: true,
    error: `must be an http:// or https:// address, such as ${example}.`,
  });

const webAddress = (example: string) =>
  httpUrl(example)
    .refine((text) => {
      const { username, password } = new URL(text);
      return username === "" && password === "";
    }, "must not hold a user name or password.")
    .overwrite((text) => text.replace(/\/+$/, ""));

const apiKey = credential(/^Bearer\s+/i);

const modelUrl = webAddress("http://127.0.0.1:8080/v1");

/** Reads "32k", "32768" or "32,768". A count is whole, so a separator can only mark thousands. */
function countTokens(text: string): number {
  if (/^\d+\s*k$/i.test(text)) return Number.parseInt(text, 10) * 1024;
  if (/^(\d+|\d{1,3}([,._'’\s]\d{3})+)$/.test(text)) return Number(text.replace(/\D/g, ""));
  return Number.NaN;
}

function countSeconds(text: string): number {
  const [, count, unit] = /^(\d+) ?([sm]?)$/.exec(text.toLowerCase()) ?? [];
  return Number(count) * (unit === "m" ? 60 : 1);
}

const TIMEOUT_RULE = "must be from 10 seconds to 60 minutes, written as 300, 90s or 10m.";

const samplers = z.string().transform((text, context) => {
  const read = parseSamplers(text, (_, place) => `name number ${place}`);
  if (typeof read !== "string") return read;
  context.addIssue(`cannot be used: ${read}`);
  return z.NEVER;
});

/** Every variable that Troupe reads. `.env.example` and docs/configuration.md are made from it. */
export const variablesSchema = z.object({
  DISCORD_TOKEN: credential(/^Bot\s+/i).describe(
    "The bot's token, from the Bot page of Discord's developer portal.",
  ),
  MODEL_URL: modelUrl.describe(
    "The Writer's OpenAI-compatible endpoint, such as https://openrouter.ai/api/v1.",
  ),
  MODEL_NAME: z.string().describe("The Writer's model, as that endpoint names it."),
  MODEL_API_KEY: apiKey.optional().describe("The key for MODEL_URL, if it needs one."),
  MODEL_CONTEXT: z
    .string()
    .transform(countTokens)
    .pipe(z.int("must be a number of tokens, such as 32768.").min(2048, "must be at least 2048."))
    .prefault("8192")
    .describe("The tokens a prompt and its reply may fill: at least 2048. 32k means 32768."),
  MODEL_SAMPLERS: samplers
    .optional()
    .describe(`The Writer's samplers, such as ${SAMPLERS_EXAMPLE}.`),
  MODEL_TIMEOUT: z
    .string()
    .transform(countSeconds)
    .pipe(z.int(TIMEOUT_RULE).min(10, TIMEOUT_RULE).max(3600, TIMEOUT_RULE))
    .prefault("300")
    .describe("The seconds to wait for a model's first token: 10 to 3600. 90s and 10m work too."),
  AGENT_URL: modelUrl
    .optional()
    .describe("The Agent's endpoint, if it is not MODEL_URL. Needs AGENT_NAME."),
  AGENT_NAME: z
    .string()
    .optional()
    .describe("A separate model for the Agent, which directs scenes. Without it, the Writer does."),
  AGENT_API_KEY: apiKey
    .optional()
    .describe("The Agent's key. MODEL_API_KEY stands in only on the same origin as MODEL_URL."),
  JUDGE_KIND: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["systemone", "chat"], "must be systemone or chat."))
    .prefault("systemone")
    .describe("systemone for a classifier, or chat. Alone, chat uses the Agent's model."),
  JUDGE_URL: modelUrl
    .optional()
    .describe("The endpoint of the Judge, which answers decisions. Needs JUDGE_NAME."),
  JUDGE_NAME: z.string().optional().describe("The Judge's model, as its endpoint names it."),
  JUDGE_API_KEY: apiKey
    .optional()
    .describe("The key for JUDGE_URL. Another model's key stands in only on the same origin."),
  JUDGE_PROXY: httpUrl("http://127.0.0.1:3128")
    .optional()
    .describe("An HTTP proxy for the Judge alone, such as http://user:password@127.0.0.1:3128."),
  ...limitVariables,
  ...scaleVariables,
  DISCORD_API_URL: webAddress("http://127.0.0.1:8080/api")
    // discord.js adds the version itself.
    .overwrite((text) => text.replace(/\/v\d+$/, ""))
    .optional()
    .describe("A REST proxy to use in place of https://discord.com/api."),
  PLURALKIT_API_URL: z
    .union(
      [z.literal("off"), webAddress("https://api.pluralkit.me/v2")],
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
  ...monitorVariables,
});

export type Values = z.output<typeof variablesSchema>;

export type Variable = keyof Values;

export const variables: { [Name in Variable]: z.ZodType<Values[Name]> } = variablesSchema.shape;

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

export function readVariable<Name extends Variable>(env: Environment, name: Name): Values[Name] {
  const parsed = variables[name].safeParse(cleanValue(env[name]));
  if (!parsed.success) throw new Refusal(`${name} ${parsed.error.issues[0]?.message}`);
  return parsed.data;
}

export function missingVariables(env: Environment): Variable[] {
  return variableNames.filter(
    (name) => cleanValue(env[name]) === undefined && !variables[name].safeParse(undefined).success,
  );
}
