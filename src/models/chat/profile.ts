import type { Capacity, Endpoint, OnWait } from "../chat.ts";
import { routeUrl } from "../http/address.ts";
import { EndpointError } from "../http/faults.ts";
import { type ConnectionOptions, FIRST_TOKEN_MS } from "../http/options.ts";
import { type Headers, isLlamaCpp, isLocal, type Provider, providerAt } from "../http/providers.ts";
import { Retries } from "../http/retry.ts";
import { type ServerFacts, ServerProbe } from "../http/server-facts.ts";
import { ServerQueue } from "../http/server-queue.ts";
import { ContextSize } from "./context-size.ts";
import { Reasoning } from "./reasoning.ts";

/** A host may restart their own server with another size or model at any time. */
const LOCAL_FACTS_LAST_MS = 60_000;
const OTHER_FACTS_LAST_MS = 3_600_000;

/** What is known of one endpoint: what its server says of itself, and what its answers have shown. */
export class Profile {
  readonly size: ContextSize;
  readonly reasoning = new Reasoning();
  readonly queue: ServerQueue;
  readonly #endpoint: Endpoint;
  readonly #options: ConnectionOptions;
  #facts: ServerFacts | undefined;
  #freshUntil = -Infinity;

  constructor(endpoint: Endpoint, options: ConnectionOptions) {
    this.#endpoint = endpoint;
    this.#options = options;
    this.size = new ContextSize(options.context ?? Infinity, options.clock);
    this.queue = options.queue ?? new ServerQueue();
  }

  get facts(): ServerFacts {
    return this.#facts ?? { provider: providerAt(routeUrl(this.#endpoint.url, "models")) };
  }

  get provider(): Provider {
    return this.facts.provider;
  }

  get readsTools(): boolean {
    return this.#facts?.tools !== false;
  }

  capacityFor(cacheKey: string): Capacity {
    const { tokens } = this.size;
    return {
      context: tokens - this.reasoning.roomIn(tokens),
      scale: this.size.scaleFor(cacheKey),
      readsTools: this.readsTools,
    };
  }

  noteHeaders(headers: Headers): void {
    if (isLlamaCpp(headers)) this.#facts = { ...this.#facts, provider: "llama.cpp" };
  }

  /** Asks the server about itself, unless that was done lately. Waits while it loads its model. */
  async learn(signal: AbortSignal, onWait?: OnWait): Promise<ServerFacts> {
    const { clock } = this.#options;
    if (clock.now() < this.#freshUntil) return this.facts;
    const facts = await this.#probe(signal, onWait);
    if (!facts) return this.facts;

    this.#facts = { ...facts, context: facts.context ?? this.#facts?.context };
    if (facts.context) this.size.noteStated(facts.context);
    this.queue.slots = facts.slots ?? Infinity;
    const lasts = isLocal(facts.provider) ? LOCAL_FACTS_LAST_MS : OTHER_FACTS_LAST_MS;
    this.#freshUntil = clock.now() + lasts;
    return this.#facts;
  }

  async #probe(signal: AbortSignal, onWait: OnWait | undefined) {
    const probe = new ServerProbe(this.#endpoint, this.#options, signal);
    const retries = new Retries(this.#options, signal, onWait);
    for (;;) {
      try {
        const facts = await probe.facts();
        if (facts?.provider !== "ollama" || facts.context) return facts;
        onWait?.("loading");
        return await probe.loadInOllama(this.#options.firstTokenMs ?? FIRST_TOKEN_MS);
      } catch (error) {
        if (!(error instanceof EndpointError)) throw error;
        await retries.after(error);
      }
    }
  }
}
