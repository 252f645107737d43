import type { Logger } from "pino";
import type { Clock } from "../../lib/clock.ts";
import type { Tasks } from "../../lib/tasks.ts";
import { publicOnly } from "../../models/http/guard.ts";
import type { JudgeConfig } from "../../models/judge/client.ts";
import type { Judge } from "../../models/judge/types.ts";
import { type ChatModel, type Endpoint, ModelError, type OnWait } from "../../models/model.ts";
import type { Models } from "../../pipeline/snapshot.ts";
import type { Shards } from "../../storage/session.ts";
import type { Store } from "../../storage/store.ts";
import {
  type ModelRole,
  type OwnEndpoint,
  ROLE_NAMES,
  type Samplers,
} from "../../story/endpoints.ts";
import type { Scene } from "../../story/scene.ts";
import { chatMayJudge, type SceneOrigin, SETUP_SCENE, type Server } from "../../story/server.ts";
import { serverOf } from "../library/servers.ts";
import { type LimitRules, Limits } from "../limits/limits.ts";
import { meteredChat, meteredJudge } from "../limits/metered.ts";
import { Clients, unusable } from "./clients.ts";
import { type EndpointRules, OwnEndpoints } from "./own.ts";
import { sceneModels } from "./scene-models.ts";

/** The host's models, and the terms on which servers have them or bring their own. */
export interface Hosting {
  writer: Endpoint;
  agent: Endpoint | undefined;
  judge: JudgeConfig | undefined;
  context: number;
  /** The Writer's alone. */
  samplers: Samplers;
  /** How long a model may take over its first token. */
  firstTokenMs: number;
  endpoints: EndpointRules;
  limits: LimitRules;
  shards: Shards | undefined;
}

/** The server's own Judge, the host's, or the Agent's chat model standing in. */
export type JudgeSource = "own" | "host" | "chat";

type SceneInPlay = SceneOrigin & Partial<Pick<Scene, "id" | "cast">>;

export interface ModelProvider {
  /** What the host's models use is charged to the server, and in equal shares to the `payers`. */
  modelsFor(
    serverId: string,
    payers?: readonly string[],
    scene?: SceneInPlay,
    onWait?: OnWait,
  ): Promise<Models>;
  /** Undefined when the scene has no Judge. Without a scene, it is the one that every scene has. */
  judgeSource(server: Server, scene?: SceneOrigin): JudgeSource | undefined;
  /** The host name that each model's text goes to, and whether the server chose it. */
  hostsFor(server: Server): Record<ModelRole, { name: string; own: boolean } | undefined>;
  endpoints: OwnEndpoints;
  limits: Limits;
}

/** An endpoint for the Writer or the Agent. It may serve other models than its usual one. */
interface Source extends Pick<OwnEndpoint, "name" | "samplers"> {
  model(name: string): ChatModel;
  /** Its usual model, standing in for a Judge. */
  asJudge(): Judge;
}

const lockedOut = (role: ModelRole) =>
  new ModelError(
    "unauthorized",
    `What this server saved for its ${ROLE_NAMES[role]} cannot be decrypted, since the host's SECRET_KEY has changed. A manager must enter it again with /server endpoint.`,
  );

export function createModelProvider(
  services: { store: Store; clock: Clock; tasks: Tasks; log: Logger },
  host: Hosting,
  hostClients: Clients,
): ModelProvider {
  const { store, clock } = services;
  const endpoints = new OwnEndpoints(store, host.endpoints);
  const limits = new Limits(services, host.limits, host.context, host.shards);
  const ownClients = new Clients(
    { clock, firstTokenMs: host.firstTokenMs },
    host.endpoints.allowPrivate ? undefined : publicOnly(),
  );

  async function ownSource(server: Server, role: ModelRole): Promise<Source | undefined> {
    const own = server.endpoints?.[role];
    if (!own) return undefined;
    const { key: apiKey, locked } = await endpoints.secretsOf(server.id, role, own);
    const model = (name: string) =>
      locked.length > 0
        ? unusable(name, lockedOut(role))
        : ownClients.chat({ url: own.url, name, apiKey }, own.context ?? host.context);
    const asJudge = () =>
      locked.length > 0
        ? unusable(own.name, lockedOut(role))
        : ownClients.judge({ kind: "chat", url: own.url, name: own.name, apiKey });
    return { ...own, model, asJudge };
  }

  async function ownJudge(server: Server): Promise<Judge | undefined> {
    const own = server.endpoints?.judge;
    if (!own) return undefined;
    const { url, name, kind = "systemone" } = own;
    const { key: apiKey, proxy, locked } = await endpoints.secretsOf(server.id, "judge", own);
    if (locked.length > 0) return unusable(name, lockedOut("judge"));
    return ownClients.judge({ url, name, kind, apiKey, proxy });
  }

  function judgeSource(server: Server, scene?: SceneOrigin): JudgeSource | undefined {
    const { id, endpoints: own, settings } = server;
    if (own?.judge) return "own";
    if (host.judge && limits.allows(id)) return "host";
    const hasChatModel = own?.agent || own?.writer || limits.allows(id);
    return hasChatModel && chatMayJudge(settings, scene) ? "chat" : undefined;
  }

  async function modelsFor(
    serverId: string,
    payers: readonly string[] = [],
    scene?: SceneInPlay,
    onWait?: OnWait,
  ): Promise<Models> {
    const server = await serverOf(store, serverId);
    const meter = await limits.meterFor(server, payers);
    const hosted = (endpoint: Endpoint): Source => ({
      name: endpoint.name,
      model: (name) => meteredChat(hostClients.chat({ ...endpoint, name }, host.context), meter),
      asJudge: () => meteredJudge(hostClients.judge({ kind: "chat", ...endpoint }), meter),
    });
    const ownWriter = await ownSource(server, "writer");
    const writer = ownWriter ?? { ...hosted(host.writer), samplers: host.samplers };
    const agent =
      (await ownSource(server, "agent")) ??
      // Samplers that are chosen for prose would make tool calls less sure.
      (ownWriter ? { ...ownWriter, samplers: {} } : hosted(host.agent ?? host.writer));
    const judges = {
      own: () => ownJudge(server),
      host: () => host.judge && meteredJudge(hostClients.judge(host.judge), meter),
      chat: agent.asJudge,
    };
    const source = judgeSource(server, scene);

    const characters = Object.entries(server.characterModels ?? {})
      .filter(([id]) => scene?.cast?.some(({ characterId }) => characterId === id) ?? true)
      .map(([id, { name, samplers }]) => {
        const model = writer.model(
          name && endpoints.mayHaveModel(server, name) ? name : writer.name,
        );
        return [id, { model, samplers: { ...writer.samplers, ...samplers } }] as const;
      });
    const roles = {
      writer: { model: writer.model(writer.name), samplers: writer.samplers },
      agent: { model: agent.model(agent.name), samplers: agent.samplers },
      judge: source && (await judges[source]()),
      characters: new Map(characters),
    };
    return sceneModels(roles, scene?.id ?? serverId, onWait);
  }

  function hostsFor(server: Server) {
    const { id, endpoints: own } = server;
    const hostOf = (chosen: OwnEndpoint | undefined, hosted: { url: string } | undefined) => {
      const url = (chosen ?? (limits.allows(id) ? hosted : undefined))?.url;
      return url ? { name: new URL(url).hostname, own: chosen !== undefined } : undefined;
    };
    const agent = hostOf(own?.agent ?? own?.writer, host.agent ?? host.writer);
    return {
      writer: hostOf(own?.writer, host.writer),
      agent,
      judge: judgeSource(server, SETUP_SCENE) === "chat" ? agent : hostOf(own?.judge, host.judge),
    };
  }

  return { modelsFor, judgeSource, hostsFor, endpoints, limits };
}
