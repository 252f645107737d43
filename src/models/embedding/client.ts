import type { ConnectionOptions } from "../http/options.ts";
import { type Endpoint, ModelError } from "../model.ts";
import { EmbeddingEndpoint } from "./endpoint.ts";
import { type Embedder, type QueryCall, TEXTS_PER_REQUEST } from "./types.ts";

/** A round's query comes before its first words, so it is not waited for longer. */
export const QUERY_MS = 1500;

/** How long no query is sent after a failure. It doubles with each failure in a row. */
const REST_MS = { first: 60_000, longest: 16 * 60_000 };

/** A refusal of one query's words says nothing of the next, which may be another server's. */
const isAboutItsTexts = ({ fault }: ModelError) => fault === "filtered" || fault === "overflow";

/** An Embedder learns about its endpoint as it goes, so keep one for each endpoint. */
export function createEmbedder(config: Endpoint, options: ConnectionOptions): Embedder {
  const { clock, queue } = options;
  const endpoint = new EmbeddingEndpoint(config, options);
  let outage: { cause: ModelError; restMs: number; until: number } | undefined;

  function noteFailure(cause: ModelError, { onOutage }: QueryCall): void {
    if (!outage) onOutage?.(cause);
    // Queries that were sent together fail together, and count once.
    if (outage && clock.now() < outage.until) return;
    if (cause.fault === "timeout") endpoint.shortenRequests();
    const restMs = outage ? Math.min(2 * outage.restMs, REST_MS.longest) : REST_MS.first;
    outage = { cause, restMs, until: clock.now() + restMs };
  }

  /** A late request is left to finish, since Ollama stops loading a model when its caller hangs up. */
  function inTime<T>(answer: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const late = `The model did not answer within ${QUERY_MS / 1000} seconds.`;
      const cancel = clock.after(QUERY_MS, () => reject(new ModelError("timeout", late)));
      answer.then(resolve, reject).finally(cancel);
    });
  }

  return {
    name: config.name,
    queue,
    embed: (texts, call) => endpoint.embed(texts, call),
    async embedQuery(texts, call) {
      if (outage && clock.now() < outage.until) throw outage.cause;
      try {
        const vectors = await inTime(endpoint.embed(texts, call));
        outage = undefined;
        return vectors;
      } catch (error) {
        call.signal.throwIfAborted();
        if (error instanceof ModelError && !isAboutItsTexts(error)) noteFailure(error, call);
        throw error;
      }
    },
    describeProfile: () =>
      endpoint.textsPerRequest < TEXTS_PER_REQUEST
        ? [`takes ${endpoint.textsPerRequest} texts in a request`]
        : [],
    reportsCost: () => endpoint.billing.reportsCost,
  };
}
