import type { Dispatcher } from "undici";
import type { Clock } from "../story/clock.ts";
import { sha256 } from "../story/digest.ts";
import type { Endpoint } from "./chat.ts";
import { ChatJudge } from "./chat-judge.ts";
import { Classifier } from "./classifier.ts";
import type { Guard } from "./guard.ts";
import { type Judge, PACES } from "./judge.ts";
import { proxyDispatcher } from "./proxy.ts";

export type JudgeConfig = Endpoint & { kind: "systemone" | "chat"; proxy?: string | undefined };

interface JudgeOptions {
  clock: Clock;
  /** Used when there is no proxy. */
  dispatcher?: Dispatcher | undefined;
  /** Checks a proxy and the target behind it. */
  guard?: Guard | undefined;
}

const MAX_BYTES = 2 ** 20;

/** A Judge learns its endpoint's route and quirks as it goes, so keep one for each endpoint. */
export function createJudge(
  config: JudgeConfig,
  { clock, guard, dispatcher: direct }: JudgeOptions,
): Judge {
  const { kind, url, name, proxy } = config;
  const dispatcher = proxy ? proxyDispatcher(proxy, guard) : direct;
  const options = { clock, dispatcher, maxBytes: MAX_BYTES };
  const client = kind === "chat" ? new ChatJudge(config, options) : new Classifier(config, options);

  return {
    name,
    pace: PACES[kind],
    identity: sha256(JSON.stringify([kind, url, name]), "hex").slice(0, 32),
    async ask(situation, questions, signal) {
      signal.throwIfAborted();
      if (questions.length === 0) return { answers: [], usage: {} };
      return client.ask(situation, questions, signal);
    },
  };
}
