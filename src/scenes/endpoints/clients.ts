import { LRUCache } from "lru-cache";
import { Agent, type Dispatcher } from "undici";
import type { ChatModel, Endpoint, ModelError } from "../../models/chat.ts";
import { createChatModel } from "../../models/chat-client.ts";
import { type Guard, guardedConnector } from "../../models/guard.ts";
import { type Judge, PACES } from "../../models/judge.ts";
import { createJudge, type JudgeConfig } from "../../models/judge-client.ts";
import type { Clock } from "../../story/clock.ts";
import type { Samplers } from "../../story/endpoints.ts";

const KEPT = 1000;

/** Keeps one client for each endpoint, since a client learns its endpoint's quirks. */
export class Clients {
  readonly #options: { clock: Clock; guard: Guard | undefined; dispatcher: Dispatcher | undefined };
  readonly #chats = new LRUCache<string, ChatModel>({ max: KEPT });
  readonly #judges = new LRUCache<string, Judge>({ max: KEPT });

  constructor(clock: Clock, guard?: Guard) {
    const dispatcher = guard && new Agent({ connect: guardedConnector(guard) });
    this.#options = { clock, guard, dispatcher };
  }

  chat(endpoint: Endpoint): ChatModel {
    return kept(this.#chats, endpoint, () => createChatModel(endpoint, this.#options));
  }

  judge(config: JudgeConfig): Judge {
    return kept(this.#judges, config, () => createJudge(config, this.#options));
  }
}

function kept<T extends object>(cache: LRUCache<string, T>, config: object, create: () => T): T {
  const key = JSON.stringify(config);
  const client = cache.get(key) ?? create();
  cache.set(key, client);
  return client;
}

/** Samplers go with each request, so that characters who differ only in them share one client. */
export function withSamplers(model: ChatModel, samplers: Samplers): ChatModel {
  return {
    name: model.name,
    get mayBeReasoning() {
      return model.mayBeReasoning;
    },
    write: (request, signal) => model.write({ ...request, samplers }, signal),
    call: (request, tool, signal) => model.call({ ...request, samplers }, tool, signal),
  };
}

/** Stands where a model cannot be used, so that each call says why and no other model is asked. */
export function unusable(name: string, error: ModelError): ChatModel & Judge {
  const fail = () => Promise.reject(error);
  return {
    name,
    identity: "unusable",
    pace: PACES.systemone,
    mayBeReasoning: false,
    write: () => ({ [Symbol.asyncIterator]: () => ({ next: fail }) }),
    call: fail,
    ask: fail,
  };
}
