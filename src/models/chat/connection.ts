import { LRUCache } from "lru-cache";
import { sha256 } from "../../lib/digest.ts";
import { type ChatRequest, type Endpoint, ModelError, type Usage } from "../chat.ts";
import { routeUrl } from "../http/address.ts";
import { EndpointError, SHARED_CONTEXT_FULL, stillBusy } from "../http/faults.ts";
import type { HttpRequest } from "../http/http.ts";
import type { ConnectionOptions } from "../http/options.ts";
import {
  type Dialect,
  dialectOf,
  isLocal,
  mayCutPrompts,
  mayQueue,
  needsOneToolChoice,
} from "../http/providers.ts";
import { Retries } from "../http/retry.ts";
import type { Chunk } from "./chunks.ts";
import { Profile } from "./profile.ts";
import { OnlyReasoned } from "./reasoning.ts";
import { type Drop, fieldsToDrop, mayRefuseMarkers } from "./refused-fields.ts";
import { type Ask, asSent, encodeBody, requestBody } from "./request-body.ts";
import { timedStream } from "./timed-stream.ts";

type Reader<T> = (chunks: AsyncIterable<Chunk>) => T;

const SCENES_REMEMBERED = 2000;

/** Gets requests through to one endpoint, and remembers which fields it refuses. */
export class Connection {
  readonly profile: Profile;
  readonly #endpoint: Endpoint;
  readonly #options: ConnectionOptions;
  readonly #refused = new Set<string>();
  /** How long each scene's prefix last was. There are none until markers have been accepted. */
  #marked: LRUCache<string, number> | undefined;

  constructor(endpoint: Endpoint, options: ConnectionOptions) {
    this.profile = new Profile(endpoint, options);
    this.#endpoint = endpoint;
    this.#options = options;
  }

  get needsOneToolChoice(): boolean {
    return needsOneToolChoice(this.profile.provider, this.#endpoint.name);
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
    const retries = new Retries(this.#options, signal, ask.request.onWait);
    for (;;) {
      const prepared = this.#prepare(ask, [...dropped, ...suspected]);
      const { optional, marking } = prepared;
      try {
        const answer = await read(this.#send(ask, prepared, signal));
        // Only now is it clear that they were at fault.
        for (const field of suspected) this.#refused.add(field);
        if (marking.length > 0) this.#noteMarked(ask.request);
        return answer;
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof EndpointError)) throw error;
        if (error instanceof OnlyReasoned && error.mayImprove) continue;
        const drop = fieldsToDrop(error, optional) ?? this.#markersToDrop(error, marking);
        if (this.profile.reasoning.turnDownAfter(drop?.fields[0])) continue;
        if (drop) (drop.lasting ? suspected : dropped).push(...drop.fields);
        else await retries.after(error);
      }
    }
  }

  #markersToDrop(error: EndpointError, marking: string[]): Drop | undefined {
    const suspect = marking.length > 0 && !this.#marked && mayRefuseMarkers(error);
    return suspect ? { fields: marking, lasting: true } : undefined;
  }

  #noteMarked({ cacheKey, prefix }: ChatRequest): void {
    this.#marked ??= new LRUCache({ max: SCENES_REMEMBERED });
    this.#marked.set(cacheKey, prefix.length);
  }

  #prepare(ask: Ask, dropped: readonly string[]) {
    const { profile } = this;
    const { url, name, apiKey } = this.#endpoint;
    const { dispatcher, maxBytes = 16 * 2 ** 20 } = this.#options;
    // Hashed, it fits any provider's limit and tells them nothing about the scene.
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
        wishes: { ...ask.wishes, ...profile.reasoning.fieldsFor(dialect) },
      },
      dialect,
      new Set([...this.#refused, ...dropped]),
      this.#marked?.get(ask.request.cacheKey),
    );
    const http: HttpRequest = {
      url: routeUrl(url, "chat/completions"),
      apiKey,
      body: encodeBody(body),
      dispatcher,
      maxBytes,
      headers: dialect.headers,
      onHeaders: (headers) => profile.noteHeaders(headers),
    };
    return { http, optional, marking, dialect, maxTokens };
  }

  /** Sends a request in its turn, and tells the profile what its answer shows. */
  async *#send(ask: Ask, { http, dialect, maxTokens }: Prepared, signal: AbortSignal) {
    const { queue, size, reasoning, provider, facts } = this.profile;
    const { onWait } = ask.request;
    const sent = asSent(ask);
    const place = ask.hasTurn ? undefined : await queue.enter(signal, { onWait });
    const earlier = mayQueue(provider) && !facts.slots ? place?.earlier : undefined;
    let waiting = earlier !== undefined && isLocal(provider);
    const endWait = () => {
      if (waiting) onWait?.("slow");
      waiting = false;
    };
    onWait?.(waiting ? "turn" : "slow");
    void earlier?.then(endWait);

    const usage: Usage = {};
    let timedOut = false;
    try {
      const chunks = timedStream(http, this.#options, signal, earlier);
      for await (const chunk of reasoning.observe(chunks, maxTokens, dialect)) {
        if (chunk.progress) endWait();
        Object.assign(usage, chunk.usage);
        yield chunk;
      }
    } catch (error) {
      timedOut = error instanceof ModelError && error.fault === "timeout";
      if (!(error instanceof EndpointError)) throw error;
      // llama.cpp's slots share one context by default, and other scenes may be what fills it.
      const crowded = place?.earlier !== undefined || queue.size > 1;
      if (crowded && error.mentions(SHARED_CONTEXT_FULL)) {
        queue.oneAtATime();
        throw stillBusy();
      }
      size.noteRefused(sent, error);
      this.#options.onRefusal?.(error);
      throw error;
    } finally {
      waiting = false;
      place?.leave(timedOut);
    }
    size.noteAnswered(sent, usage, mayCutPrompts(provider));
  }
}

interface Prepared {
  http: HttpRequest;
  dialect: Dialect;
  maxTokens: number;
}
