import { sha256 } from "../../lib/digest.ts";
import { routeUrl } from "../http/address.ts";
import { isPrivateHost } from "../http/guard.ts";
import type { ChatRequest, UpcomingRequests, Usage } from "../model.ts";
import { isLocal, type ServerFacts } from "../providers.ts";
import { CAP_FIELDS, dialectOf } from "./dialects.ts";
import { CACHED_FOR_MS, type PrefixKind } from "./kept-prompts.ts";
import type { Profile } from "./profile.ts";
import { buildRequest } from "./request-body.ts";
import { httpRequestOf } from "./send.ts";
import { timedStream } from "./timed-stream.ts";
import { writesWithTools } from "./write-prose.ts";

/** Why requests to an endpoint may cost money, as a clause. Undefined if it is free to warm. */
export function whyNotWarmed(url: string, { provider, inCloud }: ServerFacts): string | undefined {
  if (!isLocal(provider)) return "its server is not llama.cpp, Ollama, KoboldCpp or LM Studio";
  if (inCloud) return "its model runs in Ollama's cloud";
  if (provider === "ollama" && inCloud === undefined)
    return "Ollama did not say whether its model runs in the cloud";
  if (isPrivateHost(routeUrl(url, "models").hostname)) return undefined;
  return "its address is not on this machine or a private network";
}

/** Whether warming one scene's prompt leaves other scenes' cached. */
export const keepsSeveralPrompts = ({ facts, kept }: Profile): boolean =>
  facts.provider === "llama.cpp" ? !kept.hasLostAny : facts.cachesOnePrompt === false;

/**
 * Has the server read a scene's coming prompts. A real call aborts this, which wastes nothing, since
 * llama.cpp and Ollama keep what they have read.
 */
export async function warm(profile: Profile, requests: UpcomingRequests, caller: AbortSignal) {
  const { shared, own } = requests;
  const { kept, queue } = profile;
  const signal = AbortSignal.any([caller, queue.whileIdle]);
  const warmShared = () => sendWarming(profile, shared, "shared", signal);
  const worthTrying = () => profile.provider === "llama.cpp" && kept.mayKeepAll([shared, ...own]);

  await warmShared();
  if (!worthTrying()) return;
  for (const request of own) {
    if (!kept.hasWhole(request)) await sendWarming(profile, request, "own", signal);
  }
  // This readies the shared prompt for the first real call, and shows whether it was kept.
  await warmShared();

  // The speakers' prompts are longer, so setting the last aside may have pushed out the oldest.
  const doubtful = own.find((request) => !kept.hasPrefix(request));
  if (!doubtful || !worthTrying()) return;
  await sendWarming(profile, doubtful, "own", signal);
  await warmShared();
}

/** Sends a request for one token, once. Only `profile.kept` learns from its answer. */
async function sendWarming(
  profile: Profile,
  request: ChatRequest,
  kind: PrefixKind,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const { endpoint, options, provider, queue, lastWarming: last } = profile;
  // Without a cap, the server would write a whole reply.
  if (CAP_FIELDS.every((field) => profile.refusedFields.has(field))) return;
  const withTools = writesWithTools(profile, request);
  const fields = withTools ? { tool_choice: "none" } : undefined;
  const ask = { request: { ...request, maxTokens: 1 }, withTools, fields, brief: true };
  const built = buildRequest(profile, ask, dialectOf(provider, endpoint.name, ""), []);
  const digest = sha256(built.body, "hex");
  const now = options.clock.now();
  if (last?.digest === digest && !last.idle.aborted && now - last.at < CACHED_FOR_MS) return;

  const idle = queue.whileIdle;
  profile.lastWarming = undefined;
  const noteAnswer = provider === "llama.cpp" && profile.kept.noteWarming(request, kind);
  const usage: Usage = {};
  const chunks = timedStream(httpRequestOf(profile, built), options, signal, undefined);
  for await (const chunk of chunks) Object.assign(usage, chunk.usage);
  if (noteAnswer) noteAnswer(usage);
  profile.lastWarming = { digest, idle, at: options.clock.now() };
}
