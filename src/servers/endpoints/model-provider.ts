import { publicOnly } from "../../models/http/guard.ts";
import { ModelError, type OnWait } from "../../models/model.ts";
import { type ClientOf, ROLES } from "../../models/roles/index.ts";
import type { RoleEndpoint } from "../../models/roles/role.ts";
import type { Models } from "../../pipeline/snapshot.ts";
import type { Shards } from "../../storage/session.ts";
import {
  type ModelRole,
  type OwnEndpoint,
  readSamplers,
  type Samplers,
} from "../../story/endpoints.ts";
import type { Scene } from "../../story/scene.ts";
import type { SceneOrigin, Server } from "../../story/server.ts";
import { serverOf } from "../library/servers.ts";
import { type LimitRules, type LimitServices, Limits, type Meters } from "../limits/limits.ts";
import { ModelClients } from "./clients.ts";
import { type EndpointRules, OwnEndpoints } from "./own-endpoints.ts";
import { type SampledModel, sceneModels } from "./scene-models.ts";
import { Turns } from "./turns.ts";

export type HostEndpoints = Partial<Record<ModelRole, RoleEndpoint>> & { writer: RoleEndpoint };

/** The host's models, and the terms on which servers use them or bring their own. */
interface HostConfig extends HostEndpoints {
  context: number;
  /** For the host's Writer alone. */
  samplers: Samplers;
  firstTokenMs: number;
  warms: boolean;
  endpoints: EndpointRules;
  limits: LimitRules;
  shards: Shards;
}

/** Where a role's calls go. `role` is whose endpoint that is, and `own` says the server chose it. */
export interface ModelSource {
  role: ModelRole;
  own: boolean;
  standsIn?: boolean;
  endpoint: OwnEndpoint & RoleEndpoint;
}

export type ModelProvider = ReturnType<typeof createModelProvider>;

/** Chooses, for each role, between a server's own model and the host's. */
export function createModelProvider(
  services: LimitServices,
  host: HostConfig,
  hostClients: ModelClients,
) {
  const { store, clock } = services;
  const endpoints = new OwnEndpoints(store, host.endpoints);
  const limits = new Limits(services, host.limits, host.context, host.shards);
  const guard = host.endpoints.allowPrivate ? undefined : publicOnly();
  const ownClients = new ModelClients({ clock, firstTokenMs: host.firstTokenMs, guard });
  const turns = new Turns(host.limits.callsAtOnce, clock);

  /** A role's model, if it has one. Without a scene, only one that every scene has counts. */
  function sourceOf(server: Server, role: ModelRole, scene?: SceneOrigin): ModelSource | undefined {
    const { fallsBackTo = role, standIn, needsHostsWriter } = ROLES[role];
    const mayUseHosts =
      limits.allowedServers.has(server) && !(needsHostsWriter && server.endpoints?.writer);
    for (const own of mayUseHosts ? [true, false] : [true]) {
      for (const each of [role, fallsBackTo]) {
        const endpoint = own ? server.endpoints?.[each] : host[each];
        if (endpoint) return { role: each, own, endpoint };
      }
    }
    if (!standIn?.isAllowed(server.settings, scene)) return undefined;
    const other = sourceOf(server, standIn.role);
    return other && { ...other, standsIn: true, endpoint: { ...other.endpoint, ...standIn.as } };
  }

  /** Which Judge a scene has: the server's own, the host's, or the chat model standing in. */
  function judgeSource(server: Server, scene?: SceneOrigin) {
    const source = sourceOf(server, "judge", scene);
    if (source?.standsIn) return "chat";
    return source && (source.own ? "own" : "host");
  }

  /** A metered client for one of the host's models, or for a server's own, which is guarded too. */
  async function clientFor<Name extends ModelRole>(
    role: Name,
    source: ModelSource,
    { serverId, meters }: { serverId: string; meters: Meters },
    name = source.endpoint.name,
  ): Promise<ClientOf<Name>> {
    // Samplers go with each request, so endpoints that differ only in them share a client.
    const { samplers: _, ...endpoint } = { context: host.context, ...source.endpoint, name };
    if (!source.own) return ROLES[role].metered(hostClients.get(role, endpoint), meters.host);

    const { key, proxy, locked } = await endpoints.secretsOf(serverId, source.role, endpoint);
    if (locked.length === 0) {
      const client = ownClients.get(role, { ...endpoint, apiKey: key, proxy });
      return ROLES[role].metered(client, meters.own);
    }
    // This client refuses every call with the reason, so that no other model is asked instead.
    const why = `What this server saved for its ${ROLES[source.role].title} cannot be decrypted, since the host's SECRET_KEY has changed. A manager must enter it again with /server endpoint.`;
    const refuse = () => Promise.reject(new ModelError("unauthorized", why));
    const context = Number.MAX_SAFE_INTEGER;
    return new ModelClients({ clock, guard: refuse }).get(role, { ...endpoint, context });
  }

  /** One role's client, if the server has that role. It is charged like those of `modelsFor`. */
  async function clientOf<Name extends ModelRole>(
    role: Name,
    server: Server,
    payers: readonly string[],
    scene?: SceneOrigin & Partial<Pick<Scene, "id">>,
  ) {
    const meters = await limits.metersFor(server, payers, scene?.id);
    const source = sourceOf(server, role, scene);
    return source && clientFor(role, source, { serverId: server.id, meters });
  }

  /**
   * What the host's models use is charged to the server, and in equal shares to the `payers`. A call
   * that writes no story leaves out the scene's `settings`, and so does not get its samplers.
   */
  async function modelsFor(
    serverId: string,
    payers: readonly string[] = [],
    scene?: SceneOrigin & Partial<Pick<Scene, "id" | "cast" | "settings">>,
    onWait?: OnWait,
  ): Promise<Models> {
    const server = await serverOf(store, serverId);
    const billing = { serverId, meters: await limits.metersFor(server, payers, scene?.id) };

    const sceneSamplers = readSamplers(scene?.settings?.samplers ?? "");

    async function chatModel(role: "writer" | "agent", name?: string) {
      // A server that may not use the host's models gets a client too. Its meter refuses each call.
      const endpoint = host[role] ?? host.writer;
      const source = sourceOf(server, role) ?? { role, own: false, endpoint };
      // The Agent never takes the Writer's samplers, which would make its tool calls less sure.
      const hostSamplers = role === "writer" ? host.samplers : undefined;
      const usual = source.own ? server.endpoints?.[role]?.samplers : hostSamplers;
      const samplers = { ...usual, ...(role === "writer" && sceneSamplers) };
      const model = await clientFor(role, source, billing, name);
      const warming = host.warms && !source.own ? model.warming : undefined;
      return { model: { ...model, warming }, samplers, own: source.own };
    }

    const characters = new Map<string, SampledModel>();
    for (const [id, chosen] of Object.entries(server.characterModels ?? {})) {
      if (scene?.cast?.every(({ characterId }) => characterId !== id)) continue;
      const name =
        chosen.name && endpoints.mayHaveModel(server, chosen.name) ? chosen.name : undefined;
      const { model, samplers } = await chatModel("writer", name);
      characters.set(id, { model, samplers: { ...samplers, ...chosen.samplers } });
    }
    const judge = sourceOf(server, "judge", scene);
    const roles = {
      writer: await chatModel("writer"),
      agent: await chatModel("agent"),
      judge: judge && (await clientFor("judge", judge, billing)),
      characters,
    };
    const models = sceneModels(roles, scene?.id ?? serverId, onWait);
    // A Judge's prompts share no cache with the scene's, so a server that only judges needs no turn.
    const called = server.settings.agent ? [roles.writer, roles.agent] : [roles.writer];
    const queues = (own: boolean) =>
      called.flatMap((it) => (it.own === own && it.model.queue) || []);
    const usesOwn = judge?.own || called.some(({ own }) => own);
    turns.register(models, { serverId, host: queues(false), own: queues(true), usesOwn, onWait });
    return models;
  }

  /** Whether any scene could be warmed, by what is known of the host's models. It asks nobody. */
  function hasModelToWarm(): boolean {
    const isFree = (endpoint: RoleEndpoint | undefined) =>
      endpoint &&
      hostClients.get("writer", { context: host.context, ...endpoint }).warming?.isFree();
    return host.warms && [host.writer, host.agent].some(isFree);
  }

  return { modelsFor, turns, hasModelToWarm, clientOf, sourceOf, judgeSource, endpoints, limits };
}
