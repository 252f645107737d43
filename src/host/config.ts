import { Refusal } from "../lib/refusal.ts";
import { proxySecrets } from "../models/http/proxy.ts";
import type { Endpoint } from "../models/model.ts";
import { ROLES } from "../models/roles/index.ts";
import type { RoleEndpoint } from "../models/roles/role.ts";
import type { HostEndpoints } from "../servers/endpoints/model-provider.ts";
import { databaseSecrets } from "../storage/address.ts";
import { MODEL_ROLES, type ModelRole } from "../story/endpoints.ts";
import {
  cleanValue,
  type Environment,
  missingVariables,
  type VariableValues,
  variableNames,
  variables,
  variablesSchema,
} from "./variables/index.ts";
import { shardsFrom } from "./variables/scale.ts";

export type Config = ReturnType<typeof readConfig>;

/** Throws one Refusal with a line for each bad variable. None quotes a value: it may be secret. */
export function readConfig(env: Environment) {
  const given = Object.fromEntries(variableNames.map((name) => [name, cleanValue(env[name])]));
  const parsed = variablesSchema.safeParse(given);
  const missing = missingVariables(env);

  const problems = variableNames.flatMap((name) => {
    if (missing.includes(name)) return `${name} is not set. ${variables[name].description}`;
    const issue = parsed.error?.issues.find(({ path }) => path[0] === name);
    return issue ? `${name} ${issue.message}` : [];
  });
  problems.push(...MODEL_ROLES.flatMap((role) => ROLES[role].findProblems?.(given) ?? []));
  if (missing.length > 0) {
    problems.push("Set them in the environment or in .env, or run `troupe setup` in a terminal.");
  }
  if (!parsed.success || problems.length > 0) throw new Refusal(problems.join("\n"));

  const values = parsed.data;
  const { METRICS_HOST: host, METRICS_PORT: port } = values;
  return {
    discord: { token: values.DISCORD_TOKEN, apiUrl: values.DISCORD_API_URL },
    ...endpointsFrom(values),
    context: values.MODEL_CONTEXT,
    samplers: values.MODEL_SAMPLERS ?? {},
    firstTokenMs: values.MODEL_TIMEOUT * 1000,
    warms: values.MODEL_WARM === "on",
    endpoints: {
      secretKey: values.SECRET_KEY,
      allowPrivate: values.ALLOW_PRIVATE_ENDPOINTS,
      characterModels: values.CHARACTER_MODELS ?? [],
    },
    limits: {
      allowedServers: values.ALLOWED_SERVERS,
      hostTokens: values.HOST_DAILY_TOKENS,
      hostCost: values.HOST_DAILY_COST,
      ceilings: {
        serverTokens: values.SERVER_DAILY_TOKENS,
        playerTokens: values.PLAYER_DAILY_TOKENS,
        startsPerMinute: values.PLAYER_STARTS_PER_MINUTE,
      },
      callsAtOnce: values.CONCURRENT_CALLS,
    },
    databaseUrl: values.DATABASE_URL,
    shards: shardsFrom(values),
    requestsPerSecond: values.DISCORD_REQUESTS_PER_SECOND,
    pluralKitUrl: values.PLURALKIT_API_URL === "off" ? undefined : values.PLURALKIT_API_URL,
    logLevel: values.LOG_LEVEL,
    monitor: port === undefined ? undefined : { host, port },
  };
}

function endpointsFrom(values: VariableValues): HostEndpoints {
  const found: Partial<HostEndpoints> = {};
  for (const role of MODEL_ROLES) {
    const set = ROLES[role].fromVariables(values);
    const earlier = ROLES[role].inheritsFrom?.flatMap((other) => found[other] ?? []) ?? [];
    const { url = earlier[0]?.url, name = earlier[0]?.name } = set ?? {};
    if (!set || !url || !name) continue;
    const apiKey = set.apiKey ?? earlier.map((other) => keyFor(url, other)).find(Boolean);
    found[role] = { ...set, url, name, apiKey };
  }
  // The Writer is always found, since its variables are required.
  return found as HostEndpoints;
}

/** Each role that the host has an endpoint for, with the endpoint as play uses it. */
export const hostedRoles = (config: Config): [ModelRole, RoleEndpoint][] =>
  MODEL_ROLES.flatMap((role) =>
    config[role] ? [[role, { ...config[role], context: config.context }]] : [],
  );

/** The key of `known`, if `url` has the same origin. A key is never sent to another. */
export function keyFor(url: string, known: Partial<Endpoint>): string | undefined {
  return known.url && new URL(url).origin === new URL(known.url).origin ? known.apiKey : undefined;
}

/** All that logs must hide. Every role's key and proxy are found here without being named. */
export function secretsOf(config: Config): string[] {
  const secrets = [
    config.discord.token,
    ...hostedRoles(config).flatMap(([, { apiKey, proxy }]) => [
      apiKey,
      ...(proxy ? proxySecrets(proxy) : []),
    ]),
    config.endpoints.secretKey,
    ...databaseSecrets(config.databaseUrl),
  ];
  return [...new Set(secrets)].filter((secret) => secret !== undefined);
}
