import type { Clock } from "../../lib/clock.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { EndpointError } from "../../models/http/faults.ts";
import { Clients } from "../../servers/endpoints/clients.ts";
import { sceneModels } from "../../servers/endpoints/scene-models.ts";
import { type Config, secretsOf } from "../config.ts";
import { scrubber } from "../log.ts";
import { checkExchange, TEST_SCENE } from "./exchange.ts";
import { examineJudge } from "./judge.ts";
import { checkModel, modelsOf } from "./model.ts";
import { describeServer } from "./model-server.ts";
import { type CheckResult, ok, warning } from "./result.ts";

const NEVER = new AbortController().signal;

const STANDING_IN = "No Judge is set, so ready-made set-ups ask the chat model.";

const ONE_CACHE =
  "This Ollama caches one prompt for each model, so after the Judge's questions it reads the whole story again. Update it to 0.30 or later, or set JUDGE_KIND=chat and JUDGE_NAME to a second, small model.";

/** All that `troupe doctor` finds out about the models. It sends them no story. */
export async function* examineModels(config: Config, clock: Clock): AsyncGenerator<CheckResult> {
  const { writer, agent = writer, context, firstTokenMs, samplers } = config;
  let refusal: EndpointError | undefined;
  const onRefusal = (error: EndpointError) => {
    refusal = error;
  };
  const clients = new Clients({ clock, firstTokenMs, retries: 0, onRefusal });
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
  for (const [role, endpoint] of modelsOf(config)) {
    const model = clients.chat(endpoint, context);
    const result = await checkModel(role, endpoint, { clock, model });
    yield* explained(result);
    if (result.level !== "ok") answering = false;
    else yield* describeServer(role, await model.learn(NEVER), context);
  }
  if (config.judge && !answering) {
    yield* explained(await examineJudge(clients.judge(config.judge), { clock }));
  }
  if (!answering) return;

  const roles = {
    writer: { model: clients.chat(writer, context), samplers },
    agent: { model: clients.chat(agent, context) },
    judge: undefined,
    characters: new Map(),
  };
  yield* explained(...(await checkExchange(sceneModels(roles, TEST_SCENE), clock)));

  const judge = config.judge ?? { kind: "chat", ...agent };
  const judgeClient = clients.judge(judge);
  const { level, sentence } = await examineJudge(judgeClient, { clock });
  // With no Judge set, a failure is only a warning, since scenes play without one.
  const standingIn = level === "ok" ? level : "warning";
  yield* explained(
    config.judge
      ? { level, sentence }
      : { level: standingIn, sentence: `${STANDING_IN} ${sentence}` },
  );
  const shared = judge.kind === "chat" && judge.url === agent.url && judge.name === agent.name;
  if (shared && (await roles.agent.model.learn(NEVER)).cachesOnePrompt) yield warning(ONE_CACHE);

  const chats = modelsOf(config).map(([role, at]) => [role, clients.chat(at, context)] as const);
  for (const [role, client] of [...chats, ["Judge", judgeClient] as const]) {
    const shown = client.describeProfile?.().join("; ") || "has shown nothing unusual";
    yield ok(`The ${role}'s endpoint ${shown}.`);
  }
}

/** Hides secrets in a server's error text, including a key that is part of its URL. */
function withoutSecrets(words: string, config: Config): string {
  const inAddresses = [config.writer, config.agent, config.judge].flatMap((endpoint) => {
    const url = endpoint && new URL(endpoint.url);
    return url ? [...url.pathname.split("/"), ...url.searchParams.values()] : [];
  });
  const secrets = [...secretsOf(config), ...inAddresses.filter(({ length }) => length >= 8)];
  return clip(oneLine(scrubber(secrets)(words).replace(/\p{Cc}/gu, " ")), 400);
}
