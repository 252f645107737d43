import { sha256 } from "../../lib/digest.ts";
import type { Endpoint } from "../chat.ts";
import type { Guard } from "../http/guard.ts";
import type { ConnectionOptions } from "../http/options.ts";
import { proxyDispatcher } from "../http/proxy.ts";
import { type Judge, PACES } from "../judge.ts";
import { ChatJudge } from "./chat-judge.ts";
import { Classifier } from "./classifier.ts";

export type JudgeConfig = Endpoint & { kind: "systemone" | "chat"; proxy?: string | undefined };

/** The `dispatcher` is used when there is no proxy. */
interface JudgeOptions extends ConnectionOptions {
  /** Checks a proxy and the target behind it. */
  guard?: Guard | undefined;
}

const MAX_BYTES = 2 ** 20;

/** A Judge learns its endpoint's route and quirks as it goes, so keep one for each endpoint. */
export function createJudge(
  config: JudgeConfig,
  { guard, dispatcher: direct, ...rest }: JudgeOptions,
): Judge {
  const { kind, url, name, proxy } = config;
  const dispatcher = proxy ? proxyDispatcher(proxy, guard) : direct;
  const options = { ...rest, dispatcher, maxBytes: MAX_BYTES };
  const client = kind === "chat" ? new ChatJudge(config, options) : new Classifier(config, options);

  return {
    name,
    get pace() {
      return client instanceof ChatJudge ? client.pace : PACES.systemone;
    },
    ...(client instanceof ChatJudge && { takeTurn: client.takeTurn.bind(client) }),
    identity: sha256(JSON.stringify([kind, url, name]), "hex").slice(0, 32),
    async ask(situation, questions, signal) {
      signal.throwIfAborted();
      if (questions.length === 0) return { answers: [], usage: {} };
      return client.ask(situation, questions, signal);
    },
  };
}
