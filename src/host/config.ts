import { Refusal } from "../lib/refusal.ts";
import { listOf } from "../lib/text.ts";
import { proxySecrets } from "../models/http/proxy.ts";
import type { JudgeConfig } from "../models/judge/client.ts";
import type { Endpoint } from "../models/model.ts";
import type { Hosting } from "../servers/endpoints/model-provider.ts";
import { databaseSecrets } from "../storage/address.ts";
import type { Shards } from "../storage/session.ts";
import {
  cleanValue,
  type Environment,
  type LogLevel,
  missingVariables,
  type Values,
  variableNames,
  variables,
  variablesSchema,
} from "./variables/index.ts";
import { limitsFrom } from "./variables/limits.ts";
import { addressFrom, type MonitorAddress } from "./variables/monitor.ts";
import { shardsFrom } from "./variables/scale.ts";

export interface Config
  extends Pick<Hosting, "samplers" | "firstTokenMs" | "endpoints" | "limits"> {
  discord: { token: string; apiUrl: string | undefined };
  writer: Endpoint;
  /** Undefined when the Writer's model does the Agent's work too. */
  agent: Endpoint | undefined;
  /** Undefined when there is none. Each server then chooses where the chat model stands in. */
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
  monitor: MonitorAddress | undefined;
}

/**
 * Throws one Refusal, with a line for each bad variable. No line quotes a value: it may be secret.
 */
export function readConfig(env: Environment): Config {
  const given = Object.fromEntries(variableNames.map((name) => [name, cleanValue(env[name])]));
  const parsed = variablesSchema.safeParse(given);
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
    samplers: values.MODEL_SAMPLERS ?? {},
    firstTokenMs: values.MODEL_TIMEOUT * 1000,
    ...limitsFrom(values),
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
  // A key left over from a classifier must not be sent to the chat model's endpoint.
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

/** The key of `known`, if `url` has the same origin. A key is never sent to another. */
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
