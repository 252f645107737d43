import { LRUCache } from "lru-cache";
import { Agent } from "undici";
import { createChatModel } from "../../models/chat/client.ts";
import { routeUrl } from "../../models/http/address.ts";
import { type AddressGuard, guardedConnector } from "../../models/http/guard.ts";
import type { ConnectionOptions } from "../../models/http/options.ts";
import { ServerQueue } from "../../models/http/server-queue.ts";
import { createJudge, type JudgeConfig } from "../../models/judge/client.ts";
import { type Judge, PACES } from "../../models/judge/types.ts";
import type { ChatModel, Endpoint, ModelError } from "../../models/model.ts";

const KEPT = 1000;

/** Keeps one client for each endpoint, since a client learns its quirks, and one queue for each server. */
export class Clients {
  readonly #options: ConnectionOptions & { guard: AddressGuard | undefined };
  readonly #chats = new LRUCache<string, ChatModel>({ max: KEPT });
  readonly #judges = new LRUCache<string, Judge>({ max: KEPT });
  readonly #queues = new LRUCache<string, ServerQueue>({ max: KEPT });

  constructor(options: ConnectionOptions, guard?: AddressGuard) {
    const dispatcher = guard && new Agent({ connect: guardedConnector(guard) });
    this.#options = { ...options, guard, dispatcher };
  }

  /** `context` is the most tokens that its calls may take. */
  chat({ url, name, apiKey }: Endpoint, context: number): ChatModel {
    return kept(this.#chats, [url, name, apiKey, context], () =>
      createChatModel({ url, name, apiKey }, { ...this.#optionsAt(url), context }),
    );
  }

  judge(config: JudgeConfig): Judge {
    return kept(this.#judges, config, () => createJudge(config, this.#optionsAt(config.url)));
  }

  #optionsAt(url: string) {
    const queue = kept(this.#queues, routeUrl(url, "models"), () => new ServerQueue());
    return { ...this.#options, queue };
  }
}

function kept<T extends object>(cache: LRUCache<string, T>, config: object, create: () => T): T {
  const key = JSON.stringify(config);
  const client = cache.get(key) ?? create();
  cache.set(key, client);
  return client;
}

/** Stands where a model cannot be used, so that each call says why and no other model is asked. */
export function unusable(name: string, error: ModelError): ChatModel & Judge {
  const fail = () => Promise.reject(error);
  return {
    name,
    identity: "unusable",
    pace: PACES.systemone,
    learn: async () => ({ provider: "unknown" }),
    capacityFor: () => ({ context: Number.MAX_SAFE_INTEGER, scale: 1, readsTools: true }),
    write: () => ({ [Symbol.asyncIterator]: () => ({ next: fail }) }),
    call: fail,
    ask: fail,
  };
}
