import { isBilled } from "../billing.ts";
import type { Profile } from "../chat/profile.ts";
import { judgeRoutes } from "../http/address.ts";
import { EndpointError } from "../http/faults.ts";
import { fetchJson } from "../http/request.ts";
import { type ChatRequest, ModelError, type ModelFault } from "../model.ts";
import { estimateTokens } from "../tokens.ts";
import { readJudgement, requestJson } from "./classifier-wire.ts";
import type { Judgement, JudgeQuestion } from "./types.ts";

const TOO_LONG = /max_tokens_exceeded|too large to process|u?batch.size/i;

/** Asks a systemone endpoint, and remembers the route on which it answered. */
export async function askClassifier(
  { endpoint, judging, options, billing }: Profile,
  situation: string,
  questions: readonly JudgeQuestion[],
  signal: AbortSignal,
  onBilled?: ChatRequest["onBilled"],
): Promise<Judgement> {
  const body = requestJson(endpoint.name, situation, questions);
  const estimate = { prompt: estimateTokens(body), completion: 0 };
  const misses: EndpointError[] = [];
  for (const url of judging.route ? [judging.route] : judgeRoutes(endpoint.url)) {
    try {
      const http = { url, body, apiKey: endpoint.apiKey, maxBytes: options.maxBytes };
      const judgement = readJudgement(await fetchJson(http, options, signal), questions);
      judging.route = url;
      const bill = billing.billFor(judgement.usage, estimate, true);
      onBilled?.(bill);
      return judgement;
    } catch (error) {
      if (isBilled(error)) onBilled?.(billing.billFor({}, estimate, false));
      signal.throwIfAborted();
      if (!(error instanceof EndpointError)) throw error;
      if (error.status !== 404 && error.status !== 405) throw reworded(error);
      misses.push(error);
    }
  }
  judging.route = undefined;
  // A route that exists answers 404 too, for a model that it does not have.
  throw (
    misses.find(({ fault }) => fault === "unknown_model") ??
    new ModelError("unreachable", "There is no classifier API at the model's address.", 404)
  );
}

function reworded(error: EndpointError): ModelError {
  const { status } = error;
  const fault = (kind: ModelFault, cause: string) =>
    new ModelError(kind, `${cause} (HTTP ${status}).`, status);
  if (status === 501) return fault("rejected", "The model is not a decision model");
  if (error.mentions(TOO_LONG)) return fault("overflow", "The request is too long for the model");
  return error;
}
