import type { Clock } from "../../lib/clock.ts";
import { createChatModel } from "../../models/chat/client.ts";
import { readWhole } from "../../models/chat/read-whole.ts";
import {
  type ChatModel,
  type ChatRequest,
  type Endpoint,
  ModelError,
  type ModelFault,
} from "../../models/model.ts";
import type { Config } from "../config.ts";
import { type CheckResult, failure, ok } from "./result.ts";

export type ChatRole = "Writer" | "Agent";

/** Long enough for a local server to load its model. */
const TIMEOUT_MS = 90_000;

const greeting: ChatRequest = {
  prefix: [{ role: "system", content: "Answer in one word." }],
  tail: [{ role: "user", content: "Say hello." }],
  tools: [],
  maxTokens: 64,
  cacheKey: "troupe-check",
};

export function modelsOf({ writer, agent }: Config): [ChatRole, Endpoint][] {
  const models: [ChatRole, Endpoint][] = [["Writer", writer]];
  return agent ? [...models, ["Agent", agent]] : models;
}

interface Options {
  clock: Clock;
  signal?: AbortSignal;
  /** The client that play will use, so that its profile learns from the check. */
  model?: ChatModel;
}

/** Asks for a tiny completion: many endpoints list their models without a valid key. */
export async function checkModel(
  role: ChatRole,
  endpoint: Endpoint,
  options: Options,
): Promise<CheckResult> {
  const { clock, signal = new AbortController().signal } = options;
  const model =
    options.model ?? createChatModel(endpoint, { clock, retries: 0, firstTokenMs: TIMEOUT_MS });
  try {
    await model.learn(signal);
    await readWhole(model, greeting, signal);
    return ok(`The ${role}'s model, ${endpoint.name}, answers.`);
  } catch (error) {
    if (error instanceof ModelError) return failure(explain(error, role, endpoint));
    throw error;
  }
}

function explain({ fault, clause }: ModelError, role: ChatRole, endpoint: Endpoint): string {
  const prefix = role === "Writer" ? "MODEL" : "AGENT";
  const [url, name, key] = [`${prefix}_URL`, `${prefix}_NAME`, `${prefix}_API_KEY`];
  const address = `${url}, which usually ends in /v1`;
  const remedies: Record<ModelFault, string> = {
    unreachable: `start its server, or correct ${address}`,
    timeout: "let its server finish loading, or raise MODEL_TIMEOUT, then try again",
    unauthorized: `${endpoint.apiKey ? "correct" : "set"} ${key}`,
    no_credit: "add credit, or choose another model",
    unknown_model: `correct ${name}`,
    rate_limited: "wait a little, or choose a less busy model",
    overflow: "restart its server with a larger context",
    rejected: `check that ${name} is a chat model`,
    filtered: "choose another model",
    server_error: "see its log or status page, then try again",
    bad_response: `correct ${address}`,
  };
  // Only the origin is shown, since some gateways take their key in the path or query.
  const { origin } = new URL(endpoint.url);
  return `The ${role} cannot use ${origin}, because ${clause}: ${remedies[fault]}.`;
}
