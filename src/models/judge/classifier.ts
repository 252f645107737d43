import { type Endpoint, ModelError, type ModelFault } from "../chat.ts";
import { judgeRoutes } from "../http/address.ts";
import { EndpointError } from "../http/faults.ts";
import { fetchJson, Watch } from "../http/http.ts";
import type { ConnectionOptions } from "../http/options.ts";
import type { Judgement, JudgeQuestion } from "../judge.ts";
import { readJudgement, requestJson } from "./wire.ts";

type Options = Pick<ConnectionOptions, "clock" | "dispatcher"> & { maxBytes: number };

const TOO_LONG = /max_tokens_exceeded|too large to process|u?batch.size/i;

/** Asks a systemone endpoint, and remembers the route on which it answered. */
export class Classifier {
  readonly #endpoint: Endpoint;
  readonly #options: Options;
  #route: URL | undefined;

  constructor(endpoint: Endpoint, options: Options) {
    this.#endpoint = endpoint;
    this.#options = options;
  }

  async ask(
    situation: string,
    questions: readonly JudgeQuestion[],
    signal: AbortSignal,
  ): Promise<Judgement> {
    const body = requestJson(this.#endpoint.name, situation, questions);
    const misses: EndpointError[] = [];
    for (const url of this.#route ? [this.#route] : judgeRoutes(this.#endpoint.url)) {
      try {
        const judgement = readJudgement(await this.#post(url, body, signal), questions);
        this.#route = url;
        return judgement;
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof EndpointError)) throw error;
        if (error.status !== 404 && error.status !== 405) throw reworded(error);
        misses.push(error);
      }
    }
    this.#route = undefined;
    // A route that exists answers 404 too, for a model that it does not have.
    throw (
      misses.find(({ fault }) => fault === "unknown_model") ??
      new ModelError("unreachable", "There is no classifier API at the model's address.", 404)
    );
  }

  #post(url: URL, body: string, signal: AbortSignal): Promise<unknown> {
    const { clock, dispatcher, maxBytes } = this.#options;
    const http = { url, body, apiKey: this.#endpoint.apiKey, dispatcher, maxBytes };
    return fetchJson(http, new Watch(clock, signal));
  }
}

/** The faults that only a classifier's server reports. */
function reworded(error: EndpointError): ModelError {
  const { status } = error;
  const fault = (kind: ModelFault, cause: string) =>
    new ModelError(kind, `${cause} (HTTP ${status}).`, status);
  if (status === 501) return fault("rejected", "The model is not a decision model");
  if (error.mentions(TOO_LONG)) return fault("overflow", "The request is too long for the model");
  return error;
}
