import { z } from "zod";
import type { Endpoint } from "../models/chat.ts";
import type { JudgeConfig } from "../models/judge-client.ts";
import { proxySecrets } from "../models/proxy.ts";
import type { Hosting } from "../scenes/endpoints/supply.ts";
import { databaseSecrets } from "../storage/address.ts";
import type { Shards } from "../storage/session.ts";
import { Refusal } from "../story/refusal.ts";
import { listOf } from "../story/text.ts";
import { limitVariables, termsFrom } from "./limit-variables.ts";
import { type Address, addressFrom, monitorVariables } from "./monitor/variables.ts";
import { scaleVariables, shardsFrom } from "./scale-variables.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const logLevels = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;
export type LogLevel = (typeof logLevels)[number];

export interface Config extends Pick<Hosting, "endpoints" | "limits"> {
  discord: { token: string; apiUrl: string | undefined };
  writer: Endpoint;
  /** Undefined when the Writer's model does the Agent's work too. */
  agent: Endpoint | undefined;
  /** Undefined when there is none, so that decisions are skipped. */
  judge: JudgeConfig | undefined;
  context: number;
  databaseUrl: string;
  /** Undefined when the bot is not sharded. */
  shards: Shards | undefined;
  requestsPerSecond: number;
  /** Undefined when look-ups are off. */
  pluralKitUrl: string | undefined;
  logLevel: LogLevel;
  /** Undefined when health and metrics are not served. */
  monitor: Address | undefined;
}

// Each message follows the variable's name. None quotes the value, which may be a misplaced secret.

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

/** A count of tokens is whole, so a separator before three digits can only mark thousands. */
function countTokens(text: string): number {
  if (/^\d+\s*k$/i.test(text)) return Number.parseInt(text, 10) * 1024;
  if (/^(\d+|\d{1,3}([,._'’\s]\d{3})+)$/.test(text)) return Number(text.replace(/\D/g, ""));
  return Number.NaN;
}

/** Every variable that Troupe reads. `.env.example` and docs/configuration.md are made from it. */
const schema = z.object({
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

export type Values = z.output<typeof schema>;
export type Variable = keyof Values;
export const variables: { [Name in Variable]: z.ZodType<Values[Name]> } = schema.shape;
export const variableNames: readonly Variable[] = schema.keyof().options;

/** Blank counts as unset. `docker --env-file` and Windows' `set` leave quotes on a value. */
export function tidy(value: string | undefined): string | undefined {
  return (
    value
      ?.trim()
      .replace(/^(["'])(.*)\1$/s, "$2")
      .trim() || undefined
  );
}

export function readVariable<Name extends Variable>(env: Environment, name: Name): Values[Name] {
  const parsed = variables[name].safeParse(tidy(env[name]));
  if (!parsed.success) throw new Refusal(`${name} ${parsed.error.issues[0]?.message}`);
  return parsed.data;
}

export function missingVariables(env: Environment): Variable[] {
  return variableNames.filter(
    (name) => tidy(env[name]) === undefined && !variables[name].safeParse(undefined).success,
  );
}

/** Throws one Refusal, with a line for each variable that is missing or bad. */
export function readConfig(env: Environment): Config {
  const given = Object.fromEntries(variableNames.map((name) => [name, tidy(env[name])]));
  const parsed = schema.safeParse(given);
  const missing = missingVariables(env);

  const problems = variableNames.flatMap((name) => {
    if (missing.includes(name)) return `${name} is not set. ${variables[name].description}`;
    const issue = parsed.error?.issues.find(({ path }) => path[0] === name);
    return issue ? `${name} ${issue.message}` : [];
  });
  if (!given.AGENT_NAME && (given.AGENT_URL || given.AGENT_API_KEY)) {
    problems.push("AGENT_NAME is not set: AGENT_URL and AGENT_API_KEY need it to name the model.");
  }
  problems.push(...judgeProblems(given));
  if (missing.length > 0) {
    problems.push("Set them in the environment or in .env, or run `troupe setup` in a terminal.");
  }
  if (!parsed.success || problems.length > 0) throw new Refusal(problems.join("\n"));

  const values = parsed.data;
  const writer = { url: values.MODEL_URL, name: values.MODEL_NAME, apiKey: values.MODEL_API_KEY };
  const agentUrl = values.AGENT_URL ?? writer.url;
  const agentKey = values.AGENT_API_KEY ?? keyFor(agentUrl, writer);
  const agent = values.AGENT_NAME
    ? { url: agentUrl, name: values.AGENT_NAME, apiKey: agentKey }
    : undefined;
  return {
    discord: { token: values.DISCORD_TOKEN, apiUrl: values.DISCORD_API_URL },
    writer,
    agent,
    judge: judgeFrom(values, agent ?? writer, writer),
    context: values.MODEL_CONTEXT,
    ...termsFrom(values),
    databaseUrl: values.DATABASE_URL,
    shards: shardsFrom(values),
    requestsPerSecond: values.DISCORD_REQUESTS_PER_SECOND,
    pluralKitUrl: values.PLURALKIT_API_URL === "off" ? undefined : values.PLURALKIT_API_URL,
    logLevel: values.LOG_LEVEL,
    monitor: addressFrom(values),
  };
}

function judgeProblems(given: Environment): string[] {
  if (given.JUDGE_URL) {
    return given.JUDGE_NAME ? [] : ["JUDGE_NAME is not set: JUDGE_URL needs it to name the model."];
  }
  // A key that a classifier left behind must not go to the chat model's endpoint.
  const isChat = given.JUDGE_KIND?.toLowerCase() === "chat";
  const needUrl = isChat ? ["JUDGE_API_KEY"] : ["JUDGE_NAME", "JUDGE_API_KEY", "JUDGE_PROXY"];
  const strays = needUrl.filter((name) => given[name]);
  return strays.length > 0 ? [`JUDGE_URL is not set: set it, or remove ${listOf(strays)}.`] : [];
}

function judgeFrom(values: Values, agent: Endpoint, writer: Endpoint): JudgeConfig | undefined {
  if (values.JUDGE_KIND !== "chat" && !values.JUDGE_URL) return undefined;
  const url = values.JUDGE_URL ?? agent.url;
  return {
    kind: values.JUDGE_KIND,
    url,
    name: values.JUDGE_NAME ?? agent.name,
    apiKey: values.JUDGE_API_KEY ?? keyFor(url, agent) ?? keyFor(url, writer),
    proxy: values.JUDGE_PROXY,
  };
}

/** A key is only ever sent to the origin that it was given for. */
export function keyFor(url: string, known: Pick<Endpoint, "url" | "apiKey">): string | undefined {
  return new URL(url).origin === new URL(known.url).origin ? known.apiKey : undefined;
}

export function secretsOf(config: Config): string[] {
  const { discord, writer, agent, judge, endpoints, databaseUrl } = config;
  const keys = [discord.token, writer.apiKey, agent?.apiKey, judge?.apiKey, endpoints.secretKey];
  const secrets = [...keys, ...(judge?.proxy ? proxySecrets(judge.proxy) : [])];
  secrets.push(...databaseSecrets(databaseUrl));
  return [...new Set(secrets)].filter((secret) => secret !== undefined);
}
