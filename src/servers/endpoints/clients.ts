import { LRUCache } from "lru-cache";
import { Agent } from "undici";
import { cacheLimit } from "../../lib/at-most.ts";
import { routeUrl } from "../../models/http/address.ts";
import { guardedConnector } from "../../models/http/guard.ts";
import type { ConnectionOptions } from "../../models/http/options.ts";
import { ServerQueue } from "../../models/http/server-queue.ts";
import { type ClientOf, ROLES } from "../../models/roles/index.ts";
import type { RoleEndpoint } from "../../models/roles/role.ts";
import type { ModelRole } from "../../story/endpoints.ts";

/** Keeps a client for each endpoint, since it learns a profile, and a queue for each model server. */
export class ModelClients {
  readonly #options: ConnectionOptions;
  readonly #kept = new LRUCache<string, object>(cacheLimit(3000));

  constructor(options: ConnectionOptions) {
    const dispatcher = options.guard && new Agent({ connect: guardedConnector(options.guard) });
    this.#options = { ...options, dispatcher };
  }

  get<Name extends ModelRole>(role: Name, endpoint: RoleEndpoint): ClientOf<Name> {
    const { api, connect } = ROLES[role];
    const queue = this.#keep(routeUrl(endpoint.url, "models").href, () => new ServerQueue());
    const key = api + JSON.stringify(endpoint, Object.keys(endpoint).sort());
    return this.#keep(key, () => connect(endpoint, { ...this.#options, queue }));
  }

  /** Runs the role's check on the client that play will use, whose profile learns from it. */
  check<Name extends ModelRole>(role: Name, endpoint: RoleEndpoint, signal?: AbortSignal) {
    const { clock } = this.#options;
    return ROLES[role].check(this.get(role, endpoint), { clock, signal }, endpoint);
  }

  #keep<T extends object>(key: string, create: () => T): T {
    if (!this.#kept.has(key)) this.#kept.set(key, create());
    return this.#kept.get(key) as T;
  }
}
