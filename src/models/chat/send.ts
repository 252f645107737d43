import { sha256 } from "../../lib/digest.ts";
import { routeUrl } from "../http/address.ts";
import { busyFault, EndpointError, SHARED_CONTEXT_FULL } from "../http/faults.ts";
import type { HttpRequest } from "../http/request.ts";
import { retryWaiter } from "../http/retry.ts";
import { ModelError, type Usage } from "../model.ts";
import { isLocal, mayCutPrompts, mayQueue } from "../providers.ts";
import type { Chunk } from "./chunks.ts";
import { dialectOf } from "./dialects.ts";
import type { Profile } from "./profile.ts";
import { OnlyReasonedError } from "./reasoning.ts";
import { fieldsToDrop, markersToDrop } from "./refused-fields.ts";
import { asSent, type ChatCall, requestBody } from "./request-body.ts";
import { timedStream } from "./timed-stream.ts";

type Prepared = ReturnType<typeof prepare>;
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
  const dropped: string[] = [];
  const suspected: string[] = [];
  const waitToRetry = retryWaiter(profile.options, signal, onWait);
  for (;;) {
    const prepared = prepare(profile, ask, [...dropped, ...suspected]);
    const { optional, marking } = prepared;
    try {
      const answer = await read(send(profile, ask, prepared, signal));
      // The request worked without these fields, so they were the cause.
      for (const field of suspected) profile.refusedFields.add(field);
      if (marking.length > 0) profile.markedPrefixes.set(cacheKey, prefix.length);
      return answer;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof EndpointError)) throw error;
      if (error instanceof OnlyReasonedError && error.mayImprove) continue;
      // Cache markers are suspected only until the endpoint has accepted some.
      const unproven = profile.markedPrefixes.size === 0 ? marking : [];
      const drop = fieldsToDrop(error, optional) ?? markersToDrop(error, unproven);
      if (profile.reasoning.turnDownAfter(drop?.fields[0])) continue;
      if (drop) (drop.lasting ? suspected : dropped).push(...drop.fields);
      else await waitToRetry(error);
    }
  }
}

function prepare(profile: Profile, ask: ChatCall, dropped: readonly string[]) {
  const { url, name, apiKey } = profile.endpoint;
  const { dispatcher, maxBytes } = profile.options;
  // A hashed key fits any provider's length limit, and reveals nothing of the scene.
  const cacheKey = sha256(ask.request.cacheKey, "hex").slice(0, 32);
  const dialect = dialectOf(profile.provider, name, cacheKey);
  const sent = asSent(ask);
  const room = ask.brief ? 0 : profile.reasoning.roomIn(profile.size.tokens);
  const maxTokens = Math.max(
    sent.maxTokens,
    Math.min(sent.maxTokens + room, profile.size.leftAfter(sent)),
  );
  const { body, optional, marking } = requestBody(
    name,
    {
      ...ask,
      request: { ...ask.request, maxTokens },
      optionalFields: { ...ask.optionalFields, ...profile.reasoning.fieldsFor(dialect) },
    },
    dialect,
    new Set([...profile.refusedFields, ...dropped]),
    profile.markedPrefixes.get(ask.request.cacheKey),
  );
  const http: HttpRequest = {
    url: routeUrl(url, "chat/completions"),
    apiKey,
    body,
    dispatcher,
    maxBytes,
    headers: dialect.headers,
    onHeaders: (headers) => profile.noteHeaders(headers),
  };
  return { http, optional, marking, dialect, maxTokens };
}

/** Waits for a slot, sends the request, and records in the profile what the answer shows. */
async function* send(profile: Profile, ask: ChatCall, prepared: Prepared, signal: AbortSignal) {
  const { http, dialect, maxTokens } = prepared;
  const { queue, size, reasoning, provider, facts, options } = profile;
  const { onWait } = ask.request;
  const sent = asSent(ask);
  const slot = ask.holdsSlot ? undefined : await queue.enter(signal, { onWait });
  const earlier = mayQueue(provider) && !facts.slots ? slot?.earlier : undefined;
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
    const chunks = timedStream(http, options, signal, earlier);
    for await (const chunk of reasoning.observe(chunks, maxTokens, dialect)) {
      if (chunk.progress) endWait();
      Object.assign(usage, chunk.usage);
      yield chunk;
    }
  } catch (error) {
    timedOut = error instanceof ModelError && error.fault === "timeout";
    if (!(error instanceof EndpointError)) throw error;
    // llama.cpp's slots share one context by default, and other scenes may be what fills it.
    const crowded = slot?.earlier !== undefined || queue.size > 1;
    if (crowded && error.mentions(SHARED_CONTEXT_FULL)) {
      queue.oneAtATime();
      throw busyFault();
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
