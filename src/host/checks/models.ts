import type { Clock } from "../../lib/clock.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { EndpointError } from "../../models/http/faults.ts";
import { ROLES } from "../../models/roles/index.ts";
import type { RoleClient } from "../../models/roles/role.ts";
import { ModelClients } from "../../servers/endpoints/clients.ts";
import { sceneModels } from "../../servers/endpoints/scene-models.ts";
import { noCostWarning } from "../../servers/limits/host-budget.ts";
import { MODEL_ROLES, type ModelRole } from "../../story/endpoints.ts";
import { type Config, hostedRoles, secretsOf } from "../config.ts";
import { scrubber } from "../log.ts";
import { checkExchange, TEST_SCENE } from "./exchange.ts";
import { describeServer, describeWarming } from "./model-server.ts";
import { type CheckResult, failure, ok, warning } from "./result.ts";

const NEVER = new AbortController().signal;

/** The roles that the test round needs. They are checked before it, and all others after it. */
const playsRound = (role: ModelRole) => role === "writer" || role === "agent";

const ONE_CACHE =
  "This Ollama caches one prompt for each model, so after the Judge's questions it reads the whole story again. Update it to 0.30 or later, or set JUDGE_KIND=chat and JUDGE_NAME to a second, small model.";

/** All that `troupe doctor` finds out about the models. It sends them no story. */
export async function* examineModels(config: Config, clock: Clock): AsyncGenerator<CheckResult> {
  const { context, firstTokenMs, samplers } = config;
  const endpoints = new Map(hostedRoles(config));
  const endpointOf = (role: ModelRole) => endpoints.get(role) ?? { ...config.writer, context };
  let refusal: EndpointError | undefined;
  const onRefusal = (error: EndpointError) => {
    refusal = error;
  };
  const clients = new ModelClients({ clock, firstTokenMs, retries: 0, onRefusal });
  /** Adds the server's own error text to the result that reports its last refusal. */
  function* explained(...results: CheckResult[]): Generator<CheckResult> {
    const words = refusal && withoutSecrets(refusal.providersWords(), config);
    const status = refusal?.status;
    refusal = undefined;
    const bad = results.find(({ sentence }) => sentence.includes(`HTTP ${status}`));
    for (const it of results) {
      yield it === bad && words
        ? { ...it, sentence: `${it.sentence} Its server said: ${words}` }
        : it;
    }
  }

  let answering = true;
  for (const [role, endpoint] of endpoints) {
    if (!playsRound(role)) continue;
    const check = await clients.check(role, endpoint);
    yield* explained((check.ok ? ok : failure)(check.sentence));
    answering &&= check.ok;
    if (!check.ok) continue;
    const facts = await clients.get(role, endpoint).learn(NEVER);
    yield* describeServer(ROLES[role].title, facts, context);
    yield describeWarming(endpoint.url, facts, config.warms);
  }

  const writer = { model: clients.get("writer", endpointOf("writer")), samplers };
  const agent = { model: clients.get("agent", endpointOf("agent")) };
  if (answering) {
    const models = sceneModels({ writer, agent, characters: new Map() }, TEST_SCENE);
    yield* explained(...(await checkExchange(models, clock)));
  }

  for (const role of MODEL_ROLES.filter((it) => !playsRound(it))) {
    const standIn = answering && !config[role] && ROLES[role].standIn;
    if (standIn) endpoints.set(role, { ...endpointOf(standIn.role), ...standIn.as });
    const endpoint = endpoints.get(role);
    if (!endpoint) continue;
    const check = await clients.check(role, endpoint);
    // A stand-in's failure is only a warning, since scenes play without it.
    const level = check.ok ? ok : standIn ? warning : failure;
    yield* explained(level(standIn ? `${standIn.toHost} ${check.sentence}` : check.sentence));
  }
  if (!answering) return;

  const { url, name } = endpointOf("agent");
  const judge = endpoints.get("judge");
  const shared = judge?.kind === "chat" && judge.url === url && judge.name === name;
  if (shared && (await agent.model.learn(NEVER)).cachesOnePrompt) yield warning(ONE_CACHE);

  for (const [role, endpoint] of endpoints) {
    const client: RoleClient = clients.get(role, endpoint);
    const shown = client.describeProfile?.().join("; ");
    yield ok(`The ${ROLES[role].title}'s endpoint ${shown || "has shown nothing unusual"}.`);
  }
  yield* costWarnings(config, clients).map((sentence) => warning(sentence));
}

/** A sentence for each model that HOST_DAILY_COST cannot limit, going by its answers so far. */
function costWarnings(config: Config, clients: ModelClients): string[] {
  if (config.limits.hostCost === Infinity) return [];
  const all = hostedRoles(config).map(
    ([role, endpoint]): RoleClient => clients.get(role, endpoint),
  );
  const silent = all.filter((client) => client.reportsCost?.() === false);
  return [...new Set(silent.map(({ name }) => noCostWarning(name)))];
}

/** Hides secrets in a server's error text, including a key that is part of its URL. */
function withoutSecrets(words: string, config: Config): string {
  const inAddresses = hostedRoles(config).flatMap(([, { url }]) => {
    const { pathname, searchParams } = new URL(url);
    return [...pathname.split("/"), ...searchParams.values()];
  });
  const secrets = [...secretsOf(config), ...inAddresses.filter(({ length }) => length >= 8)];
  return clip(oneLine(scrubber(secrets)(words).replace(/\p{Cc}/gu, " ")), 400);
}
