import { sha256 } from "../../lib/digest.ts";
import { Profile } from "../chat/profile.ts";
import type { ConnectionOptions } from "../http/options.ts";
import { proxyDispatcher } from "../http/proxy.ts";
import type { Endpoint } from "../model.ts";
import { isLocal } from "../providers.ts";
import { askChatModel, waitForServer } from "./chat-judge.ts";
import { askClassifier } from "./classifier.ts";
import { JUDGE_LIMITS, type Judge } from "./types.ts";

export type JudgeConfig = Endpoint & { kind?: "systemone" | "chat"; proxy?: string };

const MAX_BYTES = 2 ** 20;

/** A Judge learns its endpoint's `Profile` as it goes, so keep one for each endpoint. */
export function createJudge(
  config: JudgeConfig,
  { guard, dispatcher: direct, ...rest }: ConnectionOptions,
): Judge {
  const { kind = "systemone", url, name, proxy } = config;
  const dispatcher = proxy ? proxyDispatcher(proxy, guard) : direct;
  const profile = new Profile(config, { ...rest, dispatcher, maxBytes: MAX_BYTES, retries: 0 });

  return {
    name,
    get pace() {
      if (kind !== "chat") return JUDGE_LIMITS.systemone;
      return isLocal(profile.provider) ? JUDGE_LIMITS.localChat : JUDGE_LIMITS.chat;
    },
    ...(kind === "chat" && { waitForSlot: waitForServer.bind(null, profile) }),
    identity: sha256(JSON.stringify([kind, url, name]), "hex").slice(0, 32),
    describeProfile: () => profile.describe(),
    reportsCost: () => profile.billing.reportsCost,
    async ask(situation, questions, signal, beforeSend, onBilled) {
      signal.throwIfAborted();
      if (questions.length === 0) return { answers: [], usage: {} };
      return kind === "chat"
        ? askChatModel(profile, situation, questions, signal, { beforeSend, onBilled })
        : askClassifier(profile, situation, questions, signal, onBilled);
    },
  };
}
