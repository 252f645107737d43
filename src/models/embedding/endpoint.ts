import { Billing, isBilled } from "../billing.ts";
import { routeUrl } from "../http/address.ts";
import { EndpointError } from "../http/faults.ts";
import type { ConnectionOptions } from "../http/options.ts";
import { fetchJson } from "../http/request.ts";
import { type Endpoint, ModelError } from "../model.ts";
import { estimateTokens } from "../tokens.ts";
import { type EmbeddingCall, TEXTS_PER_REQUEST } from "./types.ts";
import { embeddingsRequest, readEmbeddings } from "./wire.ts";

/** Long enough for a server without a GPU to load its model and read a full request. */
const REQUEST_MS = 120_000;

/** Requests of this many texts are not made smaller for the sake of queries. */
const SMALL_REQUEST = 12;

/** The bytes of a text that are sent. `most` is about the 512 tokens that small models read. */
const TEXT_BYTES = { most: 1600, least: 200 };

/** Ollama cuts a long text itself. llama.cpp refuses it with a 500, which names its "batch size". */
const TEXT_TOO_LONG = /too large to process|physical batch size|less than \d+ tokens/i;
const TOO_MANY_TEXTS = /batch|too many (inputs|texts)/i;

/** The whole characters of a text that fit in `bytes` of UTF-8. */
const cutTo = (text: string, bytes: number) =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);

/** One OpenAI-compatible `/embeddings` route, and what has been learnt of it. */
export class EmbeddingEndpoint {
  readonly billing: Billing;
  textsPerRequest = TEXTS_PER_REQUEST;
  /** How many numbers each of its vectors has. */
  #dimensions: number | undefined;
  /** How many requests of more than `SMALL_REQUEST` texts are waiting for their answers. */
  #largeRequests = 0;
  readonly #endpoint: Endpoint;
  readonly #options: ConnectionOptions;

  constructor(endpoint: Endpoint, options: ConnectionOptions) {
    this.#endpoint = endpoint;
    this.#options = options;
    this.billing = new Billing(endpoint.name, options.queue ?? this);
  }

  /** Sends fewer texts at a time, or less of each, to a server that refuses a request's size. */
  async embed(texts: readonly string[], call: EmbeddingCall): Promise<number[][]> {
    const vectors: number[][] = [];
    let bytes = TEXT_BYTES.most;
    while (vectors.length < texts.length) {
      const next = texts.slice(vectors.length, vectors.length + this.textsPerRequest);
      const sent = next.map((text) => cutTo(text, bytes));
      const isLarge = sent.length > SMALL_REQUEST;
      try {
        if (isLarge) this.#largeRequests++;
        vectors.push(...(await this.#send(sent, call)));
      } catch (error) {
        if (!(error instanceof EndpointError)) throw error;
        this.#options.onRefusal?.(error);
        const refusedSize = error.fault === "rejected" || error.fault === "overflow";
        const tooLong = error.mentions(TEXT_TOO_LONG);
        if (refusedSize && !tooLong && error.mentions(TOO_MANY_TEXTS) && sent.length > 1) {
          this.textsPerRequest = Math.ceil(sent.length / 2);
        } else if ((tooLong || error.fault === "overflow") && bytes > TEXT_BYTES.least) bytes /= 2;
        else throw error;
      } finally {
        if (isLarge) this.#largeRequests--;
      }
    }
    return vectors;
  }

  /** Call it when a query was late. If a large request held it up, later requests are half the size. */
  shortenRequests(): void {
    if (this.#largeRequests > 0) this.textsPerRequest = Math.ceil(this.textsPerRequest / 2);
  }

  async #send(texts: readonly string[], call: EmbeddingCall): Promise<number[][]> {
    const { url, name, apiKey } = this.#endpoint;
    const http = { url: routeUrl(url, "embeddings"), apiKey, body: embeddingsRequest(name, texts) };
    const estimate = { prompt: estimateTokens(texts.join(" ")), completion: 0 };
    call.beforeSend?.();
    call.signal.throwIfAborted();
    const { vectors, usage } = await fetchJson(http, this.#options, call.signal, [
      REQUEST_MS,
      "did not answer within",
    ])
      .then((json) => readEmbeddings(json, texts.length))
      .catch((error: unknown) => {
        if (isBilled(error)) call.onBilled?.(this.billing.billFor({}, estimate, false));
        throw error;
      });
    const bill = this.billing.billFor(usage, estimate, true);
    call.onBilled?.(bill);
    this.#checkSize(vectors[0]?.length);
    return vectors;
  }

  /** The answer after a refused one sets the size anew, since the server may have changed its model. */
  #checkSize(size: number | undefined): void {
    const known = this.#dimensions ?? size;
    this.#dimensions = size === known ? size : undefined;
    if (size === known) return;
    const message = `The model answered with vectors of ${size} numbers, after giving ${known} before.`;
    throw new ModelError("bad_response", message);
  }
}
