import type { Clock } from "../../lib/clock.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { EndpointError } from "../../models/http/faults.ts";
import { Clients } from "../../servers/endpoints/clients.ts";
import { sceneModels } from "../../servers/endpoints/scene-models.ts";
import { type Config, secretsOf } from "../config.ts";
import { scrubber } from "../log.ts";
import { checkExchange, TEST_SCENE } from "./exchange.ts";
import { type Finding, warning } from "./finding.ts";
import { examineJudge } from "./judge.ts";
import { checkModel, modelsOf } from "./model.ts";
import { describeServer } from "./model-server.ts";

const NEVER = new AbortController().signal;

const STANDING_IN = "No Judge is set, so ready-made set-ups ask the chat model.";

const ONE_CACHE =
  "This Ollama caches one prompt for each model, so after the Judge's questions it reads the whole story again. Update it to 0.30 or later, or set JUDGE_KIND=chat and JUDGE_NAME to a second, small model.";

/** All that `troupe doctor` finds out about the models. It sends them no story. */
export async function* examineModels(config: Config, clock: Clock): AsyncGenerator<Finding> {
  const { writer, agent = writer, context, firstTokenMs, samplers } = config;
  let refusal: EndpointError | undefined;
  const onRefusal = (error: EndpointError) => {
    refusal = error;
  };
  const clients = new Clients({ clock, firstTokenMs, retries: 0, onRefusal });
  /** Adds the server's own words to the finding that tells of its last refusal. */
  function* explained(...findings: Finding[]): Generator<Finding> {
    const words = refusal && withoutSecrets(refusal.providersWords(), config);
    const status = refusal?.status;
    refusal = undefined;
    const bad = findings.find(({ sentence }) => sentence.includes(`HTTP ${status}`));
    for (const it of findings) {
      yield it === bad && words
        ? { ...it, sentence: `${it.sentence} Its server said: ${words}` }
        : it;
    }
  }

  let answering = true;
  for (const [role, endpoint] of modelsOf(config)) {
    const model = clients.chat(endpoint, context);
    const finding = await checkModel(role, endpoint, { clock, model });
    yield* explained(finding);
    if (finding.level !== "ok") answering = false;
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
  const { level, sentence } = await examineJudge(clients.judge(judge), { clock });
  // A host who has set no Judge has nothing to put right, and scenes play without one.
  const standingIn = level === "ok" ? level : "warning";
  yield* explained(
    config.judge
      ? { level, sentence }
      : { level: standingIn, sentence: `${STANDING_IN} ${sentence}` },
  );
  const shared = judge.kind === "chat" && judge.url === agent.url && judge.name === agent.name;
  if (shared && (await roles.agent.model.learn(NEVER)).cachesOnePrompt) yield warning(ONE_CACHE);
}

/** Some gateways take their key in the address, and may quote that too. */
function withoutSecrets(words: string, config: Config): string {
  const inAddresses = [config.writer, config.agent, config.judge].flatMap((endpoint) => {
    const url = endpoint && new URL(endpoint.url);
    return url ? [...url.pathname.split("/"), ...url.searchParams.values()] : [];
  });
  const secrets = [...secretsOf(config), ...inAddresses.filter(({ length }) => length >= 8)];
  return clip(oneLine(scrubber(secrets)(words).replace(/\p{Cc}/gu, " ")), 400);
}
