import { sha256 } from "../../lib/digest.ts";
import { routeUrl } from "../http/address.ts";
import { EndpointError, SHARED_CONTEXT_FULL } from "../http/faults.ts";
import type { HttpRequest } from "../http/request.ts";
import { retryWaiter } from "../http/retry.ts";
import { ModelError, type Usage } from "../model.ts";
import { isLocal, mayCutPrompts, mayQueue } from "../providers.ts";
import { billedStream } from "./billed-stream.ts";
import type { Chunk } from "./chunks.ts";
import { dialectOf } from "./dialects.ts";
import type { Profile } from "./profile.ts";
import { OnlyReasonedError } from "./reasoning.ts";
import { fieldsToDrop } from "./refused-fields.ts";
import { type BuiltRequest, buildRequest, type ChatCall } from "./request-body.ts";
import { timedStream } from "./timed-stream.ts";

type Reader<T> = (chunks: AsyncIterable<Chunk>) => T;

/** Yields what `read` makes of the answer. After the first yield, no fault is retried. */
export async function* askStreamed<T>(
  profile: Profile,
  ask: ChatCall,
  signal: AbortSignal,
  read: Reader<AsyncIterable<T>>,
): AsyncGenerator<T> {
  const { values, first } = await askWhole(profile, ask, signal, async (chunks) => {
    const values = read(chunks)[Symbol.asyncIterator]();
    return { values, first: await values.next() };
  });
  try {
    for (let next = first; !next.done; next = await values.next()) {
      signal.throwIfAborted();
      yield next.value;
    }
  } finally {
    await values.return?.();
  }
}

/** Returns what `read` makes of the answer. Retries after a fault, or without a refused field. */
export async function askWhole<T>(
  profile: Profile,
  ask: ChatCall,
  signal: AbortSignal,
  read: Reader<Promise<T>>,
): Promise<T> {
  const { cacheKey, prefix, onWait } = ask.request;
  // A hashed key fits any provider's length limit, and reveals nothing of the scene.
  const hashedKey = sha256(cacheKey, "hex").slice(0, 32);
  const dropped: string[] = [];
  const suspected: string[] = [];
  const waitToRetry = retryWaiter(profile.options, signal, onWait);
  for (;;) {
    const dialect = dialectOf(profile.provider, profile.endpoint.name, hashedKey);
    const built = buildRequest(profile, ask, dialect, [...dropped, ...suspected]);
    const { optional, marking } = built;
    try {
      const answer = await read(send(profile, ask, built, signal));
      // The request worked without these fields, so they were the cause.
      for (const field of suspected) profile.refusedFields.add(field);
      if (marking.length > 0) profile.markedPrefixes.set(cacheKey, prefix.length);
      return answer;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof EndpointError)) throw error;
      if (error instanceof OnlyReasonedError && error.mayImprove) continue;
      const unproven = profile.markedPrefixes.size === 0 ? marking : [];
      const drop = fieldsToDrop(error, optional, unproven);
      if (profile.reasoning.turnDownAfter(drop?.fields[0])) continue;
      if (drop) (drop.lasting ? suspected : dropped).push(...drop.fields);
      else await waitToRetry(error);
    }
  }
}

export function httpRequestOf(profile: Profile, { body, dialect }: BuiltRequest): HttpRequest {
  const { endpoint, options } = profile;
  return {
    url: routeUrl(endpoint.url, "chat/completions"),
    apiKey: endpoint.apiKey,
    body,
    dispatcher: options.dispatcher,
    maxBytes: options.maxBytes,
    headers: dialect.headers,
    onHeaders: (headers) => profile.noteHeaders(headers),
  };
}

/** Waits for a slot, sends the request, and records in the profile what the answer shows. */
async function* send(profile: Profile, ask: ChatCall, built: BuiltRequest, signal: AbortSignal) {
  const { sent, dialect, maxTokens } = built;
  const { queue, size, reasoning, provider, facts, options } = profile;
  const http = httpRequestOf(profile, built);
  const { onWait } = ask.request;
  const slot = ask.holdsSlot ? undefined : await queue.enter(signal, { onWait });
  const earlier = mayQueue(provider) && !facts.slots ? slot?.earlier : undefined;
  // The request is queued while the server works on earlier ones, and slow from then on.
  let waiting = earlier !== undefined && isLocal(provider);
  const endWait = () => {
    if (waiting) onWait?.("slow");
    waiting = false;
  };
  onWait?.(waiting ? "queued" : "slow");
  void earlier?.then(endWait);

  const usage: Usage = {};
  let timedOut = false;
  try {
    ask.request.beforeSend?.();
    signal.throwIfAborted();
    const noteCached = profile.kept.noteCall(sent);
    const chunks = billedStream(timedStream(http, options, signal, earlier), profile, built);
    for await (const chunk of reasoning.observe(chunks, maxTokens, dialect)) {
      if (chunk.progress) endWait();
      if (chunk.upstream && provider === "openrouter") {
        profile.upstreams.noteAnswer(sent.cacheKey, chunk.upstream);
      }
      Object.assign(usage, chunk.usage);
      yield chunk;
    }
    noteCached(usage);
  } catch (error) {
    timedOut = error instanceof ModelError && error.fault === "timeout";
    if (!(error instanceof EndpointError)) throw error;
    // llama.cpp's slots share one context by default, and other scenes may be what fills it.
    const crowded = slot?.earlier !== undefined || queue.size > 1;
    if (crowded && error.mentions(SHARED_CONTEXT_FULL)) {
      queue.oneAtATime = true;
      const message = "The model's server stayed too busy to answer.";
      throw new EndpointError("server_error", message, { waitingFor: "busy" });
    }
    size.noteRefused(sent, error);
    options.onRefusal?.(error);
    throw error;
  } finally {
    waiting = false;
    slot?.leave(timedOut);
  }
  size.noteAnswered(sent, usage, mayCutPrompts(provider));
}
