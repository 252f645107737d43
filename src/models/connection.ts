import { LRUCache } from "lru-cache";
import type { Dispatcher } from "undici";
import { type Clock, sleep } from "../story/clock.ts";
import { sha256 } from "../story/digest.ts";
import { routeUrl } from "./address.ts";
import type { ChatRequest, Endpoint } from "./chat.ts";
import { type Chunk, readChunks } from "./chunks.ts";
import { EndpointError } from "./faults.ts";
import { fetchText, type HttpRequest, Watch } from "./http.ts";
import {
  dialectOf,
  isLlamaCpp,
  needsOneToolChoice,
  type Provider,
  providerAt,
} from "./providers.ts";
import { OnlyReasoned, ReasoningRemedy } from "./reasoning.ts";
import { type Drop, fieldsToDrop, mayRefuseMarkers } from "./refused-fields.ts";
import { type Ask, encodeBody, requestBody } from "./request-body.ts";
import { retryDelay } from "./retry.ts";

/** Each limit holds for one request. */
export interface ConnectionOptions {
  clock: Clock;
  dispatcher?: Dispatcher | undefined;
  /** Until the first token. A local server may read a long prompt for minutes. */
  firstByteMs?: number | undefined;
  /** Between tokens. Keep-alive comments do not count as tokens. */
  idleMs?: number | undefined;
  overallMs?: number | undefined;
  maxBytes?: number | undefined;
  /** Further tries after a fault that may pass. */
  retries?: number | undefined;
  /** Draws the jitter, in [0, 1). */
  random?: (() => number) | undefined;
}

type Reader<T> = (chunks: AsyncIterable<Chunk>) => T;

/** After the finish reason only the token counts are still to come. */
const USAGE_WAIT_MS = 5_000;

const SCENES_REMEMBERED = 2000;

/** Gets requests through to one endpoint, and remembers which fields it refuses. */
export class Connection {
  readonly #endpoint: Endpoint;
  readonly #options: ConnectionOptions;
  readonly #refused = new Set<string>();
  readonly #reasoning = new ReasoningRemedy();
  #recognised: Provider | undefined;
  /** How long each scene's prefix last was. There are none until markers have been accepted. */
  #marked: LRUCache<string, number> | undefined;

  constructor(endpoint: Endpoint, options: ConnectionOptions) {
    this.#endpoint = endpoint;
    this.#options = options;
  }

  get isLlamaCpp(): boolean {
    return this.#recognised === "llama.cpp";
  }

  get needsOneToolChoice(): boolean {
    return needsOneToolChoice(this.#provider, this.#endpoint.name);
  }

  get #url(): URL {
    return routeUrl(this.#endpoint.url, "chat/completions");
  }

  get #provider(): Provider {
    return this.#recognised ?? providerAt(this.#url);
  }

  /** Yields what `read` makes of the answer. A fault is retried only until it has yielded. */
  async *ask<T>(ask: Ask, signal: AbortSignal, read: Reader<AsyncIterable<T>>): AsyncGenerator<T> {
    const { values, first } = await this.askWhole(ask, signal, async (chunks) => {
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

  /** Returns what `read` makes of the answer. Each retry starts a fresh `read`. */
  async askWhole<T>(ask: Ask, signal: AbortSignal, read: Reader<Promise<T>>): Promise<T> {
    const dropped: string[] = [];
    const suspected: string[] = [];
    for (let retried = 0; ; ) {
      const { ask: remedied, observe } = this.#reasoning.apply(ask);
      const { http, optional, marking } = this.#prepare(remedied, [...dropped, ...suspected]);
      try {
        const answer = await read(observe(this.#stream(http, signal)));
        // Only now is it clear that they were at fault.
        for (const field of suspected) this.#refused.add(field);
        if (marking.length > 0) this.#noteMarked(ask.request);
        return answer;
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof EndpointError)) throw error;
        if (error instanceof OnlyReasoned) continue;
        const drop = fieldsToDrop(error, optional) ?? this.#markersToDrop(error, marking);
        if (drop) (drop.lasting ? suspected : dropped).push(...drop.fields);
        else await this.#backOff(error, retried++, signal);
      }
    }
  }

  #markersToDrop(error: EndpointError, marking: string[]): Drop | undefined {
    const suspect = marking.length > 0 && !this.#marked && mayRefuseMarkers(error);
    return suspect ? { fields: marking, lasting: true } : undefined;
  }

  /** Waits until another try is due, or throws the error if none is. */
  async #backOff(error: EndpointError, retried: number, signal: AbortSignal): Promise<void> {
    const { clock, retries = 2, random = Math.random } = this.#options;
    const wait = retried < retries ? retryDelay(error, retried, random()) : undefined;
    if (wait === undefined) throw error;
    if (wait > 0) await sleep(clock, wait, signal);
  }

  #noteMarked({ cacheKey, prefix }: ChatRequest): void {
    this.#marked ??= new LRUCache({ max: SCENES_REMEMBERED });
    this.#marked.set(cacheKey, prefix.length);
  }

  #prepare(ask: Ask, dropped: readonly string[]) {
    const { name, apiKey } = this.#endpoint;
    const { dispatcher, maxBytes = 16 * 2 ** 20 } = this.#options;
    // Hashed, it fits any provider's limit and tells them nothing about the scene.
    const cacheKey = sha256(ask.request.cacheKey, "hex").slice(0, 32);
    const dialect = dialectOf(this.#provider, name, cacheKey);
    const refused = new Set([...this.#refused, ...dropped]);
    const earlier = this.#marked?.get(ask.request.cacheKey);
    const { body, optional, marking } = requestBody(name, ask, dialect, refused, earlier);
    const http: HttpRequest = {
      url: this.#url,
      apiKey,
      body: encodeBody(body),
      dispatcher,
      maxBytes,
      headers: dialect.headers,
      onHeaders: (headers) => {
        if (isLlamaCpp(headers)) this.#recognised = "llama.cpp";
      },
    };
    return { http, optional, marking };
  }

  async *#stream(http: HttpRequest, signal: AbortSignal): AsyncGenerator<Chunk> {
    const { clock, firstByteMs = 300_000, idleMs = 120_000, overallMs = 900_000 } = this.#options;
    const watch = new Watch(clock, signal);
    watch.limit(overallMs, "did not finish its answer within");
    let stopWaiting = watch.limit(firstByteMs, "did not start to answer within");
    let finished = false;
    try {
      for await (const chunk of readChunks(fetchText(http, watch))) {
        const advances = chunk.progress || chunk.finish !== undefined;
        finished ||= chunk.finish !== undefined;
        // Time that the reader takes is not the model's silence.
        if (advances) stopWaiting();
        yield chunk;
        if (advances) {
          stopWaiting = watch.limit(
            finished ? USAGE_WAIT_MS : idleMs,
            "fell silent mid-answer for",
          );
        }
      }
    } catch (error) {
      // A whole answer is not thrown away for want of its token counts.
      if (!finished || signal.aborted) throw error;
    } finally {
      watch.close();
    }
  }
}
